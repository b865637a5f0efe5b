// SPDX-License-Identifier: GPL-2.0
import java.nio.file.Files;
import java.nio.file.Paths;

/** Churn CLASSES CALLS STEPS: runs classes Churn$Tenant00000 and up, each unloaded before long. */
public class Churn extends ClassLoader {
    public static int steps;
    public static long sink;

    public static class TenantNNNNN implements Runnable {
        public void run() {
            long x = sink;
            for (int i = 0; i < steps; i++)
                x = x * x + i;
            sink = x;
        }
    }

    static void runTenant(String template, int number, int calls) throws Exception {
        byte[] bytes = template.replace("NNNNN", String.format("%05d", number)).getBytes("ISO-8859-1");
        Class<?> tenant = new Churn().defineClass(null, bytes, 0, bytes.length);
        Runnable work = (Runnable) tenant.getConstructor().newInstance();
        while (calls-- > 0)
            work.run();
    }

    public static void main(String[] args) throws Exception {
        String template = new String(Files.readAllBytes(
            Paths.get(Churn.class.getResource("Churn$TenantNNNNN.class").toURI())), "ISO-8859-1");
        int classes = Integer.parseInt(args[0]);
        steps = Integer.parseInt(args[2]);
        for (int i = 0; i < classes; i++) {
            runTenant(template, i, Integer.parseInt(args[1]));
            for (int again = 0; again < 2 && i % (classes / 20 + 1) == 0; again++)
                System.gc();
        }
    }
}
