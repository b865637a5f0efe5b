// SPDX-License-Identifier: GPL-2.0
// Spends half a second of CPU time in outer > middle > leaf.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Spin {
	[DllImport("libc")]
	static extern nint clock();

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
		for (long end = clock() + 500000; clock() < end;)
			x = middle(x);
		return x;
	}

	static void Main() => System.Console.WriteLine("ready " + outer(1));
}
