// SPDX-License-Identifier: GPL-2.0
// Compiles outer() with inner() inlined, and then much code that is thrown away, until 2 MB of its
// dump are holes or the folder "out" has argv[2] more files. Then it runs outer() again, from again(),
// and lazyOuter() for the first time. Needs --expose-gc.
'use strict';
const fs = require('fs');

function inner(sum, i) {
	return Math.imul(sum ^ (sum >>> 7), i | 1) % 1000003 + Math.sqrt(i) | 0;
}

function outer(sum) {
	for (let i = 0; i < 2000; i++)
		sum = inner(sum, i);
	return sum;
}

const lazy = (0, eval)(`({
	lazyInner(sum, i) { return Math.imul(sum ^ (sum >>> 7), i | 1) % 1000003 + Math.sqrt(i) | 0; },
	lazyOuter(sum) { for (let i = 0; i < 2000; i++) sum = this.lazyInner(sum, i); return sum; },
})`);

/** @param {number} seconds */
function again(seconds) {
	const start = process.cpuUsage();
	while (process.cpuUsage(start).user < 1e6 * seconds) {
		for (let i = 0; i < 100; i++)
			Reflect.apply(outer, null, [i]);
		for (let i = 0; i < 100; i++)
			Reflect.apply(lazy.lazyOuter, lazy, [i]);
	}
}

for (let i = 0; i < 10000; i++)
	Reflect.apply(outer, null, [i]);
const files = fs.readdirSync('out').length + Number(process.argv[2]);
const dump = fs.readFileSync('/proc/self/maps', 'utf8').match(/\/.*jit-\d+\.dump/)[0];
const holes = (stat = fs.statSync(dump)) => stat.size - 512 * stat.blocks;
for (let round = 0; holes() < 2e6 && fs.readdirSync('out').length < files; round++) {
	for (let i = 0; i < 100; i++)
		new Function(`return ${round} + ${i} / 100`)();
	outer(0);
	globalThis.gc({ type: 'major', execution: 'sync', flavor: 'last-resort' });
	Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
}
const { size, blocks } = fs.statSync(dump);
console.log(size, 512 * blocks);
again(3);
