#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Run test programs and add up their "ok", "ok ... # SKIP why" and "not ok" lines.
# A program that reports nothing, hangs, or fails without saying so counts as a failure.
set -u

log=$(mktemp)
trap 'rm -f "$log"' EXIT
passed=0 failed=0 skipped=0

for program; do
	echo "# $program"
	started=$SECONDS
	timeout -k 10 "${TEST_TIMEOUT:-900}" "$program" </dev/null 2>&1 | tee "$log"
	status=${PIPESTATUS[0]}
	ok=$(grep -ac '^ok ' "$log")
	skip=$(grep -ac '^ok .* # SKIP ' "$log")
	bad=$(grep -ac '^not ok ' "$log")
	if ((bad == 0 && (status != 0 || ok == 0))); then
		echo "not ok - $program: exit status $status after $ok tests"
		bad=1
	fi
	echo "# $((SECONDS - started)) s"
	passed=$((passed + ok - skip)) failed=$((failed + bad)) skipped=$((skipped + skip))
done

echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0 && passed + skipped > 0))
