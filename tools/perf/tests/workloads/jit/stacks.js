// SPDX-License-Identifier: GPL-2.0
// Spends its time in leaf(), called by middle(), called by outer(). Run it with inlining off.
//
//   steady SECONDS    the same three functions, for so much CPU time
//   churn SECONDS     new ones each round, at the addresses of collected ones; needs --expose-gc
//   library SECONDS   short calls among builtins and node's own modules instead
//   write COUNT       so many write(2) calls to /dev/null, from a compiled emit()
'use strict';

const fs = require('fs');
const util = require('util');

/**
 * @param {string} suffix ends each function's name
 * @returns {function(number): number} outer()
 */
function compile(suffix) {
	return new Function(`
		function leaf${suffix}(n) {
			let sum = 0;
			for (let i = 0; i < n; i++)
				sum = (sum * 31 + i) % 1000003;
			return sum;
		}
		function middle${suffix}(n) { return leaf${suffix}(n) + 1; }
		return function outer${suffix}(n) {
			// The builtin puts frames of the engine's own between ours.
			return [n, n + 1].map(middle${suffix}).length;
		};`)();
}

/**
 * @param {function(number): number} outer
 * @returns {void}
 */
function drive(outer) {
	for (let i = 0; i < 400; i++)
		outer(4000);
}

/**
 * @param {number} fd
 * @returns {number}
 */
function emit(fd) {
	return fs.writeSync(fd, 'seventeen letters') + 1;
}

/** @returns {number} */
function useLibrary() {
	const items = Array.from({ length: 100 }, (_, i) => ({ key: i * 7 % 13, text: [`x${i}`] }));

	items.sort((a, b) => a.key - b.key);
	return util.inspect(items, { depth: 3 }).replace(/x(\d+)/g, (_, digits) => digits).length;
}

const [mode, amount] = [process.argv[2], Number(process.argv[3])];
const steady = compile('');
const sink = fs.openSync('/dev/null', 'w');
const end = process.cpuUsage().user + 1e6 * amount;

for (let round = 0; mode === 'write' ? round < amount : process.cpuUsage().user < end; round++) {
	if (mode === 'write') {
		emit(sink);
	} else if (mode === 'library') {
		useLibrary();
	} else if (mode === 'churn') {
		drive(compile(`_${round}`));
		global.gc();
	} else {
		drive(steady);
	}
}
