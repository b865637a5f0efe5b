#!/bin/bash
# jitdump: names and lines of code that moves and is replaced
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/jitdump.sh
. "$(dirname "$0")/lib/jitdump.sh"

toy=$(PATH=${PATH}:${shelldir}/.. command -v jitdump-toy) || skip "jitdump-toy was not built"

# `second` takes the address that `first` has left, and then code that is never logged takes it.
cat >program.toy <<EOF
def first
	add 1
	spin 3000
end
call first
move first
call first
def second
	spin 3000
	add 5
end
call second
free second
def _unlogged
	spin 3000
end
call _unlogged
EOF

# expect_names FILE: the functions have their samples in turn, and the last has no name.
expect_names()
{
	local names

	names=$(perf script -i "$1" -G -F ip,sym,dso |
		awk '$NF ~ /\/jit(ted)?-[0-9]|\/tmp\/perf-|anon/ { print $2 }' | uniq | paste -sd ' ')
	[ "${names}" = "first second [unknown]" ] || fail "$1 has the names '${names}'"
}

echo "perf record and perf inject --jit"
perf record -q --no-bpf-event -e cpu-clock -k mono -o raw.data "${toy}" program.toy
perf inject --jit -i raw.data -o perf.data
expect_names perf.data
expect_hot_line first 'program\.toy:3$'
expect_hot_line second 'program\.toy:9$'

echo "Through a pipe, and with an option of perf's own"
perf inject --jit -b -i raw.data -o - >piped.data
expect_names - <piped.data

echo "perf jit record and perf jit flamegraph"
perf jit record -e cpu-clock -- "${toy}" program.toy
expect_names perf.data
perf jit flamegraph --folded >folded
expect_lines folded ';first [0-9]+$' 1
expect_lines folded ';second [0-9]+$' 1
