#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the Java agent costs while javac compiles 300 files, beside stock perf's agent and one
# that takes the same events and does nothing. Each figure is the median of ROUNDS (3) runs.
# shellcheck source=../../tests/shell/lib/harness.sh
. "$(dirname "$0")/../../tests/shell/lib/harness.sh"
# shellcheck source=../../tests/shell/lib/java.sh
. "$(dirname "$0")/../../tests/shell/lib/java.sh"

MOST_PERCENT=1.5
declare -A AGENTS=([empty]=libjvmti-witness.so [stock]=libperf-jvmti-stock.so [ours]=libperf-jvmti.so)

# measure NAME: appends "share of samples, CPU seconds, dump megabytes" to NAME.txt.
measure() {
	local options=()
	[[ $1 == none ]] || options=("-J-agentpath:$BUILD/${AGENTS[$1]}")
	rm -rf dumps out && mkdir dumps
	JITDUMPDIR=$PWD/dumps record -F 1000 -- "$JDK/bin/javac" "${options[@]}" -d out made/*.java \
		>javac.log 2>&1 || fail "javac failed: $(cat javac.log)"
	"$PERF" script -i perf.data -F comm,ip,dso |
		awk -v bytes="$(find dumps -type f -exec cat {} + | wc -c)" '
			/Service Thread|jvmti/ { agent++ }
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
	printf '%-8s %26s %12s %10s\n' "JDK $VERSION" 'Service Thread and agent' 'process CPU' dump
	for name in none empty stock ours; do
		printf '  %-6s %25.2f%% %10.1f s %7.1f MB\n' "$name" "$(median "$name" 1)" \
			"$(median "$name" 2)" "$(median "$name" 3)"
	done
	awk -v ours="$(median ours 1)" -v stock="$(median stock 1)" -v most="$MOST_PERCENT" 'BEGIN {
		printf "  ours has %.2f times the share of stock; the limit of %s%% is %s\n",
			ours / stock, most, ours <= most ? "met" : "MISSED" }'
}

compile_java "$JAVA_SOURCES/Sources.java"
cd "$SCRATCH" || exit
export HOME=$SCRATCH
for jdk in "${JDKS[@]}"; do
	compare "$jdk"
done
