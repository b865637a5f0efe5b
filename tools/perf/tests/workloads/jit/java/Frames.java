// SPDX-License-Identifier: GPL-2.0
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * Frames SECONDS: spends that long in each of the leaves. A leaf is always reached in the same way,
 * and the first time it prints the JVM's own trace of that: "main:LINE;...;leaf:LINE".
 * Run it with -XX:+ShowHiddenFrames, so that the traces have the classes of lambdas.
 */
public class Frames {
    static final int STEPS = 100_000, LEAVES = 7;
    static int sink;

    // For a hidden frame, JDK 8 gives a million plus the place in the bytecodes.
    static int lineOf(StackTraceElement frame) {
        return frame.getLineNumber() >= 1_000_000 ? 0 : Math.max(frame.getLineNumber(), 0);
    }

    static int trace() {
        StackTraceElement[] frames = new Throwable().getStackTrace();
        StringBuilder text = new StringBuilder();
        for (int i = frames.length - 1; i > 0; i--)
            text.append(frames[i].getClassName()).append('.').append(frames[i].getMethodName())
                .append(':').append(lineOf(frames[i])).append(i > 1 ? ";" : "");
        System.out.println(text);
        return 0;
    }

    // Each leaf is on one line, so that its line is known too.
    static int leaf0(int n) { int x = n < 0 ? trace() : n; while (n-- > 0) x = x * x + n; return x; }
    static int leaf1(int n) { int x = n < 0 ? trace() : n; while (n-- > 0) x = x * x + n; return x; }
    static int leaf2(int n) { int x = n < 0 ? trace() : n; while (n-- > 0) x = x * x + n; return x; }
    static int leaf3(int n) { int x = n < 0 ? trace() : n; while (n-- > 0) x = x * x + n; return x; }
    static int leaf4(int n) { int x = n < 0 ? trace() : n; while (n-- > 0) x = x * x + n; return x; }
    static int leaf5(int n) { int x = n < 0 ? trace() : n; while (n-- > 0) x = x * x + n; return x; }
    // This one is so short that most of its samples are in making and leaving its frame.
    static int leaf6(int n) { return n < 0 ? trace() : n * n; }

    static int descend(int depth, int n) {
        if (depth == 0)
            return leaf0(n);
        if (depth % 2 == 0)
            return descend(depth - 1, n) + 2;
        return descend(depth - 1, n) + 1;
    }

    static class Built {
        Built(int n) {
            sink += leaf1(n);
        }
    }

    interface Polite {
        default int greet(int n) {
            return leaf2(n);
        }
    }

    static class Guest implements Polite {
        synchronized int enter(long a, double b, Object c, long d, long e, long f, long g, int n) {
            return greet(n);
        }
    }

    static final IntUnaryOperator LAMBDA = n ->
        leaf3(n);

    static int throughTheJdk(int n) {
        int[] results = new int[1];
        Arrays.setAll(results, i -> leaf4(n));
        return results[0];
    }

    static int recover(int n) {
        try {
            return Array.getLength(n);
        } catch (IllegalArgumentException notAnArray) {
            return leaf5(n);
        }
    }

    static int callOften(int n) {
        int x = 0;
        for (int i = n < 0 ? 1 : n; i > 0; i--)
            x += leaf6(n < 0 ? n : i);
        return x;
    }

    static void reach(int leaf, int n) {
        switch (leaf) {
        case 0: sink += descend(5, n); break;
        case 1: new Built(n); break;
        case 2: sink += new Guest().enter(1, 2, "", 4, 5, 6, 7, n); break;
        case 3: sink += LAMBDA.applyAsInt(n); break;
        case 4: sink += throughTheJdk(n); break;
        case 5: sink += recover(n); break;
        default: sink += callOften(n); break;
        }
    }

    public static void main(String[] args) {
        for (int leaf = 0; leaf < LEAVES; leaf++) {
            // Most of the last leaf's turn goes to the loop that calls it.
            Cpu time = new Cpu(Double.parseDouble(args[0]) * (leaf == LEAVES - 1 ? 5 : 1));
            for (int n = -1; n < 0 || time.isLeft(); n = STEPS)
                reach(leaf, n);
        }
    }
}
