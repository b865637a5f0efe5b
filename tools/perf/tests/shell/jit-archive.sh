#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A recording away from home: perf jit archive, debuginfod, and other programs that read it.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/harness.sh"
source "$(dirname "$0")/lib/recording.sh"

record_java() {
	need_java
	jit_record "$@" -- "${SPIN_JAVA[@]}"
}

record_awk() {
	need_recording
	record -- awk 'BEGIN { for (i = 0; i < 1000000; i++); }'
}

everything() {
	"$PERF" script -F ip,sym,dso --no-inline
	"$PERF" report --stdio -g none --no-children --no-inline --dsos "$images" --sort sym,srcline |
		grep -v '^#'
}

# Forget the images and the cache, as on another machine.
leave_home() {
	rm -r perf.data.jit "$HOME/.debug"
}

# bzip2 takes many seconds over a runtime, so a smaller program tries the default name.
travels() {
	images=$(find perf.data.jit -name '*.so' -printf '%f,')
	everything >here
	"$PERF_JIT" archive -o files.tar
	leave_home
	"$PERF" script -F ip,sym --no-inline >without
	expect_no_match without "$1"

	mkdir -p "$HOME/.debug"
	tar xf files.tar -C "$HOME/.debug"
	everything >there
	expect_match there "$1"
	cmp here there
}

java_travels() {
	record_java
	travels 'Spin\.leaf'
	expect_match there 'Spin\.java:6'
}

python_travels() {
	need_python_with_dumps
	jit_record -F 99 -- "$PYTHON" "$SPIN/spin.py"
	travels 'py::middle'
}

holds_what_perf_packs() {
	local id path
	record_java -N
	rm -r "$HOME/.debug"
	"$PERF_JIT" archive -o mine.tar perf.data
	tar tf mine.tar >members
	"$PERF" buildid-list --with-hits | grep '^[0-9a-f]* /' >hits
	expect_match hits 'libjvm\.so'
	expect_match hits 'jit-.*\.so'
	while read -r id path; do
		expect_match members "^\.build-id/${id:0:2}/${id:2}$"
		grep -F "/${path##*/}/$id/elf" members
	done <hits
	# No sample is in the launcher, but it calls the JVM.
	expect_match members '/libjli\.so/'
}

failures() {
	need "$PERF"
	expect_status 1 "$PERF_JIT" archive 2>out
	expect_match out 'cannot open perf.data'
	echo 'not a recording' >perf.data
	expect_status 1 "$PERF_JIT" archive
	record_awk
	cp perf.data copy
	expect_status 1 "$PERF_JIT" archive -o perf.data
	cmp perf.data copy
	expect_status 1 "$PERF_JIT" archive -o missing/a.tar
	expect_folder copy out perf.data perf.data.old
}

default_name() {
	need bzip2
	record_awk
	"$PERF_JIT" archive
	bzip2 -dc perf.data.tar.bz2 | tar tf - >members
	expect_match members 'awk/[0-9a-f]+/elf$'
}

to_standard_output() {
	record_awk
	"$PERF_JIT" archive -o "$HOME/file.tar"
	"$PERF_JIT" archive -o - | tar tf - >"$HOME/members"
	expect_match "$HOME/members" 'awk/[0-9a-f]+/elf$'
	tar tf "$HOME/file.tar" | diff - "$HOME/members"
	expect_folder perf.data
}

# tar runs the command after each few kilobytes, and so while it reads the program.
linked_meanwhile() {
	need_recording
	cp "$(command -v awk)" own-awk
	record -- ./own-awk 'BEGIN { for (i = 0; i < 1000000; i++); }'
	"$PERF" buildid-cache -a own-awk
	TAR_OPTIONS="--checkpoint=2 --checkpoint-action=exec='ln -f $PWD/own-awk $PWD/link.\$\$'" \
		"$PERF_JIT" archive -o out.tar 2>said
	expect_match said 'file changed as we read it'
	tar xOf out.tar --wildcards '*/own-awk/*/elf' | cmp - own-awk
}

hung_up() {
	record_awk
	mkdir "$HOME/bin"
	# shellcheck disable=SC2016 # for the mock to expand
	printf '#!/bin/sh\nkill -HUP $PPID\nexec sleep 100\n' >"$HOME/bin/tar"
	chmod +x "$HOME/bin/tar"
	PATH=$HOME/bin:$PATH expect_status 1 env --default-signal=HUP "$PERF_JIT" archive
	expect_folder perf.data
}

# Serves the folder "served", and fetches each image in "images" into the cache.
serve_and_fetch() {
	local id path file tries
	ip link set lo up
	debuginfod -d :memory: -p 8002 -F served >server.log 2>&1 &
	export DEBUGINFOD_URLS=http://127.0.0.1:8002 XDG_CACHE_HOME=$HOME/.cache no_proxy=127.0.0.1
	while read -r id path; do
		for ((tries = 0; tries < 300; tries++)); do
			rm -rf "$XDG_CACHE_HOME"
			! file=$(debuginfod-find executable "$id") || break
			sleep 0.2
		done
		cmp "$file" "served/${path##*.jit/}"
		"$PERF" buildid-cache -a "$file"
	done <images
}

debuginfod_serves() {
	# debuginfod listens on every interface, so it gets a network with only the loopback.
	local isolated=(unshare --map-root-user --net --pid --fork --kill-child)
	need debuginfod debuginfod-find ip unshare
	"${isolated[@]}" true || skip "namespaces can't be made here"
	record_java
	mv perf.data.jit served
	rm -r "$HOME/.debug"
	"$PERF" buildid-list | grep '/jit-[^/]*\.so$' >images
	"${isolated[@]}" bash -ec "$(declare -f serve_and_fetch); serve_and_fetch"
	expect_stacks '^;[^;]*Spin\.leaf'
}

hotspot_parser() {
	need_hotspot
	record_java
	"$HOTSPOT_PARSER" --input perf.data --output parsed
	expect_match parsed 'Spin\.leaf'
	expect_match parsed 'Spin\.middle'
	expect_match parsed 'Spin\.java'
}

samply_import() {
	need samply python3
	record_java
	samply import --save-only -o profile.json perf.data
	python3 "$SPIN/samply-leaves.py" profile.json >leaves
	expect_at_least "samples in leaf" "$(grep -c 'Spin\.leaf' leaves)" 50
}

check "a Java profile is the same from its archive" java_travels
check "a Python profile, whose images hold only callers, is too" python_travels
check "it holds what perf archive would and the callers, even from an empty cache" \
	holds_what_perf_packs
check "failures are reported, and harm nothing" failures
check "by default it is a .tar.bz2 beside the recording, as with perf archive" default_name
check "-o - writes to standard output" to_standard_output
check "a file that another perf links meanwhile is packed" linked_meanwhile
check "a hangup leaves nothing behind" hung_up
check "debuginfod serves the images" debuginfod_serves
check "hotspot's parser shows the names" hotspot_parser
check "samply shows the names" samply_import
