// SPDX-License-Identifier: GPL-2.0
// The scenarios of jit-flamegraph.sh, and what a browser must show of each.
// Usage: node flamegraph.js write|browse SCENARIO
"use strict";

const assert = require("node:assert/strict");
const { withPage } = require("./browser.js");
const { Scenario } = require("./scenario.js");

const KERNEL = BigInt.asIntN(64, 0xffffffffdead0000n);
const HOSTILE = [
	"</script><script>alert(1)</script>",
	"<!--<script><img src=x onerror=alert(2)>",
	"\"'`${alert(3)}\\ &amp; %s%n \u2028 ünï",
	"a;b+0x10 (c) (inlined)",
	"two\n\nlines\tand \x1b[31m",
];

const write = {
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
	unnamed(run) {
		const main = run.load("main");

		run.sample(3, [main + 9n]);
		run.sample(1, [main + 9n, run.nowhere]);
	},
};

// The point that is a share of the way along a row of frames; row 0 is at the bottom.
const at = (page, row, share) => page.evaluate((up, along) => {
	const { left, bottom, width } = document.querySelector("canvas").getBoundingClientRect();
	return { x: left + width * along, y: bottom - up * 18 - 16 };
}, row, share);

async function nameAt(page, row, share) {
	await page.hover(await at(page, row, share));
	return await page.evaluate(() => document.getElementById("tip").hidden) ? null :
		page.text("tip-name");
}

async function hueAt(page, row, share) {
	const [red, green, blue] = await page.evaluate(({ x, y }) => {
		const graph = document.querySelector("canvas"), { left, top } = graph.getBoundingClientRect();
		const copy = new OffscreenCanvas(1, 1).getContext("2d");
		copy.drawImage(graph, Math.round(left - x), Math.round(top - y));
		return [...copy.getImageData(0, 0, 1, 1).data];
	}, await at(page, row, share));
	const angle = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180 / Math.PI;
	const hues = { red: 6, orange: 27, yellow: 48, green: 128, aqua: 184 - 360, purple: 290 - 360 };
	return Object.keys(hues).find((name) => Math.abs(hues[name] - angle) < 9);
}

async function search(page, query) {
	await page.press("/");
	await page.type(query);
	return page.text("matched");
}

const browse = {
	async kinds(page) {
		assert.match(await page.text("summary"), /^100 samples of cpu-clock/);
		assert.equal(await page.text("legend"),
			"JIT 10.0%inlined 50.0%interpreter 20.0%native 12.0%kernel 8.0%other 0.00%");
		for (const [row, share, name, hue] of [
			[3, 0.19, "Interpreter", "yellow"], [3, 0.9, "work", "green"],
			[4, 0.27, "[kernel]", "orange"], [5, 0.5, "leaf", "aqua"],
			[6, 0.39, "[libgone.so]", "red"],
		])
			assert.deepEqual([await nameAt(page, row, share), await hueAt(page, row, share)], [name, hue]);
		assert.equal(await nameAt(page, 4, 0.1), null);

		await page.click(await at(page, 4, 0.5));
		assert.match(await page.text("summary"), /zoomed to 52\.0%/);
		assert.equal(await nameAt(page, 4, 0.01), "mid");
		assert.equal(await nameAt(page, 3, 0.01), "work");
		assert.match(await page.text("tip-counts"), /^80 samples, 80\.0% of all; 10 in itself/);
		await page.press("Escape");
		assert.equal(await nameAt(page, 3, 0.01), "Interpreter");
		await page.press("ArrowRight");
		await page.press("ArrowUp");
		assert.equal(await page.text("tip-name"), "mid");

		assert.equal(await search(page, "LEAF"), "Matched 52 samples (52.0%)");
		assert.equal(await hueAt(page, 5, 0.5), "purple");
		assert.equal(await search(page, "x"), "No match");
		await page.press("Escape");
		assert.equal(await hueAt(page, 5, 0.5), "aqua");
		// A sample counts once, however many of its frames match.
		assert.equal(await search(page, "/^(mid|leaf|other)$/"), "Matched 62 samples (62.0%)");
		await page.press("Enter");
		await page.press("Enter");
		assert.equal(await nameAt(page, 4, 0.01), "other");
		await page.press("Escape");
		assert.equal(await search(page, "/(/"), "Not a valid regex");
	},
	async hostile(page) {
		const names = [];

		for (let i = 0; i < HOSTILE.length; i++)
			names.push(await nameAt(page, 3, (i + 0.5) / HOSTILE.length));
		assert.deepEqual(names,
			[...HOSTILE.slice(0, -1), "two\\x0a\\x0alines\\x09and \\x1b[31m"].sort());
		assert.equal(await nameAt(page, 1, 0.5), "<b> 1/2 x:\\x0ay");
		assert.equal(await page.text("title"), "</title><img src=x>");
		assert.equal(await page.evaluate(() => document.querySelectorAll("img, b").length), 0);
		assert.equal(await search(page, "alert("), "Matched 6 samples (60.0%)");
	},
	async many(page) {
		assert.match(await page.text("summary"), /^100,000 samples of cpu-clock/);
		for (const [row, share, name] of [[2, 0.35, "a3"], [3, 0.15, "b1"], [4, 0.45, "c4"]]) {
			assert.equal(await nameAt(page, row, share), name);
			await page.click(await at(page, row, share));
		}
		assert.equal(await nameAt(page, 6, 0.155), "e5");
		assert.match(await page.text("tip-counts"), /^1 sample,/);
		assert.equal(await search(page, "e7"), "Matched 10,000 samples (10.0%)");
	},
	async deep(page) {
		await search(page, "last");
		await page.press("Enter");
		await page.hover({ x: 600, y: 100 });
		assert.equal(await page.text("tip-name"), "again");
		await page.evaluate(() => document.getElementById("view").scrollTo(0, 0));
		await page.hover(await page.evaluate(() =>
			({ x: 600, y: document.querySelector("canvas").getBoundingClientRect().top + 9 })));
		assert.equal(await page.text("tip-name"), "last");
	},
};

const [verb, scenario] = process.argv.slice(2);

if (verb === "write") {
	const run = new Scenario(scenario === "hostile" ? "<b> 1/2 x:\ny" : "demo");
	write[scenario](run);
	run.write();
} else {
	withPage("flamegraph.html", browse[scenario]);
}
