#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# For the tests of JIT code. Sourcing it moves to a scratch folder, which goes at the end.

skip()
{
	echo "[Skip] $*"
	exit 2
}

fail()
{
	echo "[Failed] $*"
	exit 1
}

# expect_lines FILE REGEX LEAST
expect_lines()
{
	local found

	found=$(grep -acE -- "$2" "$1" || true)
	[ "${found}" -ge "$3" ] ||
		fail "${found} lines of $1 match '$2', not $3 or more: $(head -n 20 "$1")"
}

# expect_hot_line SYMBOL LINE: most samples of that function in perf.data are at LINE, a regex.
expect_hot_line()
{
	perf script -G -F ip,srcline --symbols "$1" |
		awk '!/^ *[0-9a-f]+$/ { print $1 }' | sort | uniq -c | sort -rn | sed -n 1p >hottest
	expect_lines hottest "$2" 1
}

set -e -o pipefail
shelldir=$(realpath "$(dirname "$0")")
# perf starts a test with its own folder on PATH, which may be a relative one.
perf=$(realpath "$(command -v perf)")
PATH=$(dirname "${perf}"):${PATH}
export shelldir PATH
scratch=$(mktemp -d /tmp/__perf_test.jitdump.XXXXX)
trap 'rm -rf "${scratch}"' EXIT
trap 'exit 1' INT TERM
cd "${scratch}"
export HOME=${scratch} JITDUMPDIR=${scratch} PERF_BUILDID_DIR=${scratch}/.debug DEBUGINFOD_URLS=
unset PERF

[[ $(perf inject --list-opts) == *--jit-all* ]] || skip "perf was built without JIT support"
perf record -q -N -B --no-bpf-event -e cpu-clock -o /dev/null true || skip "perf may not record"
