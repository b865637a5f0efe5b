// SPDX-License-Identifier: GPL-2.0
// Spends half a second of CPU time in outer > middle > leaf.
// With an argument, says "ready" and never ends.

/** @param {number} x @returns {number} */
function leaf(x) {
	for (let i = 0; i < 20000; i++)
		x = (x * 31 + i) % 999983;
	return x;
}

/** @param {number} x @returns {number} */
function middle(x) {
	return leaf(x) + 1;
}

/** @param {number} x @returns {number} */
function outer(x) {
	for (const end = process.cpuUsage().user + 500000; process.cpuUsage().user < end;) {
		for (let i = 0; i < 50; i++)
			x = middle(x);
	}
	return x;
}

let x = outer(1);
require('fs').writeSync(1, `ready ${x} ${process.title}\n`);
while (process.argv.length > 2)
	x = outer(x);
