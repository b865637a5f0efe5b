// SPDX-License-Identifier: GPL-2.0
/** Spends 0.5 s in outer > middle > leaf. With an argument, says "ready" and never ends. */
public class Spin {
	static int leaf(int x) {
		for (int i = 0; i < 20000; i++)
			x = (x * 31 + i) % 999983;
		return x;
	}

	static int middle(int x) {
		return leaf(x) + 1;
	}

	static int outer(int x) {
		java.lang.management.ThreadMXBean threads =
			java.lang.management.ManagementFactory.getThreadMXBean();
		long end = threads.getCurrentThreadCpuTime() + 500_000_000;

		while (threads.getCurrentThreadCpuTime() < end) {
			for (int i = 0; i < 50; i++)
				x = middle(x);
		}
		return x;
	}

	public static void main(String[] args) {
		int x = outer(1);
		System.out.println("ready " + x + " " + System.getProperty("greeting"));
		while (args.length > 0)
			x = outer(x);
	}
}
