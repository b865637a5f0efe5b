// SPDX-License-Identifier: GPL-2.0
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Waits in several ways, and prints "REGEX MICROSECONDS" for each: its wall time less its CPU time. */
public class Waits {
    static final Object LOCK = new Object();
    static final java.lang.management.ThreadMXBean THREADS =
        java.lang.management.ManagementFactory.getThreadMXBean();
    static volatile boolean done;

    interface Work {
        void run() throws Exception;
    }

    static long waited(Work work) throws Exception {
        long start = System.nanoTime() - THREADS.getCurrentThreadCpuTime();
        work.run();
        return (System.nanoTime() - THREADS.getCurrentThreadCpuTime() - start) / 1000;
    }

    static Thread start(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        });
        thread.start();
        return thread;
    }

    static void nap() throws InterruptedException {
        for (int i = 0; i < 10; i++)
            Thread.sleep(40);
    }

    // It switches a hundred times for each time that a waiter does.
    static void holdBriefly() throws InterruptedException {
        for (int i = 0; i < 100; i++)
            Thread.sleep(3);
    }

    static void contend() {
        synchronized (LOCK) {
            done = true;
        }
    }

    static void receive(InputStream in) throws IOException {
        while (in.read() >= 0)
            continue;
    }

    public static void main(String[] args) throws Exception {
        System.out.println("Waits.nap " + waited(Waits::nap));

        long[] times = new long[3];
        Thread[] waiters = new Thread[times.length];
        synchronized (LOCK) {
            for (int i = 0; i < times.length; i++) {
                int number = i;
                waiters[i] = start(() -> times[number] = waited(Waits::contend));
            }
            System.out.println("Waits.holdBriefly " + waited(Waits::holdBriefly));
        }
        for (Thread waiter : waiters)
            waiter.join();
        System.out.println("Waits.contend " + (times[0] + times[1] + times[2]));

        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
             Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
            InputStream in = client.getInputStream();
            start(() -> {
                try (Socket peer = server.accept()) {
                    for (int i = 0; i < 5; i++) {
                        Thread.sleep(100);
                        peer.getOutputStream().write(i);
                    }
                }
            });
            System.out.println("Waits.receive " + waited(() -> receive(in)));
        }
    }
}
