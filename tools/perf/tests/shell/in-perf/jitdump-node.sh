#!/bin/bash
# jitdump: names, lines and stacks of JavaScript in node
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/jitdump.sh
. "$(dirname "$0")/lib/jitdump.sh"

command -v node >/dev/null || skip "node is not installed"

cat >spin.js <<EOF
function leaf(x, d) {
	for (let i = 0; i < 10000; i++)
		x = (((x | 0x40000000) % d + 0x7ffff000) % d + 0x7fff0000) % d;
	return x;
}
function outer(x) {
	for (const end = process.cpuUsage().user + 500000; process.cpuUsage().user < end;)
		x = leaf(x, 1000003 + (x & 63));
}
outer(1);
EOF

perf jit record -e cpu-clock -F 999 -- node --no-turbo-inlining spin.js
perf script -G -F ip,sym --no-inline >names
expect_lines names 'leaf .*spin\.js' 100
hot=$(sed -n 's/^ *[0-9a-f]* \(.*leaf .*spin\.js.*\)/\1/p' names | sort | uniq -c | sort -rn |
	sed -n '1s/^ *[0-9]* //p')
expect_hot_line "${hot}" 'spin\.js:3$'
perf jit flamegraph --folded >folded
expect_lines folded ';outer [^;]*;leaf [^;]* [0-9]+$' 1
