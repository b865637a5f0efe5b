#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What `make demo` shows a new user.
# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"

shows_function_and_line() {
	need node
	need_recording
	"$ROOT/scripts/demo.sh" "$PERF_JIT" demo | cat >shown
	expect_match shown "%.* $JS.*longestSequence"
	expect_match shown '^ +for \(let n = start'
}

explains_permission() {
	need node
	PERF=false expect_status 1 "$ROOT/scripts/demo.sh" "$PERF_JIT" demo 2>said
	expect_match said 'sysctl kernel\.perf_event_paranoid=1'
}

check "the demo shows the hot function and line, also through a pipe" shows_function_and_line
check "the demo says what to set when perf may not record" explains_permission
