// SPDX-License-Identifier: GPL-2.0
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** A span of the calling thread's CPU time. */
public class Cpu {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private final long end;

    public Cpu(double seconds) {
        end = now() + (long) (seconds * 1e9);
    }

    static long now() {
        return THREADS.getCurrentThreadCpuTime();
    }

    public boolean isLeft() {
        return now() < end;
    }
}
