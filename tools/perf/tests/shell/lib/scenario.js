// SPDX-License-Identifier: GPL-2.0
// Writes a perf.data and a jitdump file with known content, for an x86-64 process.
"use strict";

const { writeFileSync } = require("node:fs");
const path = require("node:path");

const PID = 4190000;
const CODE = 0x7f0000000000n;
const FUNCTION_SIZE = 0x100;
const MISC_COMM_EXEC = 1 << 13;
const CONTEXT_KERNEL = -128n, CONTEXT_USER = -512n, CONTEXT_DEFERRED = -640n;

const u32 = (...values) => Buffer.from(Int32Array.from(values).buffer);
const u64 = (...values) => Buffer.from(BigInt64Array.from(values, BigInt).buffer);
const string = (text) => Buffer.concat([Buffer.from(text), Buffer.alloc(1)]);
const padded = (text) => Buffer.concat([string(text)], (string(text).length + 7) & ~7);

class Scenario {
	events = [];
	records = [];
	time = 1000;
	functions = 0;
	// The nanoseconds from one sample to the next, and what each stands for.
	interval = 1;
	period = 1000;
	// Whose the next samples are.
	pid = PID;
	tid = PID;

	// With a launcher, the process runs that program for two samples before it becomes `comm`.
	constructor(comm = "demo", launcher = undefined) {
		if (launcher) {
			this.event(3, MISC_COMM_EXEC, u32(PID, PID), padded(launcher));
			this.sample(2, [0x1234n]);
		}
		this.event(3, launcher ? MISC_COMM_EXEC : 0, u32(PID, PID), padded(comm));
		this.map(CODE, 0x1000000, "//anon");
		this.map(CODE - 0x1000n, 0x1000, path.resolve(`jit-${PID}.dump`));
	}

	append(type, misc, body) {
		this.events.push(u32(type, misc | (body.length + 8) << 16), body);
	}

	event(type, misc, ...fields) {
		this.append(type, misc, Buffer.concat([...fields, u32(PID, PID), u64(this.time++)]));
	}

	map(start, size, file) {
		this.event(10, 2, u32(PID, PID), u64(start, size, 0, 0, 0, 0), u32(5, 2), padded(file));
	}

	record(id, ...fields) {
		const body = Buffer.concat(fields);
		this.records.push(u32(id, body.length + 16), u64(this.time++), body);
	}

	// Returns the function's address. The calls in `inlined` nest, and cover its bytes 0x40 to 0x7f.
	load(name, inlined = []) {
		const start = CODE + BigInt(this.functions * FUNCTION_SIZE), names = [name, ...inlined];

		if (inlined.length) {
			this.record(0x31504d54, u64(start, 3, names.length, names.length + 1),
				u32(0, 0, 0x40, inlined.length, 0x80, 0),
				...names.map((_, i) => u32(i - 1, i, names.length, 1, 1, 2 + i, 1)),
				...names.map(string), string("demo.src"));
		}
		this.record(0, u32(PID, PID), u64(start, start, FUNCTION_SIZE, ++this.functions),
			string(name), Buffer.alloc(FUNCTION_SIZE, 0x90));
		return start;
	}

	// A function of a file, whose 16 bytes from 0x10 * N on are at the line lines[N].
	loadWithLines(name, file, lines) {
		const start = CODE + BigInt(this.functions * FUNCTION_SIZE);

		this.record(2, u64(start, lines.length), ...lines.flatMap((line, i) =>
			[u64(start + BigInt(0x10 * i)), u32(line, 0), string(file)]));
		return this.load(name);
	}

	// The addresses are given outermost first.
	sample(count, user, kernel = []) {
		const chain = [
			...kernel.length ? [CONTEXT_KERNEL, ...[...kernel].reverse()] : [],
			CONTEXT_USER, ...[...user].reverse(),
		];
		while (count--) {
			this.append(9, kernel.length ? 1 : 2, Buffer.concat(
				[u64(chain[1]), u32(this.pid, this.tid), u64(this.time, chain.length, ...chain)]));
			this.time += this.interval;
		}
	}

	// Starts a thread, whose samples come next.
	thread(tid, name) {
		this.tid = tid;
		this.event(3, 0, u32(PID, tid), padded(name));
	}

	// A sample in the kernel, whose user part comes in a later record. Returns what adds that.
	deferred(user, kernel) {
		const cookie = BigInt(this.time), chain = [CONTEXT_KERNEL, kernel, CONTEXT_DEFERRED, cookie];

		this.append(9, 1, Buffer.concat(
			[u64(kernel), u32(PID, PID), u64(this.time++, chain.length, ...chain)]));
		return () => this.event(22, 2, u64(cookie, user.length, ...[...user].reverse()));
	}

	// Starts a process with the same code, whose samples come next.
	fork(pid) {
		this.event(7, 0, u32(pid, PID, pid, PID), u64(this.time));
		this.pid = this.tid = pid;
	}

	// Says how the CPU time divided, as record does for a user who may not sample the kernel.
	cpuTime(user, kernel) {
		this.append(65, 0, Buffer.concat([Buffer.from("JCPUTIME"), Buffer.alloc(48), u64(user, kernel)]));
	}

	// An address in the process's executable memory that no function covers.
	get nowhere() {
		return CODE + 0xf00000n;
	}

	write({ monotonic = true } = {}) {
		const SAMPLE_IP_TID_TIME_CALLCHAIN = 0x27, SAMPLE_ID_ALL = 1 << 18, USE_CLOCKID = 1 << 25;
		const attr = Buffer.concat([
			u32(1, 112), u64(0, this.period, SAMPLE_IP_TID_TIME_CALLCHAIN, 0),
			u64(SAMPLE_ID_ALL | (monotonic ? USE_CLOCKID : 0), 0, 0, 0, 0, 0), u32(0, 1),
		], 128);
		const data = Buffer.concat(this.events);
		const header = Buffer.concat(
			[Buffer.from("PERFILE2"), u64(104, 128, 104, 128, 232, data.length)], 104);

		writeFileSync("perf.data", Buffer.concat([header, attr, data]));
		writeFileSync(`jit-${PID}.dump`,
			Buffer.concat([u32(0x4a695444, 1, 40, 62, 0, PID), u64(1000, 0), ...this.records]));
	}
}

module.exports = { Scenario };
