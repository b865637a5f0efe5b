// SPDX-License-Identifier: GPL-2.0
// Checks a view of a real recording of workloads/jit/views against folded stacks and perf report.
// Usage: node real-views.js CHECK..., in a folder with perf.data and slower.data
"use strict";

const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { readFileSync, writeFileSync } = require("node:fs");
const path = require("node:path");
const { withPage } = require("./browser.js");

/** @type {(...words: string[]) => string} */
const run = (program, ...words) => execFileSync(program, words,
	{ encoding: "utf8", maxBuffer: 1 << 28, stdio: ["ignore", "pipe", "inherit"] });
const jit = (...words) => run(process.env.PERF_JIT, ...words, "-q");
const report = (...words) => JSON.parse(jit("report", "--json", "--top=0", ...words));
const sum = (numbers) => numbers.reduce((all, one) => all + one, 0);

/** The program's own functions. Native namesakes may be spelled out in one view and not in another. */
const OURS = /^Shop\.\w+\(|^\w+ \S*shop\.js:/;
const isTax = (name) => /^(Shop\.)?tax\b/.test(name);

function folded(...options) {
	const stacks = jit("flamegraph", "--folded", ...options).trimEnd().split("\n").map((line) => {
		const [, frames, count] = /^(.*) (\d+)$/.exec(line);
		return { frames: frames.split(";"), count: Number(count) };
	});
	const count = (has) => sum(stacks.filter(({ frames }) => has(frames)).map((stack) => stack.count));
	const names = [...new Set(stacks.flatMap(({ frames }) => frames))].filter((name) => OURS.test(name));

	return {
		count, names, samples: count(() => true), tax: names.find(isTax),
		/** Our functions as "name self total", in the alphabet's order. */
		ours: names.map((name) =>
			`${name} ${count((frames) => frames.at(-1) === name)} ${count((frames) => frames.includes(name))}`).sort(),
	};
}

/** @param {[string, number, number][]} rows each a name, and its self and total samples */
const ours = (rows) => rows.filter(([name]) => OURS.test(name)).map((row) => row.join(" ")).sort();
const samplesShown = async (page) => parseInt((await page.text("summary")).replace(/,(?=\d)/g, ""));

/** With the page on its table: its figures must be those of the command line with these options. */
async function expectTable(page, ...options) {
	const wanted = folded(...options), json = report(...options), period = json.total / json.samples;
	const top = json.by_self.slice(0, 5);

	assert.equal(await samplesShown(page), wanted.samples);
	assert.deepEqual((await page.rows("#functions")).slice(0, top.length).map(([self, , total]) => [self, total]),
		top.map(({ self, total }) => [Math.round(self / period), Math.round(total / period)]));
	assert.deepEqual((await page.text("activities")).match(/[\d.]+(?=%)/g).map(Number),
		Object.values(json.activities).filter(({ total }) => total).map(({ total }) =>
			Number((100 * total / json.total).toFixed(total * 100 < json.total ? 2 : 1))));
	await page.search("shop");
	assert.deepEqual(ours((await page.rows("#functions")).map(([self, , total, , name]) => [name, self, total])),
		wanted.ours);
	await page.press("Escape");
	await page.evaluate(() => document.activeElement.blur());
}

async function checkFunction(page) {
	const all = folded(), { function: wanted, total, samples } = report("--function", all.tax);
	const inSamples = (weight) => Math.round(weight * samples / total);

	await page.follow("#functions a", all.tax);
	const lines = (await page.rows(".lines")).filter((row) => row[1] > 0);
	assert.deepEqual(lines.map((row) => row.slice(0, 3)), wanted.lines.filter(({ line }) => line)
		.map((it) => [inSamples(it.self), inSamples(it.total), String(it.line)]));
	// Which of a loop's lines an instruction is given to is up to the compiler.
	assert.match(lines.sort((a, b) => b[0] - a[0])[0][3], /\/\/ hot <\/script><img src=x|for \(/);
	assert.match(await page.text("sheet"), /hot <\/script><img src=x/);
	assert.equal(await page.evaluate(() => document.querySelectorAll("img").length), 0);
	const ways = (await page.rows("#ways")).slice(1);
	assert.deepEqual(ways, wanted.ways.map((it) => [inSamples(it.self), inSamples(it.total), it.name]));
	assert.equal(sum(ways.map(([self]) => self)), all.count((frames) => frames.at(-1) === all.tax));

	const callers = (await page.rows("#callers")).filter(([, name]) => OURS.test(name));
	assert.ok(callers.length >= 3);
	for (const [count, caller] of callers)
		assert.equal(count, all.count((frames) => frames.some((name, i) => name === all.tax && frames[i - 1] === caller)));
	await page.follow("#sheet a", "callers");
	assert.equal(await page.nameAt(1, 0.5, true), all.tax);
	const caller = await page.nameAt(2, 0.5, true);
	assert.equal(parseInt((await page.text("tip-counts")).replace(",", "")),
		all.count((frames) => frames[frames.indexOf(all.tax) - 1] === caller));
	await page.back();
	await page.follow("#sheet a", "graph");
	assert.ok((await page.text("matched")).includes(
		`frames: ${all.count((frames) => frames.includes(all.tax)).toLocaleString("en")} samples`));
	await page.back();
	await page.back();
}

async function checkFilters(page) {
	const { y } = await page.find("#strip"), chosen = (id) => page.value(id);

	// On a busy machine, only the end is sure to have samples.
	await page.drag({ x: 600, y }, { x: 1195, y });
	const span = `--time=${await chosen("from")},${await chosen("to")}`;
	assert.ok(await samplesShown(page) < folded().samples);
	await expectTable(page, span);
	await page.clickOn("#own");
	await expectTable(page, span, "--frames=user");
	await page.click({ x: 600, y });
	await page.choose("thread", process.env.BUSY_THREAD);
	const thread = `--tid=${await chosen("thread")}`;
	await page.reload();
	await expectTable(page, thread, "--frames=user");
	await page.choose("process", process.env.PROGRAM);
	await expectTable(page, `--pid=${await chosen("process")}`, "--frames=user");
	await page.choose("process", "All");
	await page.choose("event", "page-faults");
	assert.equal(await samplesShown(page), folded("-e", "page-faults").samples);
	await page.back();
	assert.equal(await samplesShown(page), folded().samples);
}

/** Exports to a file, and gives what speedscope saves after it has read that. */
async function readBySpeedscope(file) {
	let saved;

	jit("export", "-o", file);
	writeFileSync("load.js", `speedscope.loadFileFromBase64("${file}", "${readFileSync(file, "base64")}")`);
	await withPage(path.join(process.env.JIT_TEST_VIEWERS, "speedscope/dist/release/index.html"), async (page) => {
		await page.open(`${await page.link()}#localProfilePath=${path.resolve("load.js")}`);
		while (!await page.evaluate(() => document.title.includes("pb.gz")))
			await page.settle();
		saved = JSON.parse(await page.evaluate(() => new Promise((done) => {
			URL.createObjectURL = (blob) => done(blob.text()) ?? "#";
			HTMLAnchorElement.prototype.click = () => {};
			[...document.querySelectorAll("div")].filter((it) => /^\W*Export$/.test(it.textContent)).pop().click();
		})));
	}, (url) => /^(file|data|blob):/.test(url));
	return { ...saved.profiles[0], frames: saved.shared.frames };
}

// The result of `attempt`, once that no longer throws. It gets two minutes.
async function once(attempt) {
	for (const deadline = Date.now() + 120000; ; await new Promise((wake) => setTimeout(wake, 500))) {
		try {
			return attempt();
		} catch (error) {
			if (Date.now() > deadline)
				throw error;
		}
	}
}

const checks = {
	/** perf gives an inlined call's self time to the code that holds it, so only totals compare. */
	perf() {
		const listed = run(process.env.PERF, "report", "--stdio", "--children", "-g", "none", "--sort", "sym",
			"--no-inline").split(/^# Samples: /m).find((part) => /^.*cpu-clock/.test(part));
		const [, percent] = /^ *([\d.]+)% .*[:.]tax\b/m.exec(listed);
		const { function: tax } = report("--function=tax");

		assert.ok(tax.total_percent > 25);
		assert.ok(Math.abs(tax.total_percent - percent) < 0.011, `${tax.total_percent} and ${percent}`);
	},
	user() {
		const thread = `--thread=${process.env.BUSY_THREAD}`;
		const all = folded(thread), user = folded(thread, "--frames=user");
		/** The standard library, or what the time of a stack without the user's frames went on. */
		const NOT_RUNTIME = /^(java|jdk|sun)\.|^Java_|^\[[a-z ]+]$| node:(?!internal)|^RegExp:/;
		const RUNTIME = new RegExp("call_stub|^Interpreter|Thread\\.run\\(|JavaCalls|JavaMain|start_thread|" +
			"libjvm|^Builtins?[:_]|^v8::|^node::|node:internal|^\\[node]|__libc_start");

		assert.deepEqual([user.samples, folded("--frames=user").samples], [all.samples, folded().samples]);
		assert.ok(all.count((frames) => frames.some((name) => RUNTIME.test(name))) > 0.7 * all.samples);
		assert.equal(user.count((frames) => frames.slice(1).some((name) => RUNTIME.test(name))), 0);
		assert.ok(user.count((frames) => frames.slice(1).every((name) =>
			OURS.test(name) || /shop\.js/.test(name) || NOT_RUNTIME.test(name))) > 0.7 * all.samples);
		assert.equal(user.count((frames) => frames.includes(all.tax)), all.count((frames) => frames.includes(all.tax)));
	},
	async page() {
		jit("flamegraph", "--source");
		await withPage("flamegraph.html", async (page) => {
			await page.follow("#tabs a", "Functions");
			await expectTable(page);
			await checkFunction(page);
			await checkFilters(page);
		});
	},
	async comparison() {
		const options = ["-i", "slower.data", "--base", "perf.data"], { by_change: [most] } = report(...options);
		const [before, after] = [folded(), folded("-i", "slower.data")];
		const selfOfTax = (side) => side.count((frames) => frames.at(-1) === side.tax);

		assert.equal(most.name, after.tax);
		jit("flamegraph", ...options);
		await withPage("flamegraph.html", async (page) => {
			await page.follow("#tabs a", "Functions");
			await page.search("tax");
			const rows = (await page.rows("#functions")).filter((row) => isTax(row[4]));
			const points = 100 * (selfOfTax(after) / after.samples - selfOfTax(before) / before.samples);
			assert.equal(rows.length, 1);
			assert.ok(Math.abs(parseFloat(rows[0][1].replace("−", "-")) - points) < 0.051);
			await page.press("Escape");
			await page.choose("by", "Compare amounts");
			const [[, change, , , name]] = await page.rows("#functions");
			assert.equal(name, most.name);
			assert.ok(Math.abs(parseFloat(change) * (change.endsWith("ms") ? 1e6 : 1e9) /
				(most.self_change.after - most.self_change.before) - 1) < 0.01);
		});
	},
	pprof() {
		const pprof = (...words) => run("go", "tool", "pprof", "-sample_index=samples", "-nodefraction=0", ...words);
		const rows = (text) => [...text.matchAll(/^ *(-?\d+) +\S+% +\S+% +(-?\d+) +\S+% +(.*?)( \((partial-)?inline\))?$/gm)]
			.map(([, self, total, name]) => [name, Number(self), Number(total)]);
		const all = folded(), slower = folded("-i", "slower.data"), { function: tax, total } = report("--function=tax");

		jit("export", "-o", "cpu.pb.gz");
		jit("export", "-o", "slower.pb.gz", "-i", "slower.data");
		const top = pprof("-top", "cpu.pb.gz");
		assert.match(top, new RegExp(`Total samples = ${all.samples}\\b`));
		assert.match(top, /^Time: /m);
		assert.deepEqual(ours(rows(top)), all.ours);
		// A location has a line for each frame, and its number only on the first.
		const raw = pprof("-raw", "cpu.pb.gz");
		assert.equal(/M=1 (Shop\.)?tax\b.*\n {13}\S/.test(raw), tax.ways.some(({ name }) => name === "inlined"));
		assert.match(raw, new RegExp(`^Period: ${total / all.samples}$`, "m"));

		const hottest = tax.lines.filter(({ line }) => line).sort((a, b) => b.self - a.self)[0];
		assert.match(pprof("-list", "^(Shop.)?tax", "-source_path", process.cwd(), "cpu.pb.gz"),
			new RegExp(`^ *${Math.round(hottest.self * all.samples / total)} +\\d+ +${hottest.line}:\\s+(x = |for )`, "m"));
		assert.match(pprof("-top", `-tagfocus=thread=^${process.env.BUSY_THREAD}$`, "cpu.pb.gz"),
			new RegExp(`accounting for ${all.count(([thread]) => thread === process.env.BUSY_THREAD)},`));
		const growth = rows(pprof("-top", "-diff_base", "cpu.pb.gz", "slower.pb.gz")).filter(([name]) => isTax(name));
		assert.equal(sum(growth.map(([, self]) => self)),
			slower.count((frames) => isTax(frames.at(-1))) - all.count((frames) => isTax(frames.at(-1))));
	},
	async speedscope() {
		const all = folded(), { total } = report();
		const plain = await readBySpeedscope("cpu.pb.gz"), flat = await readBySpeedscope("cpu.speedscope.pb.gz");
		const timeIn = (name) => sum(flat.events.filter(({ frame }) => flat.frames[frame].name === name)
			.map(({ type, at }) => type === "C" ? at : -at));

		assert.deepEqual([plain.endValue - plain.startValue, flat.endValue - flat.startValue], [total, total]);
		for (const name of all.names)
			assert.equal(timeIn(name), all.count((frames) => frames.includes(name)) * total / all.samples);
	},
	async firefox_profiler() {
		const tool = path.join(process.env.JIT_TEST_VIEWERS, ".bin/profiler-cli");
		const session = ["--session", "test"];
		const ask = (...words) => JSON.parse(run(process.env.JIT_TEST_NODE, tool, ...words, ...session, "--json"));
		const all = folded(), found = new Map();
		let samples = 0;

		jit("export", "-o", "cpu.json.gz");
		Object.assign(process.env, { PROFILER_CLI_NO_SYMBOLICATE: 1, PROFILER_CLI_SESSION_DIR: process.env.HOME });
		// Its "load" gives the daemon only half a second to start, which a busy machine may miss.
		const daemon = spawn(process.env.JIT_TEST_NODE, [tool, "--daemon", path.resolve("cpu.json.gz"), ...session],
			{ stdio: ["ignore", "ignore", "inherit"] });
		try {
			const threads = (await once(() => ask("profile", "info", "--all"))).processes.flatMap((it) => it.threads);
			assert.ok(threads.some(({ name }) => name === process.env.BUSY_THREAD));
			for (const { threadHandle } of threads) {
				const { functions } = ask("thread", "functions", "--thread", threadHandle, "--limit=0", "--include-idle");
				for (const { name, selfSamples, totalSamples } of functions) {
					const [, self, total] = found.get(name) ?? [name, 0, 0];
					found.set(name, [name, self + selfSamples, total + totalSamples]);
					samples += selfSamples;
				}
			}
		} finally {
			daemon.kill();
		}
		assert.equal(samples, all.samples);
		assert.deepEqual(ours([...found.values()]), all.ours);
	},
};

(async () => {
	for (const name of process.argv.slice(2))
		await checks[name]();
})();
