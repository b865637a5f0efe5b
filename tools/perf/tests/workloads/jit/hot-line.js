// SPDX-License-Identifier: GPL-2.0
// Nearly all the time goes to the line of hotLine() that is marked HOT.
function hotLine(x, d) {
	for (let i = 0; i < 1000; i++) {
		x = ((((x | 0x40000000) % d) + 0x7ffff000) % d + 0x7fff0000) % d + i; // HOT
	}
	return x;
}

// It runs for the seconds of CPU time that its argument gives.
const end = process.cpuUsage().user + 1e6 * Number(process.argv[2] ?? 0.25);

for (let x = 1; process.cpuUsage().user < end;) {
	for (let round = 0; round < 256; round++)
		x = hotLine(x, 1000003 + (round & 63));
}
