// SPDX-License-Identifier: GPL-2.0
// The large profile of the row "page", and the timing of its page.
// Usage: node page.js write | time ROUNDS [FOLDER OF SPEEDSCOPE'S PACKAGE]
"use strict";

const assert = require("node:assert/strict");
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const path = require("node:path");
const { withPage } = require("../../../tests/shell/lib/browser.js");
const { Scenario } = require("../../../tests/shell/lib/scenario.js");

const SAMPLES = 1e6, STACKS = 1e5, FUNCTIONS = 5000, THREADS = 8, CALLEES = 12, DEEPEST = 60;

let seed = 1;
/** @type {(count: number) => number} */
const random = (count) => (seed = seed * 48271 % 2147483647) % count;

/**
 * Each stack leaves an earlier one somewhere, and goes on for up to ten calls. Half of them end in
 * one function. Samples are spread evenly over stacks and time, which is what packs worst.
 */
function write() {
	const run = new Scenario(), lines = [1, 2, 3, 4];
	const starts = Array.from({ length: FUNCTIONS }, (_, n) => n % 10 === 9 ? run.load(`Builtin:Stub${n}`) :
		run.loadWithLines(`com.example.part${n % 50}.Class${n % 500}.method${n}(int)`, `Class${n % 500}.java`, lines));
	const stacks = [[1]], known = new Set();

	while (stacks.length <= STACKS) {
		const earlier = stacks[random(stacks.length)];
		const stack = earlier.slice(0, Math.max(1, Math.min(earlier.length - 1 - random(3), DEEPEST - 11)));
		for (let calls = 1 + random(10); calls--;)
			stack.push(1 + (stack.at(-1) * 7919 + random(CALLEES) * 104729) % (FUNCTIONS - 1));
		if (random(2))
			stack.push(0);
		if (known.size < known.add(String(stack)).size)
			stacks.push(stack);
	}
	const chains = stacks.slice(1).map((stack) => stack.map((n, depth) =>
		starts[n] + BigInt(0x10 * ((stack[depth + 1] ?? n) % lines.length) + 9)));
	const tids = Array.from({ length: THREADS }, (_, n) => run.pid + 1 + n);

	tids.forEach((tid, n) => run.thread(tid, `worker-${n}`));
	run.interval = 1e6 / THREADS;
	run.period = 1e6;
	for (let sample = 0; sample < SAMPLES; sample++) {
		const stack = sample % 10 ? random(STACKS) : sample / 10;
		run.tid = tids[stack % THREADS];
		run.sample(1, chains[stack]);
	}
	run.write();
}

/** Each step is timed from its input until two frames later, when it has surely been painted. */
async function timePage(page, timed) {
	const [url] = (await page.link()).split("#");
	const click = async (name, selector, text) => {
		const point = await page.find(selector, text);
		await timed(name, () => page.click(point));
	};

	await page.open("about:blank");
	await timed("opening", () => page.open(url));
	assert.match(await page.text("summary"), /^1,000,000 samples/);
	// A person looks at a page before using it.
	await new Promise((done) => setTimeout(done, 1000));
	const frame = await page.at(2, 0.55), { y } = await page.find("#strip");
	await timed("pointing at a frame", () => page.hover(frame));
	await timed("zooming", () => page.click(frame));
	assert.match(await page.text("summary"), /zoomed/);
	await timed("Back", () => page.back());
	await page.press("/");
	await timed("searching", () => page.type("method0("));
	assert.match(await page.text("matched"), /frames: [\d,]{7} samples/);
	await page.press("Escape");
	await click("own frames only", "#own");
	await click("all frames again", "#own");
	await timed("choosing a thread", () => page.choose("thread", "worker-3"));
	assert.match(await page.text("summary"), /^12\d,\d{3} samples/);
	await page.choose("thread", "All");
	// The page reacts when the button is let go.
	await timed("choosing a span of time", (restart) => page.drag({ x: 50, y }, { x: 1100, y }, 1, restart));
	assert.match(await page.text("summary"), /^[89]\d\d,\d{3} samples/);
	await click("the callers of all functions", "#tabs a", "Callers");
	await click("the table", "#tabs a", "Functions");
	await click("sorting it", "th a", "Total");
	await click("a function's source", "#functions a", "method0(");
	await click("its callers", "#sheet a", "callers");
	assert.match(await page.nameAt(1, 0.5, true), /method0\(/);
}

async function timeSpeedscope(index, timed) {
	const file = "large.speedscope.pb.gz";

	writeFileSync("load.js", `speedscope.loadFileFromBase64("${file}", "${readFileSync(file, "base64")}")`);
	await withPage(index, async (page) => {
		const url = `${await page.link()}#localProfilePath=${path.resolve("load.js")}`;
		await timed("speedscope", async () => {
			await page.open(url);
			while (!await page.evaluate(() => document.title.includes("pb.gz")))
				await page.settle();
		});
	}, (url) => /^(file|data|blob):/.test(url));
}

/** Prints each step's seconds as JSON. Every round has a new browser, which has compiled nothing. */
async function time(rounds, viewers) {
	const seconds = {}, speedscope = path.join(viewers, "speedscope/dist/release/index.html");
	const timed = async (name, step) => {
		let start = performance.now();
		await step(() => { start = performance.now(); });
		(seconds[name] ??= []).push((performance.now() - start) / 1000);
	};

	for (let round = 0; round < rounds; round++)
		await withPage("flamegraph.html", (page) => timePage(page, timed));
	if (existsSync(speedscope))
		await timeSpeedscope(speedscope, timed);
	console.log(JSON.stringify(seconds));
}

if (process.argv[2] === "write")
	write();
else
	time(Number(process.argv[3]), process.argv[4] ?? "");
