// SPDX-License-Identifier: GPL-2.0
// Spends its time in leaf(), called by middle(), called by outer(). Run it with inlining off.
//
//   steady ROUNDS    the same three functions throughout
//   churn ROUNDS     new ones each round, at the addresses of collected ones; needs --expose-gc
//   library ROUNDS   short calls among builtins and node's own modules instead
//   write ROUNDS     one write(2) to /dev/null each round, from a compiled emit()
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

const [mode, rounds] = [process.argv[2], Number(process.argv[3])];
const steady = compile('');
const sink = fs.openSync('/dev/null', 'w');

for (let round = 0; round < rounds; round++) {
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
