// SPDX-License-Identifier: GPL-2.0
// Uses our page as a person would, in Chromium or, with JIT_TEST_BROWSER=firefox, in Firefox.
"use strict";

const { writeFileSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const { withChromium } = require("./chromium.js");
const { withFirefox } = require("./firefox.js");

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {object} Driver
 * @property {(action: Function, ...args: unknown[]) => Promise<any>} evaluate runs it in the page
 * @property {(to: Point) => Promise<unknown>} move
 * @property {(from: Point, to: Point, clickCount?: number, beforeRelease?: () => void) => Promise<unknown>} drag
 * @property {(key: string) => Promise<unknown>} press
 * @property {(text: string) => Promise<unknown>} type
 * @property {(url: string) => Promise<unknown>} open
 * @property {() => Promise<unknown>} reload
 * @property {() => Promise<unknown>} back
 * @property {(width: number, height: number) => Promise<unknown>} resize
 * @property {(scheme: "light" | "dark") => Promise<unknown>} [shade]
 * @property {() => Promise<string>} screenshot a PNG, in base64
 */

const ROW = 18;

/** @param {Driver} driver */
function controls(driver) {
	const { evaluate } = driver;
	const settle = () => evaluate(() => new Promise((done) =>
		requestAnimationFrame(() => requestAnimationFrame(() => done(true)))));
	const settled = (action) => async (...args) => {
		await action(...args);
		await settle();
	};
	const link = () => evaluate(() => location.href);
	/** A step through the history ends some time after it is asked for. */
	const leaving = (action) => settled(async (...args) => {
		const before = await link();
		await action(...args);
		while (await link() === before)
			await settle();
	});
	/** The middle of the first element that fits a selector and, if given, has `text` in it. */
	const find = (selector, text = "") => evaluate((which, part) => {
		const found = [...document.querySelectorAll(which)].find((it) => it.textContent.includes(part));
		if (!found)
			throw new Error(`no ${which} has "${part}"`);
		found.scrollIntoView({ block: "center" });
		const [{ left, top, width, height }] = found.getClientRects();
		return { x: left + width / 2, y: top + height / 2 };
	}, selector, text);
	const page = {
		evaluate, settle, link, find,
		hover: settled(driver.move),
		click: settled((point, count) => driver.drag(point, point, count)),
		clickOn: async (selector, text) => page.click(await find(selector, text)),
		follow: leaving((selector, text) => page.clickOn(selector, text)),
		drag: settled(driver.drag),
		press: settled(driver.press),
		type: settled(driver.type),
		reload: settled(driver.reload),
		back: leaving(driver.back),
		resize: settled(driver.resize),
		shade: settled(driver.shade),
		/** Loads a link afresh, as one that was pasted into another window. */
		open: settled(async (url) => {
			await driver.open("about:blank");
			await driver.open(url);
		}),
		/** Picks the choice of a menu whose label starts with `label`. */
		choose: settled((id, label) => evaluate((which, start) => {
			const menu = document.getElementById(which);
			menu.value = [...menu.options].find((option) => option.text.startsWith(start)).value;
			menu.dispatchEvent(new Event("change"));
		}, id, label)),
		text: (id) => evaluate((name) => document.getElementById(name).textContent, id),
		value: (id) => evaluate((name) => document.getElementById(name).value, id),
		isShown: (id) => evaluate((name) => document.getElementById(name).getClientRects().length > 0, id),
		/** The cells of a table's rows: for a share its number of samples, and otherwise its text. */
		rows: (selector) => evaluate((which) => [...document.querySelectorAll(`${which} tbody tr`)].map((row) =>
			[...row.cells].map((cell) => cell.title ? parseInt(cell.title.replaceAll(",", "")) : cell.textContent)),
		selector),
		/** The point that is a share of the way along a row of frames. Row 0 is the root's. */
		at: (row, share, hangs = false) => evaluate((offset, along, fromTop) => {
			const { left, top, bottom, width } = document.getElementById("graph").getBoundingClientRect();
			return { x: left + width * along, y: fromTop ? top + offset + 2 : bottom - offset - 16 };
		}, row * ROW, share, hangs),
		/** The name of the frame there, or null. */
		async nameAt(...place) {
			await page.hover(await page.at(...place));
			return await page.isShown("tip") ? page.text("tip-name") : null;
		},
		colourAt: async (...place) => evaluate(({ x, y }) => {
			const graph = document.getElementById("graph"), { left, top } = graph.getBoundingClientRect();
			const copy = new OffscreenCanvas(1, 1).getContext("2d");
			copy.drawImage(graph, Math.round(left - x), Math.round(top - y));
			return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)];
		}, await page.at(...place)),
		async search(query) {
			await page.press("/");
			await page.type(query);
			return page.text("matched");
		},
		screenshot: async (file) => writeFileSync(file, await driver.screenshot(), "base64"),
	};
	return page;
}

/**
 * Runs `await action(page)` on a file, which may load nothing but what `isAllowed` takes.
 * @param {string} file
 * @param {(page: ReturnType<typeof controls>) => Promise<void>} action
 * @param {(url: string) => boolean} [isAllowed]
 */
function withPage(file, action, isAllowed = () => false) {
	const url = pathToFileURL(file).href;

	return (process.env.JIT_TEST_BROWSER === "firefox" ? withFirefox : withChromium)(async (driver) => {
		const page = controls(driver);

		await page.resize(1200, 760);
		await page.open(url);
		await action(page);
	}, (asked) => asked === url || isAllowed(asked));
}

module.exports = { withPage };
