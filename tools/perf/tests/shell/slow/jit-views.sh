#!/bin/bash
# The page, the report and the exports of real Java and node programs, judged by real readers
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=../lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=../lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"
# shellcheck source=../lib/views.sh
. "$(dirname "$0")/../lib/views.sh"

# The shell is a second process, and its page faults are a second event.
record_shop() {
	"$PERF_JIT" record -q -e cpu-clock/period=1000000/ -e page-faults/period=500/ -o "$1" -- \
		bash -c 'for ((i = 0; i < 20000; i++)); do :; done; "$@"; true' - "${@:2}"
}

# Each of these writes perf.data, and slower.data of an edited program whose tax() takes longer.

record_java() {
	need_java
	cp "$WORKLOADS/views/Shop.java" .
	javac -g Shop.java
	record_shop perf.data java Shop 100
	record_shop slower.data java Shop 300
}

# Whether V8 logs its inlined calls depends on its version, so it makes none.
record_node() {
	cp "$WORKLOADS/views/shop.js" .
	record_shop perf.data node --no-turbo-inlining shop.js 100
	mkdir edited
	printf '\n\n\n' | cat - shop.js >edited/shop.js
	record_shop slower.data node --no-turbo-inlining edited/shop.js 300
}

# real PROGRAM CHECK...: these of lib/real-views.js. The cases of one program share its recordings.
real() {
	need node
	need_recording
	mkdir -p "$SCRATCH/$1/home"
	cd "$SCRATCH/$1"
	HOME=$PWD/home
	[[ -f slower.data ]] || "record_$1"
	PROGRAM=$1 BUSY_THREAD=$([[ $1 == java ]] && echo clerk || echo node) \
		timeout 400 node "$ROOT/tools/perf/tests/shell/lib/real-views.js" "${@:2}"
}

# with PROGRAM COMMAND...
with() {
	need "$1"
	"${@:2}"
}

with_viewers() {
	[[ -d ${JIT_TEST_VIEWERS:-}/speedscope && -x ${JIT_TEST_NODE:-} ]] ||
		skip "speedscope and profiler-cli are not installed; see .ci/runtimes.sh"
	with "${CHROMIUM:-chromium}" "$@"
}

in_firefox() {
	JIT_TEST_BROWSER=firefox with "${FIREFOX:-firefox-esr}" "$@"
}

known_answers() {
	made_up jit.data shop
	"$PERF_JIT" flamegraph -i jit.data --source
	browse history
}

for program in java node; do
	check "views of $program: report agrees with perf report" real $program perf
	check "views of $program: --frames=user has only its own frames, and all samples" real $program user
	check "views of $program: the page agrees with folded stacks and report" \
		with "${CHROMIUM:-chromium}" real $program page comparison
	check "views of $program: go tool pprof reads the export" with go real $program pprof
	check "views of $program: speedscope and the Firefox Profiler read the exports" \
		with_viewers real $program speedscope firefox_profiler
done
check "views in Firefox: the page of java agrees too" in_firefox real java page
check "views in Firefox: Back, reload and links" in_firefox known_answers
