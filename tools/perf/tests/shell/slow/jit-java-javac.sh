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
		python3 "$ROOT/tools/perf/tests/jvmti/judge.py" witness.txt "$2")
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

check_java "javac's samples get the JVM's line and inlined chain" has_the_jvms_positions
check_stacks "javac's stacks unwind to JavaMain" unwinds_to_main
check_java "stock perf inject reads the dump, with right lines" suits_stock_inject
