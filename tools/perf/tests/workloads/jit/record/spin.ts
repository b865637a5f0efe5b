// SPDX-License-Identifier: GPL-2.0
// For Deno and Bun: spends half a second of CPU time in outer > middle > leaf.
import process from "node:process";

// Compiling to JavaScript drops this, and so moves the lines below it.
interface Work {
	seed: number;
	microseconds: number;
}

function leaf(x: number): number {
	for (let i = 0; i < 20000; i++) x = (x * 31 + i) % 999983; // hot
	return x;
}

function middle(x: number): number {
	return leaf(x) + 1;
}

function outer(work: Work): number {
	let x = work.seed;
	for (const end = process.cpuUsage().user + work.microseconds; process.cpuUsage().user < end;) {
		for (let i = 0; i < 50; i++)
			x = middle(x);
	}
	return x;
}

console.log("ready", outer({ seed: 1, microseconds: 500000 }) >= 0);
