#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Run test programs and add up their "ok", "ok ... # SKIP why" and "not ok" lines.
# A program that reports nothing, hangs, or fails without saying so counts as a failure,
# and so does a run in which every test skipped.
#
# A test mostly uses one core, so TEST_JOBS of them run at once: by default one for each core, up to
# four. Each one's output is shown when it ends, or as it comes if they run in turn.
set -u

# run PROGRAM LOG: shows its output, and keeps it in LOG.
run() {
	local started=$SECONDS status
	echo "# $1"
	timeout -k 10 "${TEST_TIMEOUT:-1500}" "$1" </dev/null 2>&1 | tee "$2"
	status=${PIPESTATUS[0]}
	if ! grep -aq '^not ok ' "$2" && { ((status != 0)) || ! grep -aq '^ok ' "$2"; }; then
		echo "not ok - $1: exit status $status after $(grep -ac '^ok ' "$2") tests" | tee -a "$2"
	fi
	echo "# $((SECONDS - started)) s"
}

# xargs comes back here for each program, with the folder of the logs.
if [[ ${1:-} == --one ]]; then
	log=$(mktemp "$2/log.XXXXXX")
	run "$3" "$log" >"$2/shown.$$"
	exec flock "$2" cat "$2/shown.$$"
fi

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
touch "$logs/log.none"
jobs=${TEST_JOBS:-$(($(nproc) < 4 ? $(nproc) : 4))}

if ((jobs > 1 && $# > 1)); then
	printf '%s\0' "$@" | xargs -0 -n 1 -P "$jobs" "$0" --one "$logs" ||
		echo "not ok - not every program was run" | tee "$logs/log.none"
else
	for program; do
		run "$program" "$(mktemp "$logs/log.XXXXXX")"
	done
fi

count() {
	grep -ah "$1" "$logs"/log.* | grep -ac ''
}

skipped=$(count '^ok .* # SKIP ')
passed=$(($(count '^ok ') - skipped))
failed=$(count '^not ok ')
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0 && passed > 0))
