// SPDX-License-Identifier: GPL-2.0
// Nearly all the time goes to divisions in mix() and fold(), which V8 inlines with their callers.
// Offsets count UTF-16 units, so these shift them: é € 😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀
// With a number as its argument, so many workers do the work, one after the other.
const { Worker, isMainThread } = require('worker_threads');

const divisors = new Float64Array([1.0001, 1.0003]);

function mix(x) {
	return x / divisors[0] / divisors[1] / divisors[0] / divisors[1] + 1; // MIX
}

const größe = (x) => mix(x);

class Basket {
	fold(x) {
		return x / divisors[1] / divisors[0] / divisors[1] / divisors[0] + 2; // FOLD
	}

	total(x) {
		return this.fold(x);
	}
}

function run(basket) {
	let x = 0.5;
	for (let i = 0; i < 20000; i++)
		x = basket.total(größe(x));
	return x;
}

function work() {
	const basket = new Basket(), end = process.cpuUsage().user + 700000;
	while (process.cpuUsage().user < end)
		run(basket);
}

function startWorkers(left) {
	if (left)
		new Worker(__filename).on('exit', () => startWorkers(left - 1));
}

if (isMainThread && process.argv[2])
	startWorkers(Number(process.argv[2]));
else
	work();
