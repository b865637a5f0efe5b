#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A name or a line is right, in doubt or absent: on real recordings of node by a plain perf record.

# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"
# shellcheck source=lib/inject.sh
. "$(dirname "$0")/lib/inject.sh"

LOOP='function mix(x) {
	for (let i = 0; i < 1e4; i++) x = (x * 31 + i) % 1000003;
	return x;
}
while (process.cpuUsage().user < 6e5) for (let i = 0; i < 50; i++) globalThis.sink = mix(i);'

# tenants COUNT ENDING NODE_OPTION...: no sample may be named after a tenant that did not run.
tenants() {
	local count=$1 ending=$2 status=0 pid
	shift 2
	need node
	need_recording
	record -F 2000 -- node --expose-gc --no-turbo-inlining "$@" "$WORKLOADS/tenants.js" "$count" \
		"$ending" || status=$?
	[[ $ending != exit ]] || expect_equal "the exit status" "$status" 0
	pid=$(script_only -F pid -i perf.data | awk 'END { print $1 }')
	[[ $* != *basic* ]] || mv "/tmp/perf-$pid.map" .
	inject -i perf.data -o out.data 2>said
	"$PERF" script -G --no-demangle -F comm,ip,sym,dso -i out.data | grep -a 'out\.data\.jit' >names
	# A name in doubt is right too if it offers the tenants' caller, or a function of node's.
	awk '/ JS:.?tenant[0-9]/ && !/or (others|later code)\]|runTenant| node:/ &&
		$0 !~ "[:~^*+]" $1 " "' names >wrong
	expect_no_match wrong .
	expect_match said "JIT code, $(grep -avc ' \[or ' names) named"
	[[ $* != *basic* ]] ||
		expect_share names "^ *tenant$count .*JS:.?tenant" "JS:.*tenant$count " 100
}

# The inlined function is in a file whose path differs from its caller's only near the start.
inlined_from_a_twin_path() {
	need node
	need_recording
	folder=$(mktemp -d /tmp/XXXXXX)
	trap 'rm -r "$folder"' EXIT
	{ yes '' | head -n 40 || true; echo 'exports.step = x => (x * 31 + 7) % 1000003;'; } >"$folder/b.js"
	cat >"$folder/a.js" <<-'END'
		const { step } = require('./b.js');
		function loop(x) { for (let i = 0; i < 2e4; i++) x = step(x); return x; }
		while (process.cpuUsage().user < 6e5) globalThis.sink = loop(1);
	END
	record -- node --perf-prof --always-sparkplug "$folder/a.js"
	inject -q -i perf.data -o out.data
	readelf -W --debug-dump=decodedline out.data.jit/*.so |
		awk '$1 ~ /[ab]\.js$/ { print substr($1, length($1) - 3) ":" $2 }' >lines
	expect_match lines '^b\.js:41$'
	expect_no_match lines '^a\.js:4[0-9]|^b\.js:[23]$'
}

module_urls() {
	need node
	need_recording
	mkdir 'my é%'
	echo "$LOOP" >'my é%/hot.mjs'
	record -- node --perf-prof --input-type=module -e "await import('./my%20é%25/hot.mjs?v=1')"
	inject -q -i perf.data -o out.data
	cat out.data.jit/*.so >images
	expect_match images "$PWD/my é%/hot\.mjs"
}

source_in_a_name() {
	local option=$1
	need node
	need_recording
	echo "await import('data:text/javascript,' + encodeURIComponent(\`/*the_secret*/ $LOOP\`))" >main.mjs
	record -- node "$option" main.mjs
	[[ $option != *basic* ]] || mv "/tmp/perf-$(script_only -F pid -i perf.data | awk 'END { print $1 }').map" .
	inject -q --jit-all -i perf.data -o out.data
	cat out.data.jit/*.so >images
	expect_match images 'mix data:text/javascript,#[0-9a-f]{8}'
	expect_no_match images 'the_secret|1000003'
	expect_equal "modes" "$(stat -c %a out.data.jit out.data.jit/* | sort -u | xargs)" "600 700"
}

large_pages() {
	need node
	need_recording
	record -- node --perf-prof --use-largepages=silent -e \
		'while (process.cpuUsage().user < 5e5) JSON.parse(JSON.stringify(Array(999).fill({ a: 1 })))'
	inject "$@" -i perf.data -o out.data 2>said
	expect_no_match said warning
	"$PERF" script -G -F ip,sym,dso -i out.data >names
	expect_match names 'JsonParser'
}

# V8's code calls only its builtins and the program, never another function's code directly.
call_labels() {
	need objdump
	record_node -F 999
	inject -q "$@" -i perf.data -o out.data
	objdump -d --no-show-raw-insn out.data.jit/*.so |
		awk '/^[0-9a-f]+ </ { on = /JS:.hotLine/ } on && $2 == "call" && /</' >calls
	expect_share calls . '<(Builtin:|(lib)?node[^ ]*:0x|\[no function\])' 100
}

check "a map with reused addresses names no sample wrongly" tenants 21 exit --perf-basic-prof
check "nor does a dump that SIGTERM cut, beside a map" tenants 22 SIGTERM --perf-prof --perf-basic-prof
check "nor one that SIGKILL cut, alone" tenants 23 SIGKILL --perf-prof
check "code that is inlined from a file of a like name has its own lines" inlined_from_a_twin_path
check "a module's URL becomes its path" module_urls
check "a data: module's source stays out of private images, from a dump" source_in_a_name --perf-prof
check "a data: module's source stays out of private images, from a map" source_in_a_name --perf-basic-prof
check "a program on large pages keeps its symbols" large_pages
check "a program on large pages keeps its symbols, with --jit-stacks" large_pages --jit-stacks
LEAST_SAMPLES=1 check "calls are labelled with no stranger" call_labels
LEAST_SAMPLES=1 check "calls are labelled with no stranger, with --jit-all" call_labels --jit-all
