// SPDX-License-Identifier: GPL-2.0
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.zip.Inflater;

/** Little but exceptions, JNI calls and method handles: the JVM's least regular code. */
public class Awkward {
    static final RuntimeException FAILURE = new RuntimeException();
    static MethodHandle handle;

    static int add(int a, int b) {
        return a + b;
    }

    static int fall(int depth, int i) {
        if (depth == 0)
            throw i % 64 == 0 ? new RuntimeException() : FAILURE;
        return fall(depth - 1, i) + 1;
    }

    static int round(Inflater inflater, int i) throws Throwable {
        int sum = 0;
        try {
            sum += fall(3, i);
        } catch (RuntimeException expected) {
            sum++;
        }
        for (int j = 0; j < 8; j++) {
            sum += inflater.getAdler();
            sum = (int) handle.invokeExact(sum, j) + (Integer) handle.invoke((Object) j, (Object) i);
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        handle = MethodHandles.lookup().findStatic(Awkward.class, "add",
            MethodType.methodType(int.class, int.class, int.class));
        Inflater inflater = new Inflater();
        int sum = 0;
        for (int i = Integer.parseInt(args[0]); i > 0; i--)
            sum += round(inflater, i);
        System.out.println(sum);
    }
}
