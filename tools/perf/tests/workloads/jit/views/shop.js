// SPDX-License-Identifier: GPL-2.0
// Most of its time is in tax(), which three functions call. The argument is how many percent of
// its usual time tax() takes. The amount of work is fixed, so that runs can be compared.
const STEPS = 20 * Number(process.argv[2] ?? 100);

/** @param {number} x @returns {number} */
function tax(x) {
	for (let i = 0; i < STEPS; i++)
		x = (x * 31 + i) % 999983; // hot </script><img src=x onerror=alert(1)>
	return x;
}

/** @param {number} x @returns {number} */
function parse(x) {
	for (let i = 0; i < 600; i++)
		x = (x * 17 + i) % 999979;
	return x;
}

const books = (/** @type {number} */ x) => tax(x) + 1;
const games = (/** @type {number} */ x) => tax(x) + 2;
const tools = (/** @type {number} */ x) => tax(x) + 3;

function serve() {
	let x = 1;
	for (let order = 0; order < 25000; order++)
		x = parse(books(games(tools(x))));
	return x;
}

console.log(serve());
