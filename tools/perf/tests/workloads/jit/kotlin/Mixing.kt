// SPDX-License-Identifier: GPL-2.0
// Inline functions for Pricing.kt. The tests find lines by their comments.
package shop.util

inline fun scramble(seed: Int): Int {
	var x = seed
	for (i in 0 until 20000) x = (x * 31 + i) % 999983 // hot: scramble
	return x
}

inline fun twice(seed: Int, step: (Int) -> Int): Int {
	var x = seed
	for (i in 0 until 2) x = step(x)
	return x
}

inline fun nested(seed: Int): Int {
	return scramble(seed) + 1
}
