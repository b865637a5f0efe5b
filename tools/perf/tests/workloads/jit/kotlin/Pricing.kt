// SPDX-License-Identifier: GPL-2.0
// Spends so many milliseconds of CPU time in each of three functions that call inline ones.
// With a second argument, it goes on for ever.
package shop

import shop.util.*

fun direct(x: Int): Int {
	return scramble(x) // call: direct
}

fun deep(x: Int): Int {
	return nested(x) // call: deep
}

fun lambda(seed: Int): Int {
	return twice(seed) {
		var x = it
		for (i in 0 until 10000) x = (x * 31 + i) % 999983 // hot: lambda
		x
	}
}

fun main(args: Array<String>) {
	val clock = java.lang.management.ManagementFactory.getThreadMXBean()
	var x = 1

	println("ready " + direct(deep(lambda(x))))
	for (round in 0 until if (args.size > 1) Int.MAX_VALUE else 3) {
		val step = round % 3
		val end = clock.currentThreadCpuTime + args[0].toLong() * 1000000
		while (clock.currentThreadCpuTime < end)
			x = if (step == 0) direct(x) else if (step == 1) deep(x) else lambda(x)
	}
}
