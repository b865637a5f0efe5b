#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What users stored with a release, or built against one, still works. Its own build makes the files.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"
source "$(dirname "$0")/../lib/views.sh"

# The commit of each format version, from 1.
RELEASES=(8a9c834)

# Sets OLD to the build folder of the release.
need_release() {
	local tree=$SCRATCH/$release
	need git
	need_recording
	git -C "$ROOT" cat-file -e "$release^{commit}" || skip "this checkout lacks the commit $release"
	OLD=$tree/build
	[[ ! -e $tree/built ]] || return 0
	mkdir "$tree"
	git -C "$ROOT" archive "$release" | tar x -C "$tree"
	env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u SANITIZE make -s -C "$tree" -j2 EXTRA_CFLAGS=-O0 all
	touch "$tree/built"
}

# Prints how many samples each function of the program has in itself, and with its callees.
tally() {
	local name
	for name in outer middle leaf; do
		echo "$name $(samples "${name}[^;]* [0-9]+\$") $(samples "[;.:]${name}[( :]")"
	done
}

# reads_as_before RUNTIME MODE
reads_as_before() {
	local program
	need_release
	case $1 in
	Java) need_java && program=("${SPIN_JAVA[@]}") ;;
	node) need node && program=(node "$SPIN/spin.js") ;;
	Python) need_python_with_dumps && program=("$PYTHON" "$SPIN/spin.py") ;;
	esac
	"$OLD/perf-jit" record -e cpu-clock -F 299 -m 8M --call-graph "$2" -- "${program[@]}"
	"$OLD/perf-jit" flamegraph --folded --no-inline >found
	tally >before
	fold --no-inline
	expect_at_least "samples in leaf or middle" "$(samples 'leaf|middle')" 50
	# The release went through perf script, which loses some callers that our own walk finds.
	tally | paste - before | awk '{ print } $2 != $5 || $3 < $6 { bad = 1 } END { exit bad }'

	"$PERF" script -F ip,sym,dso --no-inline >here
	"$PERF_JIT" archive -o files.tar
	mv found at-home
	rm -r perf.data.jit "$HOME/.debug"
	mkdir "$HOME/.debug"
	tar xf files.tar -C "$HOME/.debug"
	"$PERF" script -F ip,sym,dso --no-inline | cmp - here
	fold --no-inline
	cmp found at-home
}

dump_reads_as_before() {
	local version
	need_release
	need_java
	record -F 499 -- "${SPIN_JAVA[0]}" "-agentpath:$OLD/libperf-jvmti.so=dir=$PWD" "${SPIN_JAVA[@]:1}"
	"$OLD/perf-jit" inject -i perf.data -o old.data
	"$PERF_JIT" inject -i perf.data -o new.data
	for version in old new; do
		"$PERF" script -i $version.data -F time,ip,sym,srcline --inline --dsos \
			"$(find $version.data.jit -name '*.so' -printf '%f,')" >$version
	done
	expect_match new 'Spin\.java:6'
	diff old new
}

# The release's example, with the release's header, runs on today's library.
client_still_works() {
	local library=$SCRATCH/$release/tools/perf/libjitdump
	need_release
	[[ $(uname -m) == x86_64 || $(uname -m) == aarch64 ]] || skip "the example has no code for it"
	cc -o toy -I"$library" -I"$library/include" "$library/examples/toy.c" -L"$OLD" -ljitdump
	JITDUMPDIR=. LD_LIBRARY_PATH=$BUILD record -F 999 -- ./toy "$library/examples/demo.toy"
	"$PERF_JIT" inject -i perf.data -o jit.data
	"$PERF" script -i jit.data -F ip,sym,srcline >found
	expect_match found ' second$'
	expect_match found 'demo\.toy:[0-9]+'
}

for release in "${RELEASES[@]}"; do
	check "$release: its recording of Java with -g reads as before" reads_as_before Java fp
	check "$release: its recording of node with DWARF reads as before" reads_as_before node dwarf
	check "$release: its recording of Python reads as before" reads_as_before Python dwarf,32768
	check "$release: its agent's dump gives the same names and lines" dump_reads_as_before
	check "$release: a program built against its libjitdump still logs" client_still_works
done
