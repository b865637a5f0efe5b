// SPDX-License-Identifier: GPL-2.0
// Finds the longest Collatz sequence that starts below a limit. Nearly all time goes to one loop.
// It repeats that for the seconds of CPU time that its argument gives.
'use strict';

/**
 * @param {number} limit
 * @returns {number} the length of the longest sequence
 */
function longestSequence(limit) {
	let longest = 0;

	for (let start = 1; start < limit; start++) {
		let steps = 0;

		for (let n = start; n !== 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
		longest = Math.max(longest, steps);
	}
	return longest;
}

const end = process.cpuUsage().user + 1e6 * Number(process.argv[2] ?? 0.7);
let longest = 0;

while (process.cpuUsage().user < end) longest = longestSequence(20000);
console.log(`the longest sequence has ${longest} steps`);
