// SPDX-License-Identifier: GPL-2.0
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.function.IntUnaryOperator;

/**
 * Keeps loading, compiling and unloading classes. Each runs only within the tenth of a second after
 * 1970 that is in its name. Runs for args[0] seconds of CPU.
 */
public class Phases {
	static final String TEMPLATE = "phase00000000000";

	static class Loader extends ClassLoader {
		Class<?> define(byte[] bytes) {
			return defineClass(null, bytes, 0, bytes.length);
		}
	}

	public static class Work implements IntUnaryOperator {
		static int phase00000000000(int sum) {
			for (int i = 0; i < 20000; i++)
				sum = sum * 31 + (i ^ sum >> 3);
			return sum;
		}

		public int applyAsInt(int sum) {
			return phase00000000000(sum);
		}
	}

	public static void main(String[] args) throws Exception {
		double cpu = 1e9 * Double.parseDouble(args[0]);
		String template;
		int sum = 0;

		try (InputStream in = Phases.class.getResourceAsStream("Phases$Work.class")) {
			template = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
		}
		while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < cpu) {
			long tenth = System.currentTimeMillis() / 100;
			byte[] bytes = template.replace(TEMPLATE, "phase" + tenth)
				.getBytes(StandardCharsets.ISO_8859_1);
			IntUnaryOperator work =
				(IntUnaryOperator) new Loader().define(bytes).getConstructor().newInstance();

			while (System.currentTimeMillis() / 100 == tenth)
				sum = work.applyAsInt(sum);
			if (tenth % 20 == 0)
				System.gc();
		}
	}
}
