#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every Java frame by name: interpreted methods, tiers, and the names of threads.
# shellcheck disable=SC2016 # Java names have dollar signs
# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"
# shellcheck source=lib/java.sh
. "$(dirname "$0")/lib/java.sh"

compile_java "$JAVA_SOURCES"/{Chain,Cpu,Frames,Shifting,Workers}.java
DWARF=(-F 1000 -m 8M --call-graph 'dwarf,8192')

# has_the_jvms_frames LEAVES TIERS KINDS [JVM OPTION...]: KINDS matches how the first leaf's stack ends.
has_the_jvms_frames() {
	need addr2line python3
	profile "${DWARF[@]}" -- -XX:+UnlockDiagnosticVMOptions -XX:+ShowHiddenFrames "${@:4}" Frames 0.06
	"$PERF_JIT" dump --strict jit-*.dump >records.txt
	expect_equal tiers "$(sed -n 's/^tier .* name=//p' records.txt | sort -u)" "$2"
	folded perf.data --annotate >kinds.txt
	expect_at_least "samples that end in $3" "$(count_samples kinds.txt "$3 [0-9]+$")" 10
	"$PERF_JIT" inject --jit-stacks -i perf.data -o resolved.data
	fold_both_ways
	python3 "$JUDGES/frames.py" java.log "$1" <stacks.txt
	"$PERF" script -i resolved.data -F ip,sym,dso --no-inline |
		python3 "$JUDGES/fold.py" resolved.data.jit/*/jit-0-0.so |
		python3 "$JUDGES/frames.py" java.log "$1"
}

# has_no_wrong_name unload|redefine
has_no_wrong_name() {
	use_shifting
	profile "${DWARF[@]}" -- -Xint "${SHIFTING[@]}" "$1" 2 20 5
	# Without ids that pass from one job to another, there would be nothing to get wrong.
	# Older JDKs take longer to reuse them.
	"$PERF_JIT" dump --strict -v jit-*.dump | awk '/^  method .* name=Shifting\$Job/ {
		reused += $2 in name && name[$2] != $5; name[$2] = $5 } END { print reused }' >reused.txt
	((VERSION < 17)) || expect_at_least "ids that were reused" "$(<reused.txt)" 10
	# Threads go on reusing ids while the JVM ends, when it tells of no more classes.
	expect_match <("$PERF_JIT" dump jit-*.dump) '^methods_end '
	fold_both_ways
	expect_own_jobs 100
}

names_threads() {
	profile -F 1000 -g -- -XX:+PreserveFramePointer -Xcomp '-XX:CompileCommand=compileonly,Workers::*' \
		Workers
	fold_both_ways
	expect_workers
	expect_match stacks.txt '^main;.*;call_stub;Interpreter;'
}

survives_kill() {
	record "${DWARF[@]}" -- "${JAVA[@]}" "-agentpath:$AGENT=dir=." -Xint Chain 3000 kill || true
	folded perf.data >stacks.txt
	expect_at_least "samples under Chain.main" \
		"$(count_samples stacks.txt 'Chain\.main[^;]*;Chain\.outer[^;]*;Chain\.shift')" 20
}

DESCEND='Frames\.descend[^;]*'
check_java_stacks "interpreted frames are the JVM's own" has_the_jvms_frames 7 '' \
	"${DESCEND}_\[0\];Frames\.leaf0[^;]*_\[0\]" -Xint
check_java_stacks "compiled frames are the JVM's own" has_the_jvms_frames 6 C2 \
	"${DESCEND}_\[[ij]\];Frames\.leaf0[^;]*_\[[ij]\]" -Xcomp -XX:-TieredCompilation \
	'-XX:CompileCommand=compileonly,Frames*::*'
check_java_stacks "mixed frames are the JVM's own" has_the_jvms_frames 6 C1 \
	"${DESCEND}_\[0\];Frames\.leaf0[^;]*_\[j\]" -Xbatch '-XX:CompileCommand=exclude,Frames::descend' \
	'-XX:CompileCommand=exclude,Frames::leaf3' -XX:TieredStopAtLevel=1
check_java_stacks "no interpreted frame has the name of an unloaded class" has_no_wrong_name unload
check_java_stacks "no interpreted frame has the name of a redefined class" has_no_wrong_name redefine
check_java_stacks "interpreted frames survive kill -9" survives_kill
check_java "threads have their whole names, and -g leaves frames Interpreter" names_threads
