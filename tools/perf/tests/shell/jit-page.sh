#!/bin/bash
# The page of perf jit flamegraph in Chromium, on recordings with known answers
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"
# shellcheck source=lib/views.sh
. "$(dirname "$0")/lib/views.sh"

# page PROFILE 'CHECK...' [OPTIONS]
page() {
	need "${CHROMIUM:-chromium}"
	made_up jit.data "$1"
	"$PERF_JIT" flamegraph -i jit.data "${@:3}"
	# shellcheck disable=SC2086 # a list of words
	browse $2
}

test_comparison() {
	need "${CHROMIUM:-chromium}"
	made_up before.data counts 20='JS:^grown /a.js:5:1' 40=shrunk 30=steady 10=gone
	made_up after.data counts 150='JS:*grown /a.js:15:1' 60=shrunk 90=steady
	"$PERF_JIT" flamegraph -i after.data --base before.data
	browse comparison
}

test_source_is_asked_for() {
	made_up jit.data shop
	"$PERF_JIT" flamegraph -i jit.data
	expect_no_match flamegraph.html 'text of [0-9]'
	"$PERF_JIT" flamegraph -i jit.data --source
	expect_match flamegraph.html 'text of 17 '
	expect_no_match flamegraph.html 'text of 18 '
	expect_equal mode "$(stat -c %a flamegraph.html)" 600
	expect_status 1 "$PERF_JIT" flamegraph -i jit.data --source=.:absent 2>log
	expect_match log 'cannot look for source in absent: No such'
}

test_source_stays_inside() {
	mkdir -p tree/lib tree-too
	echo secret >outside.js
	echo secret >tree-too/a.js
	echo 'not the file' >tree/outside.js
	echo 'not the file' >tree/index.js
	ln -s ../outside.js tree/link.js
	mkfifo tree/pipe.js
	echo found-absolute >tree/a.js
	echo found-relative >tree/lib/b.js
	echo found-moved >tree/lib/c.js
	made_up jit.data files "$PWD/outside.js" ../outside.js link.js pipe.js "$PWD/tree-too/a.js" \
		/absent/node_modules/x/index.js "$PWD/tree/a.js" lib/b.js /absent/app/lib/c.js
	timeout 60 "$PERF_JIT" flamegraph -i jit.data --source=tree
	expect_no_match flamegraph.html 'secret|not the file'
	expect_equal "files" "$(grep -o 'found-[a-z]*' flamegraph.html | sort | xargs)" \
		'found-absolute found-moved found-relative'
	mkdir empty
	"$PERF_JIT" flamegraph -i jit.data --source=empty 2>log
	expect_match log 'warning: no source file was found'
}

check "page: colours, zoom, keys, search and labels" page kinds 'kinds labels'
check "page: hostile names and links stay text" page hostile hostile --title '</title><img src=x>'
check "page: 100,000 distinct stacks" page many many
check "page: a stack of 3,000 frames keeps its place" page deep deep
check "page: the table, callers, source and filters" page shop shop --source
check "page: Back, reload and links" page shop history
check "page: --frames=user, and time that was not sampled" page unsampled unsampled --frames=user
check "page: a comparison with a shorter run" test_comparison
check "page: it has source only if asked, and only near samples" test_source_is_asked_for
check "page: source comes only from the named folders" test_source_stays_inside
