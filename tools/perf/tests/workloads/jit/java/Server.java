// SPDX-License-Identifier: GPL-2.0
import java.util.Scanner;

/** For each word that it reads, runs the method of that name and then echoes the word. */
public class Server {
    static long x = 1;

    static void early() { for (int i = 0; i < 20000; i++) x = x * x + i; }
    static void late() { for (int i = 0; i < 20000; i++) x = x * x + i; }
    static void last() { for (int i = 0; i < 20000; i++) x = x * x + i; }

    public static void main(String[] args) {
        for (Scanner in = new Scanner(System.in); in.hasNext();) {
            String word = in.next();
            for (int i = 0; i < 6000; i++) {
                if (word.equals("early"))
                    early();
                else if (word.equals("late"))
                    late();
                else
                    last();
            }
            System.out.println(word);
        }
    }
}
