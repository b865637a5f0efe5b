// SPDX-License-Identifier: GPL-2.0
// The scenarios of jit-check.sh. Usage: node check.js [SCENARIO [LAUNCHER]]
"use strict";

const { Scenario } = require("./scenario.js");

const [scenario, launcher] = process.argv.slice(2);
const run = new Scenario("demo", launcher);
const native = 0x400000n;

run.map(native, 0x1000, "/nowhere/libnode.so");
const lined = run.load("lined", ["inner"]);
const tiers = ["JS:^f a.js:1:1", "JS:*f a.js:1:1", "JS:*f a.js:1:1"].map((name) => run.load(name));
const odd = ["a\x1b[0m\"b", "a\x1b[0m\"b"].map((name) => run.load(name));

run.load("Builtin:Twice");
run.load("Builtin:Twice");
run.sample(40, [native + 9n, lined + 9n]);
for (const start of [...tiers, ...odd])
	run.sample(4, [native + 9n, start + 9n]);
run.sample(10, [native + 9n, run.nowhere]);
run.sample(7, [0x1234n, lined + 9n]);
run.sample(13, [native + 9n]);
run.sample(4, [0x1234n]);
run.sample(6, [native + 9n], [-0x1000000n]);
if (scenario === "interpreted") {
	run.sample(30, [native + 9n, run.load("Interpreter") + 9n]);
	run.sample(9, [native + 9n, run.load("vtable stub") + 9n]);
	run.sample(20, Array(127).fill(lined + 9n));
}
if (scenario === "single") {
	run.events.length = run.records.length = 0;
	run.sample(1, [0x1234n]);
}
run.write({ monotonic: scenario !== "other-clock" });
