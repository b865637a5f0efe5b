// SPDX-License-Identifier: GPL-2.0
// Writes pprof files for tests to standard output.
//
//   dated FILE DATE SECONDS   our FILE, as that of an interval that starts at DATE
//   foreign [FAULT]           a plain profile as Go lays it out, perhaps with a fault
"use strict";
const fs = require("fs"), zlib = require("zlib");

function varint(number) {
	const bytes = [];
	let rest = BigInt.asUintN(64, BigInt(number));

	for (; rest >= 128n; rest >>= 7n)
		bytes.push(Number(rest & 127n) | 128);
	return Buffer.from([...bytes, Number(rest)]);
}

const number = (field, value) => Buffer.concat([varint(field * 8), varint(value)]);

function message(field, ...parts) {
	const body = Buffer.concat(parts);

	return Buffer.concat([varint(field * 8 + 2), varint(body.length), body]);
}

const commands = {
	dated(file, date, seconds) {
		const plain = zlib.gunzipSync(fs.readFileSync(file));
		let at = 0;

		// Step over the tag and the value of the time, and those of the duration.
		for (let ends = 0; ends < 4; at++)
			ends += plain[at] < 128;
		return zlib.gzipSync(Buffer.concat([
			number(9, BigInt(Date.parse(date)) * 1000000n), number(10, seconds * 1e9), plain.subarray(at),
		]));
	},

	foreign(fault) {
		const strings = [""];
		const text = (field, it) => number(field, strings.includes(it) ? strings.indexOf(it) : strings.push(it) - 1);
		const line = (id, at) => message(4, number(1, id), number(2, at));
		const named = (id, name) => message(5, number(1, id), text(2, name), text(4, "main.go"));
		const sample = (path, count, ...labels) => message(2, message(1, ...path.map(varint)),
			number(2, count), ...fault === "values" ? [] : [number(2, count * 1e7)], ...labels);
		const parts = [
			message(1, text(1, "samples"), text(2, "count")),
			message(1, text(1, "cpu"), text(2, "nanoseconds")),
			sample([70, 10], fault === "negative" ? -3 : 3, message(3, text(1, "zone"), text(2, "eu")),
				message(3, text(1, 'not"a"key'), text(2, "x"))),
			sample([fault === "location" ? 99 : 5, 10], 2),
			sample(fault === "endless" ? Array(2000).fill(8) : [10], 1),
			message(3, number(1, 1), text(5, "/srv/shop")),
			message(3, number(1, 2), fault === "string" ? number(5, 999) : text(5, "/lib/libc.so.6")),
			message(4, number(1, 10), line(1, 4)),
			message(4, number(1, 70), line(fault === "function" ? 9 : 3, 21), line(2, 12)),
			message(4, number(1, 5), number(2, 2)),
			message(4, number(1, 8), ...Array(fault === "endless" ? 2000 : 1).fill(line(1, 1))),
			named(1, "main.main"), named(2, "main.work"), named(3, "main.add"),
			number(9, 1700000000n * 1000000000n),
		];

		return Buffer.concat([...parts, ...strings.map((it) => message(6, Buffer.from(it)))]);
	},
};

process.stdout.write(commands[process.argv[2]](...process.argv.slice(3)));
