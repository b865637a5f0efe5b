// SPDX-License-Identifier: GPL-2.0
import java.util.function.LongUnaryOperator;

/** Equal work in methods whose names are easy to get wrong. Run it with -XX:-Inline. */
public class Spelling {
    static long x = 1;

    Spelling(int a, float b) { for (int i = 0; i < 20000; i++) x = x * x + i; }
    static void naïve() { for (int i = 0; i < 20000; i++) x = x * x + i; }
    static void 名前() { for (int i = 0; i < 20000; i++) x = x * x + i; }
    static void 𝔸stral() { for (int i = 0; i < 20000; i++) x = x * x + i; }
    static void twin(java.util.Date a) { for (int i = 0; i < 20000; i++) x = x * x + i; }
    static void twin(java.sql.Date a) { for (int i = 0; i < 20000; i++) x = x * x + i; }
    static void twin(String[] a, byte[][] b) { for (int i = 0; i < 20000; i++) x = x * x + i; }

    public static void main(String[] args) {
        LongUnaryOperator lambda = value -> value + 1, reference = Long::reverse;
        for (int i = 0; i < 30000; i++)
            x = reference.applyAsLong(lambda.applyAsLong(x));
        for (int i = 0; i < 2000; i++) {
            new Spelling(0, 0);
            naïve();
            名前();
            𝔸stral();
            twin((java.util.Date) null);
            twin((java.sql.Date) null);
            twin(null, null);
        }
    }
}
