// SPDX-License-Identifier: GPL-2.0
// Spends its time in outer > middle > leaf.
using System.Runtime.CompilerServices;

static class Spin {
	[MethodImpl(MethodImplOptions.NoInlining)]
	static int leaf(int x) {
		for (int i = 0; i < 20000; i++)
			x = (x * 31 + i) % 999983;
		return x;
	}

	[MethodImpl(MethodImplOptions.NoInlining)]
	static int middle(int x) => leaf(x) + 1;

	[MethodImpl(MethodImplOptions.NoInlining)]
	static int outer(int x) {
		for (int i = 0; i < 5000; i++)
			x = middle(x);
		return x;
	}

	static void Main() => System.Console.WriteLine("ready " + outer(1));
}
