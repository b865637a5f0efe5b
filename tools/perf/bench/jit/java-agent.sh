#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the Java agent costs while javac compiles 300 files, beside stock perf's agent and one
# that takes the events for compiled code and does nothing. Each figure is the median of ROUNDS (3).
#
# A sample counts for the agent if it is on the Service Thread, where the JVM prepares the events
# for compiled code, or if the agent or the JVM's posting of an event is anywhere on its stack.
# That takes in what the program's own threads do as classes are prepared and threads start.
# shellcheck source=../../tests/shell/lib/harness.sh
. "$(dirname "$0")/../../tests/shell/lib/harness.sh"
# shellcheck source=../../tests/shell/lib/java.sh
. "$(dirname "$0")/../../tests/shell/lib/java.sh"

declare -A AGENTS=([empty]=libjvmti-witness.so [stock]=libperf-jvmti-stock.so [ours]=libperf-jvmti.so)

# measure NAME: appends "share of samples, CPU seconds, dump megabytes" to NAME.txt.
measure() {
	local options=()
	[[ $1 == none ]] || options=("-J-agentpath:$BUILD/${AGENTS[$1]}")
	rm -rf dumps out && mkdir dumps
	JITDUMPDIR=$PWD/dumps record -F 1000 -m 16M --call-graph dwarf,8192 -- "$JDK/bin/javac" \
		"${options[@]}" -d out made/*.java >javac.log 2>&1 || fail "javac failed: $(cat javac.log)"
	"$PERF" script -i perf.data --no-inline -F comm,ip,sym,dso |
		awk -v RS= -v bytes="$(find dumps -type f -exec cat {} + | wc -c)" '
			/^Service Thread|libperf-jvmti|libjvmti-witness|JvmtiExport::post_/ { agent++ }
			END { print 100 * agent / NR, NR / 1000, bytes / 1e6 }' >>"$1.txt"
}

median() {
	cut -d' ' -f"$2" "$1.txt" | sort -g | awk '{ at[NR] = $1 } END { print at[int((NR + 1) / 2)] }'
}

compare() {
	local name round
	use_jdk "$1"
	rm -f ./*.txt
	[[ -d made ]] || "${JAVA[@]}" Sources made 300
	for ((round = 0; round < ${ROUNDS:-3}; round++)); do
		for name in none empty stock ours; do
			measure "$name"
		done
	done
	printf '%-8s %26s %12s %10s\n' "JDK $VERSION" 'share of the agent' 'process CPU' dump
	for name in none empty stock ours; do
		printf '  %-6s %25.2f%% %10.1f s %7.1f MB\n' "$name" "$(median "$name" 1)" \
			"$(median "$name" 2)" "$(median "$name" 3)"
	done
	awk -v ours="$(median ours 1)" -v stock="$(median stock 1)" 'BEGIN {
		printf "  ours has %.2f times the share of stock\n", ours / stock }'
}

compile_java "$JAVA_SOURCES/Sources.java"
cd "$SCRATCH" || exit
export HOME=$SCRATCH
for jdk in "${JDKS[@]}"; do
	compare "$jdk"
done
