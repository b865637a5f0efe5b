// SPDX-License-Identifier: GPL-2.0
// ends.js ROUNDS exit|SIGNAL: runs a new function GenN while its thread is called TN, has the old
// ones collected so that their addresses are used again, and ends in the last round.
const rounds = Number(process.argv[2]), ending = process.argv[3];

for (let round = 1; round <= rounds; round++) {
	process.title = `T${round}`;
	const work = new Function(`return function Gen${round}(x) {
		for (let i = 0; i < 5000; i++)
			x = (x * 31 + i + ${round}) | 0;
		return x;
	}`)();
	const end = process.cpuUsage().user + (round < rounds ? 15000 : 200000);
	for (let x = 0; process.cpuUsage().user < end;) {
		for (let i = 0; i < 50; i++)
			x = work(x);
	}
	if (round < rounds) {
		process.title = 'between';
		if (round % 4 === 0)
			Reflect.get(globalThis, 'gc')();
	}
}
if (ending !== 'exit')
	process.kill(process.pid, `SIG${ending}`);
