// SPDX-License-Identifier: GPL-2.0
// Nearly all the time goes to the line of hotLine() that is marked HOT.
function hotLine(x, d) {
	for (let i = 0; i < 1000; i++) {
		x = ((((x | 0x40000000) % d) + 0x7ffff000) % d + 0x7fff0000) % d + i; // HOT
	}
	return x;
}

let x = 1;
for (let round = 0; round < Number(process.argv[2] || 6000); round++)
	x = hotLine(x, 1000003 + (round & 63));
