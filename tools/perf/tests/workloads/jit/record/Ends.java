// SPDX-License-Identifier: GPL-2.0
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.function.IntUnaryOperator;

/**
 * Ends ROUNDS exit|SIGNAL: runs a new class GenN while its thread is called TN, has the old ones
 * unloaded so that their addresses are used again, and ends in the last round.
 */
public class Ends extends ClassLoader {
	public static class Gen000 implements IntUnaryOperator {
		public int applyAsInt(int x) {
			for (int i = 0; i < 5000; i++)
				x = x * 31 + i;
			return x;
		}
	}

	static IntUnaryOperator make(String template, int round) throws Exception {
		byte[] code = template.replace("Gen000", String.format("Gen%03d", round))
			.getBytes(StandardCharsets.ISO_8859_1);

		return (IntUnaryOperator) new Ends().defineClass(null, code, 0, code.length)
			.getConstructor().newInstance();
	}

	static long now() {
		return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
	}

	static void run(IntUnaryOperator work, long nanoseconds) {
		int x = 0;

		for (long end = now() + nanoseconds; now() < end;) {
			for (int i = 0; i < 50; i++)
				x = work.applyAsInt(x);
		}
	}

	/** The JVM tells the kernel a thread's name when the thread starts. */
	static void runIn(int round, IntUnaryOperator work, long nanoseconds) throws Exception {
		Thread thread = new Thread(() -> run(work, nanoseconds), "T" + round);

		thread.start();
		thread.join();
	}

	public static void main(String[] args) throws Exception {
		int rounds = Integer.parseInt(args[0]);
		String template = new String(Ends.class.getResourceAsStream("Ends$Gen000.class")
			.readAllBytes(), StandardCharsets.ISO_8859_1);

		for (int round = 1; round < rounds; round++) {
			runIn(round, make(template, round), 15_000_000);
			if (round % 4 == 0)
				System.gc();
		}
		IntUnaryOperator last = make(template, rounds);
		runIn(rounds, last, 200_000_000);
		if (args[1].equals("exit"))
			return;
		new ProcessBuilder("sh", "-c", "kill -" + args[1] + " $PPID").start();
		runIn(rounds, last, 60_000_000_000L);
	}
}
