#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# libjitdump's test with 8 threads, under ThreadSanitizer.

# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"

no_races() {
	local run=("$BUILD/library-tests-tsan")

	# Older runtimes fail when the kernel randomises more address bits than they expect.
	if setarch -R true; then
		run=(setarch -R "${run[@]}")
	fi
	if ! "${run[@]}" 'no such test' 2>said; then
		expect_match said 'ThreadSanitizer.*(unexpected memory mapping|memory layout)'
		skip "ThreadSanitizer does not know this kernel's layout of memory"
	fi
	"${run[@]}" '8 threads' >log.txt
	expect_match log.txt '^ok .*8 threads'
}

check "libjitdump has no data race with 8 threads" no_races
