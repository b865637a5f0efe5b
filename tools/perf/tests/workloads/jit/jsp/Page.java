// SPDX-License-Identifier: GPL-2.0

/** Spends a third of a second of CPU time in a method of shop/price.jsp. */
public class Page {
    public static void main(String[] args) {
        int x = 1;

        for (Cpu cpu = new Cpu(0.33); cpu.isLeft();)
            x = org.apache.jsp.shop.price_jsp.mix(x);
    }
}
