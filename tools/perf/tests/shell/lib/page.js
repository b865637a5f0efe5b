// SPDX-License-Identifier: GPL-2.0
// What a browser must show of flamegraph.html, for the recordings of profiles.js.
// Usage: node page.js CHECK
"use strict";

const assert = require("node:assert/strict");
const { withPage } = require("./browser.js");
const { HOSTILE } = require("./profiles.js");

const HUES = { orange: 22, yellow: 53, aqua: 180, blue: 208, purple: 295 };

async function hueAt(page, ...place) {
	const [red, green, blue] = await page.colourAt(...place);
	const angle = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180 / Math.PI;

	return Object.keys(HUES).find((name) => Math.abs(HUES[name] - (angle + 360) % 360) < 12);
}

/** How far apart two colours are for somebody to whom red and green are one. */
function blindDistance([red, green, blue], [red2, green2, blue2]) {
	return Math.hypot((red + 2 * green - red2 - 2 * green2) / 3, blue - blue2);
}

/** Whether all of the elements are inside the window. */
const fits = (page, selector) => page.evaluate((which) => [...document.querySelectorAll(which)].every((it) => {
	const { left, top, right, bottom } = it.getBoundingClientRect();
	return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
}), selector);

/** The table of functions as "name self total", in samples. */
const functions = async (page) => (await page.rows("#functions"))
	.map(([self, , total, , name]) => `${name.replace(/ app.js.*/, "")} ${self} ${total}`);

