# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Judging `perf test`, whose exit status is 0 whatever happens.

# passing_tests PERF NAME...: the sorted titles of the matching tests that pass.
passing_tests() {
	"$1" test "${@:2}" 2>&1 | sed -nE 's/^ *[0-9. ]+: (.*[^ ]) *: Ok$/\1/p' | sort -u
}

# runs_our_suites PERF: every test that passes on its own passes inside perf.
runs_our_suites() {
	"$BUILD/jit-tests" | sed -n '/ # SKIP /d; s/^ok - //p' | sort -u >alone
	passing_tests "$1" jitdump >inside
	expect_match alone .
	expect_equal "tests that don't pass in perf" "$(comm -23 alone inside)" ""
}

passes_genelf_test() {
	expect_equal "passing tests" "$(passing_tests "$1" jit_write_elf | grep -v jitdump)" \
		"Test jit_write_elf"
}
