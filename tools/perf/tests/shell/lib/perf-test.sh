# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Judging `perf test`, whose exit status says nothing. Its output goes to ./results.

# passing_tests PERF NAME...: the sorted titles of the matching tests that pass.
passing_tests() {
	"$1" test "${@:2}" >results 2>&1 || true
	sed -nE 's/^ *[0-9. ]+: (.*[^ ]) *: Ok$/\1/p' results | sort -u
}

# runs_our_tests PERF: `perf test jitdump` passes what the C suites pass alone, and our shell tests.
# That perf has to find its shell tests from here.
runs_our_tests() {
	need node java
	need_recording
	if [[ ! -s $SCRATCH/wanted ]]; then
		"$BUILD/jit-tests" | sed -n '/ # SKIP /d; s/^ok - //p' >alone
		expect_match alone .
		sed -sn '2s/^# //p' "$ROOT"/tools/perf/tests/shell/in-perf/*.sh | sort -u - alone \
			>"$SCRATCH/wanted"
	fi
	passing_tests "$1" jitdump >inside
	expect_no_match results FAILED
	expect_equal "tests that don't pass in perf" "$(comm -23 "$SCRATCH/wanted" inside)" ""
}
