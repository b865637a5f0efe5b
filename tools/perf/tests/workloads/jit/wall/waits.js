// SPDX-License-Identifier: GPL-2.0
// waits.js FIFO: waits in two ways, and prints "REGEX MICROSECONDS" for each. Someone must write slowly
// to the FIFO. Without one, it says "ready" and waits for ever.
const fs = require('fs');

const cell = new Int32Array(new SharedArrayBuffer(4));

function park(times, milliseconds) {
	while (times--)
		Atomics.wait(cell, 0, 0, milliseconds);
}

function readAll(fd) {
	while (fs.readSync(fd, Buffer.alloc(1)))
		;
}

function report(work, ...values) {
	const start = process.hrtime.bigint();
	work(...values);
	console.log(`;${work.name}[^a-zA-Z] ${(process.hrtime.bigint() - start) / 1000n}`);
}

if (process.argv[2]) {
	report(readAll, fs.openSync(process.argv[2]));
	report(park, 10, 50);
} else {
	console.log('ready');
	process.on('SIGUSR2', () => park(1, Infinity));
	setInterval(() => {}, 1e9);
}
