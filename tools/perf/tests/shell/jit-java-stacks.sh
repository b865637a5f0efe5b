#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Whole stacks through HotSpot's code, with no JVM flag.
# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"
# shellcheck source=lib/java.sh
. "$(dirname "$0")/lib/java.sh"

compile_java "$JAVA_SOURCES"/{Awkward,Caller,Deep}.java
DWARF=(-F 400 --call-graph 'dwarf,16384')
APART='-XX:CompileCommand=dontinline,Deep::*'
DESCENT='^Deep\.leaf\(long\)( < Deep\.descend\(int, long\)){12} < '
# A method that has not been compiled yet is a frame of the interpreter.
WORK='(Deep\.work\(boolean\)|Interpreter)'

# has_exact_frames FRAME-OF-MANY [JVM OPTION...]
has_exact_frames() {
	local perf
	profile "${DWARF[@]}" -- -Xbatch "$APART" "${@:2}" Deep
	for perf in "${UNWINDERS[@]}"; do
		stacks "$perf" >stacks.txt
		expect_share stacks.txt '^Deep\.leaf' \
			"$DESCENT$1 < $WORK < Interpreter < call_stub < .*JavaMain" 97
		expect_share stacks.txt '^Deep\.|^Interpreter|^I2C' \
			"(^| )$WORK < Interpreter < call_stub < .*JavaMain" 95
	done
}

unwinds_awkward_code() {
	local perf
	profile "${DWARF[@]}" -- "${@:2}" Awkward "$1"
	for perf in "${UNWINDERS[@]}"; do
		# While the JVM starts, one of its own frames can be larger than perf's copy.
		main_stacks "$perf" | grep -v Threads::create_vm >stacks.txt
		expect_share stacks.txt . JavaMain 95
	done
}

unwinds_with_stock_agent() {
	AGENT=$BUILD/libperf-jvmti-stock.so
	need_stock_build "$AGENT"
	profile "${DWARF[@]}" -- -Xbatch "$APART" Deep
	stacks "$PERF" >stacks.txt
	expect_share stacks.txt '^[^<]*Deep.leaf' \
		'^[^<]*( < [^<]*Deep.descend[^<]*){12} < [^<]*(Deep.many|Interpreter).*JavaMain' 97
}

# runs_on_carriers COUNT END: END matches what is under the virtual thread's own frames.
runs_on_carriers() {
	local perf
	((VERSION >= 21)) || skip "this JDK has no virtual threads"
	profile "${DWARF[@]}" -- -Xbatch "$APART" "-Djdk.virtualThreadScheduler.parallelism=$1" Deep virtual
	for perf in "${UNWINDERS[@]}"; do
		stacks "$perf" >stacks.txt
		expect_share stacks.txt '^Deep\.leaf' "${DESCENT}Deep\.many.* < ($2)" 95
	done
}

shows_the_cause_of_a_tracepoint() {
	local event=syscalls:sys_enter_chmod perf
	"$PERF" record -q -N -e "$event" -o probe.data true || skip "perf cannot record $event here"
	"$PERF" record -q -N --no-bpf-event -k mono -m 8M -e "$event" --call-graph dwarf -- \
		"${JAVA[@]}" "-agentpath:$AGENT=dir=." -Xbatch -XX:-Inline -XX:TieredStopAtLevel=1 Caller
	inject
	for perf in "${UNWINDERS[@]}"; do
		stacks "$perf" >stacks.txt
		expect_share stacks.txt setPermission 'Caller\.culprit\(java\.io\.File\) < .*JavaMain' 95
	done
}

check_java_stacks "compiled frames are exact" has_exact_frames 'Deep\.many\([^)]*\)'
check_java_stacks "an interpreted frame between compiled ones is exact" has_exact_frames Interpreter \
	'-XX:CompileCommand=exclude,Deep::many' -XX:TieredStopAtLevel=1
check_java_stacks "exceptions, JNI and method handles unwind" unwinds_awkward_code 1500000
check_java_stacks "a dump of stock perf's agent gives whole stacks too" unwinds_with_stock_agent
check_java_stacks "a virtual thread's stack reaches its carrier" runs_on_carriers 1 'call_stub < '
check_java_stacks "after a change of carrier, it does or it ends at the barrier" runs_on_carriers 2 \
	'call_stub < |[Cc]ont[^<]*[Bb]arrier( < \[unknown\])?$'
check_java_stacks "a system call shows the method that made it" shows_the_cause_of_a_tracepoint
