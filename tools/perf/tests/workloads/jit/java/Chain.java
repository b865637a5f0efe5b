// SPDX-License-Identifier: GPL-2.0
/** Nearly all the time goes to one line, which is three inlined calls deep in outer(). */
public class Chain {
    static long divide(long x, long by) {
        return ((x | 1L << 62) / by * 7046029254386353131L | 1L << 61) / by * 5871781006564002453L / by; // divide
    }

    static long twist(long x, long by) {
        long mixed = x ^ 9;
        return divide(mixed, by); // twist
    }

    static long shift(long x, long by) {
        long raised = x + 7;
        return twist(raised, by); // shift
    }

    static long outer(long x, long by) {
        for (int i = 0; i < 500; i++) {
            x = shift(x, by); // outer
        }
        return x;
    }

    /** With a second argument, it ends by SIGKILL. */
    public static void main(String[] args) throws Exception {
        long x = 1;
        for (int i = Integer.parseInt(args[0]); i > 0; i--)
            x = outer(x + i, 3 + i % 50);
        System.out.println(x);
        if (args.length > 1) {
            new ProcessBuilder("sh", "-c", "kill -9 $PPID").start();
            Thread.sleep(60_000);
        }
    }
}
