// SPDX-License-Identifier: GPL-2.0
import java.io.File;

/** Makes 300 chmod system calls, all from one compiled method. */
public class Caller {
    static boolean culprit(File file) {
        return file != null && file.setReadable(true);
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 100_000; i++)
            culprit(null);
        for (int i = 0; i < 300; i++)
            culprit(new File("."));
        // The JVM tells agents of new code from another thread, which does not outlive this one.
        Thread.sleep(500);
    }
}
