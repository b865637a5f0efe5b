// SPDX-License-Identifier: GPL-2.0
// tenants.js COUNT ENDING: runs functions tenant1 and up, whose code is collected and its addresses
// reused. The thread has the name of the one that runs. ENDING is "exit" or a signal. Needs --expose-gc.
const [count, ending] = process.argv.slice(2);

function runTenant(name, milliseconds) {
	const tenant = eval(`(function ${name}(x) {
		for (let i = 0; i < 5000; i++) x = (x * 1103515245 + ${name.length}) | 0;
		return x;
	})`);
	const began = process.cpuUsage();

	process.title = name;
	while (process.cpuUsage(began).user < milliseconds * 1000)
		for (let i = 0; i < 20; i++) globalThis.sink = tenant(i);
	process.title = 'between';
}

for (let i = 1; i <= count; i++) {
	runTenant(`tenant${i}`, i == count ? 200 : 15);
	if (i % 4 == 0 && i < count) globalThis.gc();
}
if (ending != 'exit') process.kill(process.pid, ending);