const checks = {
	async kinds(page) {
		assert.match(await page.text("summary"), /^100 samples of cpu-clock/);
		assert.equal(await page.text("legend"), "JIT 10.0%inlined 50.0%interpreter 20.0%native 12.0%kernel 8.0%");
		for (const [row, share, name, hue] of [
			[3, 0.19, "Interpreter", "yellow"], [3, 0.9, "work", "blue"], [4, 0.27, "[kernel]", "orange"],
			[5, 0.5, "leaf", "aqua"], [6, 0.39, "[libgone.so]", "orange"],
		])
			assert.deepEqual([await page.nameAt(row, share), await hueAt(page, row, share)], [name, hue]);
		for (const other of [[3, 0.9], [4, 0.27]])
			assert.ok(blindDistance(await page.colourAt(6, 0.39), await page.colourAt(...other)) > 50);
		assert.equal(await page.nameAt(4, 0.1), null);

		// The second click of two lands on another frame, and must not count.
		const other = await page.at(4, 0.85);
		await page.click(await page.at(4, 0.5));
		await page.click({ ...other, y: other.y + 18 }, 2);
		assert.match(await page.text("summary"), /zoomed to 52\.0%/);
		assert.equal(await page.nameAt(4, 0.01), "mid");
		assert.equal(await page.nameAt(3, 0.01), "work");
		assert.match(await page.text("tip-counts"), /^80 samples, 80\.0% of all, .*; 10 samples in itself/);
		assert.equal(await page.search("other"), "No match in the zoom");
		await page.press("Escape");
		assert.equal(await page.search("gone"), "1 frame: 12 samples (23.1% of the zoom)");
		await page.press("Escape");
		await page.press("Escape");
		assert.equal(await page.nameAt(3, 0.01), "Interpreter");

		await page.evaluate(() => document.getElementById("flip").focus());
		await page.nameAt(3, 0.01);
		await page.press("ArrowRight");
		await page.press("ArrowUp");
		assert.equal(await page.text("tip-name"), "mid");
		assert.equal(await page.evaluate(() =>
			getComputedStyle(document.getElementById("view")).outlineStyle), "solid");
		await page.press("Enter");
		assert.match(await page.text("summary"), /zoomed to 52\.0%/);
		await page.press("Escape");

		assert.equal(await page.search("LEAF"), "1 frame: 52 samples (52.0%)");
		assert.equal(await hueAt(page, 5, 0.5), "purple");
		assert.equal(await page.search("x"), "No match");
		await page.press("Escape");
		assert.equal(await hueAt(page, 5, 0.5), "aqua");
		// A sample counts once, however many of its frames match, and a thread hides no function.
		assert.equal(await page.search("/^(demo|mid|leaf|other)$/"), "2 frames: 62 samples (62.0%)");
		await page.press("Enter");
		await page.press("Enter");
		assert.match(await page.text("matched"), /^2 of 2 frames/);
		assert.equal(await page.nameAt(4, 0.01), "other");
		await page.press("Escape");
		assert.equal(await page.search("demo"), "1 frame: 100 samples (100.0%)");
		await page.press("Escape");
		assert.equal(await page.search("/(/"), "Not a valid regex");

		await page.resize(400, 600);
		assert.ok(await fits(page, "#legend span, #activities span, #tabs a, button"));
		assert.equal(await page.nameAt(2, 0.99), "main");
		assert.ok(await fits(page, "#tip"));
		await page.resize(420, 600);
		assert.ok(!await page.isShown("tip"));
	},
	async labels(page) {
		const fit = (name, letters) => page.evaluate((text, room) =>
			fitLabel(shortForms(text), room * 7, (label) => label.length * 7), name, letters);

		for (const [name, letters, label] of [
			["long_mod.lto_priv.0", 12, "long_mod"], ["GET /api/users", 9, "GET /api…"],
			["mix /src/pricing.ts:10:3", 18, "mix pricing.ts:10"], ["mix /src/pricing.ts:10:3", 9, "mix"],
			["(anonymous) /src/a.js:7:1", 9, "a.js:7"], ["com.shop.Cart.total(int)", 12, "Cart.total"],
			["v8::Map<a::b>::Find<c::d>", 12, "Map::Find"], ["[libc.so.6]", 7, "[libc.…"],
			["ab👩‍👩‍👧cd and more", 8, "ab…"], ["version 1.2.3", 6, "versi…"],
		])
			assert.equal(await fit(name, letters), label);
	},
	async hostile(page) {
		const wanted = [...HOSTILE.slice(0, -1), "two\\x0a\\x0alines\\x09and \\x1b[31m"].sort(), names = [];
		const expectNoMarkup = async () =>
			assert.equal(await page.evaluate(() => document.querySelectorAll("img, b, script").length), 2);

		for (let i = 0; i < HOSTILE.length; i++)
			names.push(await page.nameAt(3, (i + 0.5) / HOSTILE.length));
		assert.deepEqual(names, wanted);
		assert.equal(await page.nameAt(1, 0.5), "<b> 1/2 x:\\x0ay");
		assert.equal(await page.text("title"), "</title><img src=x>");
		await expectNoMarkup();
		assert.equal(await page.search("alert("), "3 frames: 6 samples (60.0%)");
		await page.press("Escape");
		await page.follow("#tabs a", "Functions");
		assert.deepEqual((await page.rows("#functions")).map((row) => row[4]), [...wanted, "main"]);
		await page.follow("#functions a", "onerror");
		assert.equal(await page.text("chosen"), HOSTILE[1]);
		await expectNoMarkup();
		await page.follow("#sheet a", "graph");
		assert.equal(await page.text("matched"), "1 frame: 2 samples (20.0%)");

		const [file] = (await page.link()).split("#");
		for (const tab of ["graph", "callers", "functions", "source", "constructor"]) {
			await page.open(`${file}#tab=${tab}&zoom=x.-1.99&fn=1e9&event=7&from=-3&to=NaN&sort=__proto__` +
				"&match=9&by=%&search=<img src=x>");
			assert.match(await page.text("summary"), /^10 samples/);
			await expectNoMarkup();
		}
		await page.open(`${file}#thread=nobody`);
		assert.match(await page.text("lead"), /^No samples pass/);
		await page.press("ArrowUp");
	},
	async many(page) {
		assert.match(await page.text("summary"), /^100,000 samples of cpu-clock/);
		for (const [row, share, name] of [[2, 0.35, "a3"], [3, 0.15, "b1"], [4, 0.45, "c4"]]) {
			assert.equal(await page.nameAt(row, share), name);
			await page.click(await page.at(row, share));
		}
		assert.equal(await page.nameAt(6, 0.155), "e5");
		assert.match(await page.text("tip-counts"), /^1 sample,/);
		await page.press("Escape");
		assert.equal(await page.search("e7"), "10,000 frames: 10,000 samples (10.0%)");
	},
	async deep(page) {
		const fromRoot = () => page.evaluate(() => {
			const { scrollHeight, clientHeight, scrollTop } = document.getElementById("view");
			return scrollHeight - clientHeight - scrollTop;
		});

		await page.search("last");
		await page.press("Enter");
		assert.equal(await page.nameAt(2, 0.5), "again");
		await page.evaluate(() => document.getElementById("view").scrollTo(0, 0));
		await page.settle();
		assert.equal(await page.nameAt(0, 0.5, true), "last");
		await page.evaluate(() => document.getElementById("view").scrollTo(0, 20000));
		await page.settle();
		assert.ok(!await page.isShown("tip"));
		const before = await fromRoot();
		for (const height of [500, 900]) {
			await page.resize(900, height);
			assert.equal(await fromRoot(), before);
		}
	},
	async shop(page) {
		assert.match(await page.text("lead"), /^Most self time:Builtin:Call 30\.0%.*tax app.js:10:1 23\.0%/);
		assert.equal(await page.text("activities"), "own code 45.0%rest of the runtime 30.0%kernel 25.0%");
		assert.doesNotMatch(await page.text("legend"), /inlined/);
		await page.follow("#tabs a", "Functions");
		assert.deepEqual((await functions(page)).slice(0, 5),
			["Builtin:Call 60 60", "[kernel] 50 50", "tax 46 46", "walk 30 50", "parse 14 64"]);
		await page.follow("th a", "Total");
		assert.equal((await functions(page))[0], "main 0 100");
		await page.follow("th a", "Total");
		assert.equal((await functions(page))[0], "l 0 3");
		assert.equal(await page.search("tax"), "1 function");

		await page.follow("#functions a", "tax");
		assert.deepEqual(await page.rows("#ways"),
			[[46, 46, "in all: 46.0 ms"], [10, 10, "interpreted"], [36, 36, "optimized tier"]]);
		const lines = await page.rows(".lines");
		assert.deepEqual(lines.map(([self, , line]) => `${line}:${self}`).join(" "),
			"7:0 8:0 9:0 10:0 11:12 12:0 13:24 14:0 15:0 16:0 17:0");
		assert.equal(lines[6][3], `\ttext of 13 ${HOSTILE[0]}\x1b[31m`);
		assert.equal((await page.rows("#callers")).length, 12);
		await page.follow("#sheet a", "callers");
		assert.equal(await page.nameAt(1, 0.5, true), "tax app.js:10:1");
		assert.equal(await page.nameAt(2, 0.25, true), "a app.js:40:1");
		assert.equal(await page.nameAt(2, 0.99, true), "l app.js:51:1");
		await page.follow("#lead a", "all functions");
		assert.equal(await page.nameAt(1, 0.7, true), "tax app.js:10:1");
		assert.match(await page.text("tip-counts"), /^46 samples.*\ninterpreted 21\.7%, optimized tier 78\.3%$/);

		await page.follow("#tabs a", "Functions");
		await page.follow("th a", "Self");
		await page.clickOn("#own");
		assert.deepEqual((await functions(page)).slice(0, 4),
			["parse 64 64", "walk 50 50", "tax 46 46", "[runtime] 40 40"]);
		await page.choose("thread", "worker");
		assert.deepEqual(await functions(page), ["parse 50 50", "tax 10 10"]);
		assert.equal(await page.text("activities"), "own code 16.7%kernel 83.3%");
		await page.choose("process", "demo (4190002)");
		assert.deepEqual(await functions(page), ["[runtime] 40 40"]);
		await page.choose("process", "All");
		const { y } = await page.find("#strip"), at = (ms) => ({ x: 12 + 1176 * (ms + 0.5) / 200, y });
		await page.drag(at(104), at(90));
		assert.deepEqual([await page.value("from"), await page.value("to")], ["0.09", "0.105"]);
		assert.deepEqual(await functions(page), ["walk 10 10", "tax 5 5", "main 0 10"]);
		await page.click(at(10));
		assert.match(await page.text("summary"), /^200 samples/);
	},
	async history(page) {
		const view = async () => [await page.text("summary"), await page.value("search"), await page.text("matched"),
			await page.value("thread"), await page.isShown("sheet")];
		const seen = [];

		for (const step of [
			async () => page.click(await page.at(2, 0.5)),
			async () => {
				await page.search("t");
				await page.type("ax");
			},
			() => page.press("Enter"),
			() => page.choose("thread", "worker"),
			() => page.follow("#tabs a", "Functions"),
		]) {
			seen.push(await view());
			await step();
		}
		assert.equal(new Set(seen.map(String)).size, seen.length);
		assert.match(seen[3][2], /^1 of 12 frames: 36 samples \(36\.0% of the zoom\)/);
		const last = await view(), link = await page.link();
		await page.reload();
		assert.deepEqual(await view(), last);
		for (const wanted of seen.reverse()) {
			await page.back();
			assert.deepEqual(await view(), wanted);
		}
		await page.open(link);
		assert.deepEqual(await view(), last);
	},
	/** The page was made with --frames=user. */
	async unsampled(page) {
		await page.follow("#tabs a", "Functions");
		assert.ok(await page.evaluate(() => document.querySelector("#own:checked:disabled") !== null));
		assert.deepEqual((await functions(page)).slice(0, 5),
			["parse 64 64", "[kernel, not sampled] 50 50", "walk 50 50", "tax 46 46", "[runtime] 40 40"]);
		assert.match(await page.text("activities"), /kernel 40\.0%/);
		await page.open(`${await page.link()}&to=0.1`);
		assert.match(await page.text("summary"), /^100 samples/);
	},
	/** Its base ran for 100 ms, and it for 300: steady() has the same share, and gone() none. */
	async comparison(page) {
		const changes = async () => (await page.rows("#functions")).map((row) => `${row[4]} ${row[1]}`);

		assert.match(await page.text("lead"), /^Changed most in share .*:grown a.js:15 \+30\.0%shrunk −20\.0%gone −10\.0%$/);
		const [grown, shrunk, steady] =
			[await page.colourAt(3, 0.45), await page.colourAt(3, 0.65), await page.colourAt(3, 0.95)];
		assert.ok(grown[0] > grown[2] + 80 && shrunk[2] > shrunk[0] + 80 && Math.abs(steady[0] - steady[2]) < 4);
		await page.nameAt(3, 0.45);
		assert.match(await page.text("tip-counts"), /\+30\.0%, from 20\.0% in the base$/);
		await page.follow("#tabs a", "Functions");
		assert.deepEqual((await changes()).slice(0, 3), ["grown /a.js:15:1 +30.0%", "shrunk −20.0%", "gone −10.0%"]);
		await page.choose("by", "Compare amounts");
		assert.deepEqual((await changes()).slice(0, 4),
			["grown /a.js:15:1 +130 ms", "steady +60.0 ms", "shrunk +20.0 ms", "gone −10.0 ms"]);
	},
};

withPage("flamegraph.html", async (page) => {
	for (const name of process.argv.slice(2))
		await checks[name](page);
});
