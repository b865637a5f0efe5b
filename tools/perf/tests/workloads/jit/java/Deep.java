// SPDX-License-Identifier: GPL-2.0
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * leaf() is always called by 12 frames of descend(), then many(), which has arguments on the
 * stack, and work(). The methods are short, so many samples hit prologues and epilogues.
 */
public class Deep {
    static long leaf(long x) {
        for (int i = 0; i < 30; i++)
            x = x * x + i;
        return x;
    }

    static long descend(int depth, long x) {
        return 1 + (depth == 1 ? leaf(x) : descend(depth - 1, x));
    }

    static long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
        return descend(12, a + b + c + d + e + f + g + h + i + j);
    }

    static void work(boolean yields) {
        long x = 1;
        // A virtual thread has no CPU clock of its own.
        OperatingSystemMXBean process = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        long end = process.getProcessCpuTime() + 1_500_000_000L;
        while (process.getProcessCpuTime() < end) {
            for (int i = 0; i < 200_000; i++) {
                x = many(x, 1, 2, 3, 4, 5, 6, 7, 8, 9);
                if (yields && i % 10_000 == 0)
                    Thread.yield();
            }
        }
        System.out.println(x);
    }

    /** With an argument, the work is done on a virtual thread that keeps yielding. */
    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            work(false);
            return;
        }
        Object threads = Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        ((ExecutorService) threads).submit(() -> work(true)).get();
    }
}
