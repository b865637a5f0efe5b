// SPDX-License-Identifier: GPL-2.0
/**
 * Most of its time is in tax(), which three methods call, on two threads. The argument is how many
 * percent of its usual time tax() takes.
 */
public class Shop implements Runnable {
	static int steps;

	static int tax(int x) {
		for (int i = 0; i < steps; i++)
			x = (x * 31 + i) % 999983; // hot </script><img src=x onerror=alert(1)>
		return x;
	}

	static int parse(int x) {
		for (int i = 0; i < 600; i++)
			x = (x * 17 + i) % 999979;
		return x;
	}

	static int books(int x) { return tax(x) + 1; }
	static int games(int x) { return tax(x) + 2; }
	static int tools(int x) { return tax(x) + 3; }

	@Override
	public void run() {
		int x = 1;
		for (int order = 0; order < 15000; order++)
			x = parse(books(games(tools(x))));
		System.out.println(x);
	}

	public static void main(String[] args) {
		steps = 20 * Integer.parseInt(args[0]);
		new Thread(new Shop(), "clerk").start();
		new Shop().run();
	}
}
