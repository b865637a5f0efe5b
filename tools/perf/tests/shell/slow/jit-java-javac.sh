#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The Java agent on a large program: javac, compiling 300 files.
# shellcheck source=../lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=../lib/java.sh
. "$(dirname "$0")/../lib/java.sh"

compile_java "$JAVA_SOURCES"/{Chain,Sources}.java
WITNESS=-agentpath:$BUILD/libjvmti-witness.so=witness.txt

# profile_javac [RECORD OPTION...] -- [JVM OPTION...]
profile_javac() {
	"${JAVA[@]}" Sources made 300
	profile "$@" com.sun.tools.javac.Main -d out made/*.java
}

# judge FILE chain|line LEAST-SAMPLES
judge() {
	local count share
	read -r count share < <("$PERF" script -i "$1" --ns --show-mmap-events -F time,ip,dso |
		python3 "$JUDGES/judge.py" witness.txt "$2")
	echo "$share% of $count samples have the JVM's $2"
	expect_at_least "samples with a position" "$count" "$3"
	expect_at_least "percent with the JVM's $2" "$share" 99
}

has_the_jvms_positions() {
	need addr2line python3
	profile_javac -F 2000 -- "$WITNESS"
	judge jit.data chain 1000
}

unwinds_to_main() {
	local perf
	profile_javac -F 200 -m 16M --call-graph dwarf,32768 --
	for perf in "${UNWINDERS[@]}"; do
		main_stacks "$perf" >stacks.txt
		expect_share stacks.txt . JavaMain 97
	done
}

# Stock perf makes a file for each function, so this one gets a small program.
suits_stock_inject() {
	local stock=$PERF
	need addr2line python3
	[[ ! -x $BUILD/perf-stock ]] || stock=$BUILD/perf-stock
	PERF=$stock profile -F 1000 -- "$WITNESS" -Xbatch Chain 60000
	"$stock" inject --jit -i perf.data -o stock.data
	PERF=$stock judge stock.data line 100
}

# In perf.data as perf jit record left it, read by perf script and by flamegraph.
expect_javacs_frames() {
	local count named lined
	read -r count named lined < <("$PERF" script -F ip,sym,dso --max-stack 1024 --no-inline |
		python3 "$JUDGES/interpreted.py" perf.data.jit/*/jit-0-0.so)
	echo "$count interpreted frames: $named% have a name and $lined% a line"
	expect_at_least "interpreted frames" "$count" 5000
	expect_at_least "percent with a name" "$named" 99.5
	expect_at_least "percent with a line" "$lined" 98
	folded perf.data | grep -a '^main;' >stacks.txt
	count=$(count_samples stacks.txt .)
	named=$(count_samples stacks.txt ';com\.sun\.tools\.javac\.main\.JavaCompiler\.compile\(')
	echo "$named of the main thread's $count stacks have JavaCompiler.compile"
	expect_at_least "percent with JavaCompiler.compile" $((100 * named / count)) 90
}

# The sanitizers' runtime can only be put before the JVM's own command line.
need_plain_agent() {
	need python3 readelf
	[[ -z ${SANITIZE:-} ]] || skip "a JVM cannot load the agent without the sanitizers' runtime"
}

names_every_frame() {
	need_plain_agent
	"${JAVA[@]}" Sources made 400
	"$PERF_JIT" record -e cpu-clock -- "$JDK/bin/javac" -d out made/*.java
	expect_javacs_frames
}

# javac waits for its list of files, which comes once the recording has begun.
names_every_frame_after_attaching() {
	local pid
	need_plain_agent
	"${JAVA[@]}" Sources made 400
	mkfifo files
	"$JDK/bin/javac" -d out @files &
	pid=$!
	{ touch opened && wait_until test -e recording && ls made/*.java; } >files &
	wait_until test -e opened
	# perf ends the command with SIGTERM once javac has gone.
	expect_status 143 "$PERF_JIT" record -e cpu-clock -p "$pid" -- sh -c 'touch recording; exec sleep 900'
	wait "$pid"
	expect_javacs_frames
}

check_java_stacks "javac's interpreted frames have names and lines" names_every_frame
check_one "they have them after an attach too" with_unwinders names_every_frame_after_attaching
check_java "javac's samples get the JVM's line and inlined chain" has_the_jvms_positions
check_one "javac's stacks unwind to JavaMain" with_unwinders unwinds_to_main
check_one "stock perf inject reads the dump, with right lines" suits_stock_inject
