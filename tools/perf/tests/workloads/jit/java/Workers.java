// SPDX-License-Identifier: GPL-2.0
import java.util.Scanner;

/**
 * Threads whose names differ only after the 15 bytes that the kernel keeps. Each name runs a method
 * of its own. Given an argument, it prints a line once its first thread exists, and waits for one.
 */
public class Workers {
    static final String POOL = "http-nio-127.0.0.1-8080-exec-";
    static long x = 1;

    static void spin() {
        for (Cpu time = new Cpu(0.1); time.isLeft();)
            for (int i = 0; i < 20_000; i++)
                x = x * x + i;
    }

    static void job1() { spin(); }
    static void job2() { spin(); }
    static void job3() { spin(); }

    public static void main(String[] args) throws Exception {
        Thread early = new Thread(() -> {
            if (args.length > 0) {
                System.out.println("ready");
                new Scanner(System.in).nextLine();
            }
            job1();
            Thread.currentThread().setName(POOL + "2 (größer)");
            job2();
        }, POOL + 1);
        early.start();
        early.join();
        Thread late = new Thread(Workers::job3, POOL + 3);
        late.start();
        late.join();
        System.out.println("done");
    }
}
