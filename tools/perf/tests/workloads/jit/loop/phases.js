// SPDX-License-Identifier: GPL-2.0
// Keeps compiling. Each function runs only within the tenth of a second after 1970 that is in its
// name, so a profile of some interval shows whether a name is wrong. Runs for argv[2] seconds of CPU.
'use strict';

let sum = 0;
while (process.cpuUsage().user < 1e6 * Number(process.argv[2])) {
	const tenth = Math.floor(Date.now() / 100);
	const phase = new Function(`return function phase${tenth}(sum) {
		for (let i = 0; i < 20000; i++) sum = (sum * 31 + i) | 0;
		return sum;
	}`)();
	while (Math.floor(Date.now() / 100) === tenth)
		sum = phase(sum);
}
process.exitCode = sum === 0.5 ? 1 : 0;
