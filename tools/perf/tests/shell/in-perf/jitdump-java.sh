#!/bin/bash
# jitdump: names, lines and stacks of Java
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/jitdump.sh
. "$(dirname "$0")/lib/jitdump.sh"

command -v javac >/dev/null || skip "no JDK is installed"
agent=$(find "$(dirname "${perf}")"{,/../lib,/../lib64} -maxdepth 1 -name libperf-jvmti.so \
	2>/dev/null || true)
[ -n "${agent}" ] || skip "libperf-jvmti.so was not built"

cat >Spin.java <<EOF
public class Spin {
	static int leaf(int x) {
		for (int i = 0; i < 1000000; i++) x = (x * 31 + i) % 999983;
		return x;
	}

	static int outer(int x) {
		java.lang.management.ThreadMXBean threads =
			java.lang.management.ManagementFactory.getThreadMXBean();

		for (long end = threads.getCurrentThreadCpuTime() + 500000000;
		     threads.getCurrentThreadCpuTime() < end;)
			x = leaf(x);
		return x;
	}

	public static void main(String[] args) {
		System.out.println(outer(1));
	}
}
EOF
javac -g Spin.java

perf jit record -e cpu-clock -F 999 -- java -XX:-Inline -cp . Spin
perf script -G -F ip,sym --no-inline >names
expect_lines names 'Spin\.leaf' 100
expect_hot_line 'Spin.leaf(int)' 'Spin\.java:3$'
perf jit flamegraph --folded >folded
expect_lines folded ';Spin\.leaf[^;]* [0-9]+$' 1
