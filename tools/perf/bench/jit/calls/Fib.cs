// SPDX-License-Identifier: GPL-2.0
static class Fib {
	static int fib(int n) => n < 2 ? n : fib(n - 1) + fib(n - 2);

	static void Main(string[] args) => System.Console.WriteLine(fib(int.Parse(args[0])));
}
