// SPDX-License-Identifier: GPL-2.0
// Writes a recording with known answers, and its dump, to the current folder.
// Usage: node profiles.js NAME [ARGUMENT...]
"use strict";

const { writeFileSync } = require("node:fs");
const { Scenario } = require("./scenario.js");

const KERNEL = BigInt.asIntN(64, 0xffffffffdead0000n);
const MILLISECOND = 1e6;
const HOSTILE = [
	"</script><script>alert(1)</script>",
	"<!--<script><img src=x onerror=alert(2)>",
	"\"'`${alert(3)}\\ &amp; %s%n \u2028 ünï",
	"a;b+0x10 (c) (inlined)",
	"two\n\nlines\tand \x1b[31m",
];

/** @type {Record<string, (run: Scenario, ...words: string[]) => void>} */
const profiles = {
	kinds(run) {
		const main = run.load("main"), interpreter = run.load("Interpreter");
		const first = run.load("work", ["mid", "leaf"]), second = run.load("work", ["other"]);
		const native = 0x400000n;

		run.map(native, 0x1000, "/nowhere/libgone.so");
		run.sample(40, [main + 9n, first + 0x40n]);
		run.sample(10, [main + 9n, second + 0x7fn]);
		run.sample(5, [main + 9n, first + 0x80n]);
		run.sample(5, [main + 9n, second + 0x3fn]);
		run.sample(20, [main + 9n, interpreter + 9n]);
		// A call at the very end of inlined code returns to the byte after it.
		run.sample(12, [main + 9n, first + 0x80n, native + 9n]);
		run.sample(8, [main + 9n, first + 0x80n], [KERNEL]);
	},
	tiers(run) {
		for (const name of [
			"JS:~f /a.js:1:2", "JS:^f /a.js:1:2", "JS:*f /a.js:1:2", "JS:o+'f /a.js:1:2",
			"LazyCompile:*f /a.js:1:2", "JS:*f /b.js:1:2", "JS:^ /a.js:1:1", "JS:odd /a.js:5:1",
			"JS:sum-3-liftoff", "JS:sum-3-turbofan", "void [A] A::M()[QuickJitted]",
			"void [A] A::M()[OptimizedTier1OSR]", "julia_g_12", "julia_g_345", "TRACE-1$h$6",
			"TRACE-2$h$7", "JIT$h", "plain_12", "int[] A.b(int[])",
		])
			run.sample(1, [run.load(name) + 9n]);
	},
	hostile(run) {
		const main = run.load("main");

		for (const name of HOSTILE)
			run.sample(2, [main + 9n, run.load(name) + 9n]);
	},
	endless(run) {
		const main = run.load("main");

		run.sample(1, [main + 9n, run.load("x\n".repeat(1500)) + 9n]);
		run.sample(5, [main + 9n]);
	},
	many(run) {
		const levels = [..."abcde"].map((level) =>
			[..."0123456789"].map((digit) => run.load(level + digit) + 9n));

		for (let n = 0; n < 100000; n++)
			run.sample(1, [...String(n).padStart(5, "0")].map((digit, i) => levels[i][digit]));
	},
	deep(run) {
		run.sample(3, [...Array(2999).fill(run.load("again") + 9n), run.load("last") + 9n]);
	},
	deferred(run) {
		const main = run.load("main") + 9n, work = run.load("work") + 9n;
		const finish = run.deferred([main, work], KERNEL);

		run.sample(2, [main]);
		finish();
		run.deferred([main], KERNEL);
	},
	roles(run) {
		const [stub, start, main, interpreter, work] = ["call_stub", "java.lang.Thread.run()",
			"App.main()", "Interpreter", "App.work()"].map((name) => run.load(name) + 9n);
		const [libc, jvm, zip] = ["libc.so.6", "libjvm.so", "libz.so.1"].map((name, i) => {
			run.map(0x400000n + BigInt(i) * 0x1000n, 0x1000, `/nowhere/${name}`);
			return 0x400009n + BigInt(i) * 0x1000n;
		});
		const root = [libc, jvm, stub, start, main];

		run.sample(1, [...root, interpreter]);
		run.sample(2, [...root, work]);
		run.sample(4, [...root, work, run.load("resolve_virtual_call") + 9n, jvm, libc], [KERNEL]);
		run.sample(8, [...root, work, zip, libc]);
		run.sample(16, [...root, work, jvm, libc]);
		run.sample(32, [libc, jvm]);
		run.thread(7, "GC Thread#0");
		run.sample(64, [libc, jvm]);
		run.thread(8, "C2 CompilerThre");
		run.sample(128, [libc, jvm, libc]);
	},
	dotnet(run) {
		for (const name of [
			"void [P] Shop.P::Main(string[])",
			"instance void [P] Shop.Cart`1[System.__Canon]::.ctor(int32)",
			"instance void [P] Shop.Cart`1+Line[System.Int32]::set_N(int32)",
			"!!0 [P] Shop.Cart`1[System.Int32]::Map(!0,int64&,int32[0...,0...]," +
				"class [System.Collections]System.Collections.Generic.List`1<string>,native int)",
			"instance void [P] Shop.P+<Run>d__0::MoveNext()",
			"instance int32 [P] Shop.P+<>c::<Run>b__0_1(int32)",
			"instance int32 [P] Shop.P+<>c__DisplayClass0_0::<Run>g__Step|0(float64)",
			"instance void [P] Shop.Pool::System.IDisposable.Dispose()",
			"int32 [P] Shop.Sum::op_Explicit(valuetype Shop.Sum)",
			"int64 [P] Shop.Sum::op_Explicit(valuetype Shop.Sum)",
			"void [P] <<<[`::(<[)",
		])
			run.sample(1, [run.load(`${name}[QuickJitted]`) + 9n]);
	},
	unnamed(run) {
		const main = run.load("main");

		run.sample(3, [main + 9n]);
		run.sample(1, [main + 9n, run.nowhere]);
	},
	/**
	 * 200 ms: 100 on the first thread, 60 on "worker", and 40 in a child. tax() has 36% of the first
	 * through 12 callers, each of which is narrower than parse().
	 */
	shop(run) {
		const main = run.loadWithLines("JS:*main app.js:1:1", "app.js", [2, 3]);
		const tax = run.loadWithLines("JS:*tax app.js:10:1", "app.js", [11, 13]);
		const slowTax = run.load("JS:~tax app.js:10:1"), parse = run.load("JS:*parse app.js:20:1");
		const walk = run.load("JS:^walk app.js:30:1"), stub = run.load("Builtin:Call");
		const callers = [..."abcdefghijkl"].map((letter, i) => run.load(`JS:*${letter} app.js:${40 + i}:1`));

		writeFileSync("app.js", Array.from({ length: 60 }, (_, i) =>
			`\ttext of ${i + 1} ${HOSTILE[0]}\x1b[31m\n`).join(""));
		run.interval = run.period = MILLISECOND;
		for (const caller of callers) {
			run.sample(2, [main + 9n, caller + 9n, tax + 0x19n]);
			run.sample(1, [main + 9n, caller + 9n, tax + 9n]);
		}
		run.sample(14, [main + 0x19n, parse + 9n]);
		run.sample(30, [main + 0x19n, walk + 9n, walk + 9n, walk + 9n]);
		run.sample(20, [main + 0x19n, walk + 9n, stub + 9n]);
		run.thread(4190001, "worker");
		run.sample(10, [slowTax + 9n]);
		run.sample(50, [parse + 9n], [KERNEL]);
		run.fork(4190002);
		run.sample(40, [stub + 9n]);
	},
	unsampled(run) {
		profiles.shop(run);
		run.cpuTime(4, 1);
	},
	/** Each word is COUNT=NAME: so many samples of a millisecond in that function, under main(). */
	counts(run, ...words) {
		const main = run.load("main");

		run.interval = run.period = MILLISECOND;
		for (const [, count, name] of words.map((word) => /^(\d+)=(.*)/s.exec(word)))
			run.sample(Number(count), [main + 9n, run.load(name) + 9n]);
	},
	/** A function whose line table names the file of each word. */
	files(run, ...files) {
		files.forEach((file, i) => run.sample(1, [run.loadWithLines(`f${i}`, file, [1]) + 9n]));
	},
};

if (require.main === module) {
	const [name, ...words] = process.argv.slice(2);
	const run = new Scenario(name === "hostile" ? "<b> 1/2 x:\ny" : "demo");

	profiles[name](run, ...words);
	run.write();
}

module.exports = { HOSTILE };
