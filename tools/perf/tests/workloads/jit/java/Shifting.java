// SPDX-License-Identifier: GPL-2.0
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Paths;

/**
 * Shifting unload|redefine|retransform THREADS ROUNDS MILLISECONDS: runs classes whose methods keep
 * getting each other's addresses. While a thread is called Job00042, it runs only the class
 * Shifting$Job00042, so a sample's thread tells its true name. It is its own -javaagent.
 */
public class Shifting extends ClassLoader {
    static final int KEPT = 3;
    static Instrumentation instrumentation;
    static String template;
    public static long sink;

    public static class JobNNNNN implements Runnable {
        public void run() {
            long x = sink;
            for (int i = 0; i < 1000; i++)
                x = x * x + i;
            sink = x;
        }
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static byte[] bytesOf(int number) throws Exception {
        return template.replace("NNNNN", String.format("%05d", number)).getBytes("ISO-8859-1");
    }

    Class<?> define(int number) throws Exception {
        byte[] bytes = bytesOf(number);
        return defineClass(null, bytes, 0, bytes.length);
    }

    static void run(Class<?> job, double seconds) throws Exception {
        Runnable work = (Runnable) job.getConstructor().newInstance();
        Thread.currentThread().setName(job.getName().substring("Shifting$".length()));
        for (Cpu time = new Cpu(seconds); time.isLeft();)
            for (int i = 0; i < 20; i++)
                work.run();
        Thread.currentThread().setName("between");
    }

    static void play(String how, int first, int rounds, double seconds) throws Exception {
        Shifting loader = new Shifting();
        Class<?>[] kept = new Class<?>[KEPT];
        for (int round = 0; round < rounds; round++) {
            int turn = round % KEPT;
            if (how.equals("unload")) {
                run(new Shifting().define(first + round), seconds);
                if (turn == 0)
                    System.gc();
                continue;
            }
            if (kept[turn] == null)
                kept[turn] = loader.define(first + turn);
            else if (how.equals("redefine"))
                instrumentation.redefineClasses(new ClassDefinition(kept[turn], bytesOf(first + turn)));
            else
                instrumentation.retransformClasses(kept[turn]);
            run(kept[turn], seconds);
            // The JVM frees a class's old methods only after a collection.
            if (round % 4 == 0)
                System.gc();
        }
    }

    public static void main(String[] args) throws Exception {
        int rounds = Integer.parseInt(args[2]);
        template = new String(Files.readAllBytes(
            Paths.get(Shifting.class.getResource("Shifting$JobNNNNN.class").toURI())), "ISO-8859-1");
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            int first = i * rounds;
            new Thread(() -> {
                try {
                    play(args[0], first, rounds, Double.parseDouble(args[3]) / 1000);
                } catch (Exception error) {
                    error.printStackTrace();
                    System.exit(1);
                }
            }).start();
        }
    }
}
