// SPDX-License-Identifier: GPL-2.0
// Says "ready" and works for ever, in its own code and its libraries'. When it finds a file "ask" in
// the current folder, it compiles new code, and prints its result and the variables that it sees.
using System;
using System.Collections;
using System.IO;
using System.Linq;
using System.Linq.Expressions;
using System.Runtime.CompilerServices;

static class Serve {
	[MethodImpl(MethodImplOptions.NoInlining)]
	static int leaf(int x) {
		for (int i = 0; i < 200000; i++)
			x = (x * 31 + i) % 999983;
		return x;
	}

	static int sorted(int x) {
		int[] numbers = new int[5000];
		for (int i = 0; i < numbers.Length; i++)
			numbers[i] = x = (x * 31 + i) % 999983;
		Array.Sort(numbers);
		return numbers[2500];
	}

	static void answer() {
		var x = Expression.Parameter(typeof(int));
		var twice = Expression.Lambda<Func<int, int>>(Expression.Add(x, x), x).Compile();
		var variables = Environment.GetEnvironmentVariables().Cast<DictionaryEntry>();

		Console.WriteLine("answer " + twice(leaf(1)) + " " + string.Join(" ",
			variables.Select(v => v.Key + "=" + v.Value).Where(v => v.Contains("PerfMap"))));
		File.Delete("ask");
	}

	static void Main() {
		int x = sorted(leaf(1));

		Console.WriteLine("ready");
		for (;;) {
			for (int i = 0; i < 20; i++)
				x = sorted(leaf(x));
			if (File.Exists("ask"))
				answer();
		}
	}
}
