// SPDX-License-Identifier: GPL-2.0
// Drives a headless Chromium through the DevTools protocol, over a pipe.
"use strict";

const { spawn } = require("node:child_process");
const { mkdtempSync } = require("node:fs");
const { once } = require("node:events");
const path = require("node:path");

const FLAGS = [
	"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
	"--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe",
	...process.getuid() === 0 ? ["--no-sandbox"] : [],
];

function connect(child, onEvent) {
	const waiting = new Map();
	let pending = "", lastId = 0;

	child.stdio[4].setEncoding("utf8").on("data", (text) => {
		const messages = (pending + text).split("\0");
		pending = messages.pop();
		for (const message of messages.map((json) => JSON.parse(json)))
			(waiting.get(message.id) ?? onEvent)(message);
	});
	return (method, params = {}, sessionId = undefined) => new Promise((resolve, reject) => {
		waiting.set(++lastId, ({ result, error }) =>
			error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result));
		child.stdio[3].write(`${JSON.stringify({ id: lastId, method, params, sessionId })}\0`);
	});
}

/** @returns {import("./browser.js").Driver} */
function driverFor(send, nextLoad) {
	const mouse = (type, { x, y }, more) => send("Input.dispatchMouseEvent", { type, x, y, ...more });
	const load = (method, params) => Promise.all([nextLoad(), send(method, params)]);

	return {
		async evaluate(action, ...args) {
			const { result, exceptionDetails } = await send("Runtime.evaluate", {
				expression: `(${action})(...${JSON.stringify(args)})`,
				returnByValue: true,
				awaitPromise: true,
			});
			if (exceptionDetails)
				throw new Error(exceptionDetails.exception.description);
			return result.value;
		},
		move: (to) => mouse("mouseMoved", to),
		async drag(from, to, clickCount = 1, beforeRelease = () => {}) {
			await mouse("mousePressed", from, { button: "left", clickCount });
			if (to !== from)
				await mouse("mouseMoved", to, { button: "left", buttons: 1 });
			beforeRelease();
			await mouse("mouseReleased", to, { button: "left", clickCount });
		},
		press: (key) => send("Input.dispatchKeyEvent", { type: "keyDown", key }),
		type: (text) => send("Input.insertText", { text }),
		open: (url) => load("Page.navigate", { url }),
		reload: () => load("Page.reload"),
		async back() {
			const { currentIndex, entries } = await send("Page.getNavigationHistory");
			await send("Page.navigateToHistoryEntry", { entryId: entries[currentIndex - 1].id });
		},
		async resize(width, height) {
			await send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
			// The page hears of it later than we do.
			for (let size; size !== `${width} ${height}`;)
				size = (await send("Runtime.evaluate", { expression: "`${innerWidth} ${innerHeight}`" })).result.value;
		},
		shade: (value) => send("Emulation.setEmulatedMedia",
			{ features: [{ name: "prefers-color-scheme", value }] }),
		screenshot: async () => (await send("Page.captureScreenshot")).data,
	};
}

/**
 * Runs `await action(driver)`. A script error or a dialog fails it, and so does a request that
 * `isAllowed` does not take.
 */
async function withChromium(action, isAllowed) {
	const profile = mkdtempSync(path.join(process.env.HOME, "chromium."));
	const child = spawn(process.env.CHROMIUM ?? "chromium", [...FLAGS, `--user-data-dir=${profile}`],
		{ stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
	const exited = once(child, "exit");
	let loaded = () => {}, failed;
	const failure = new Promise((_, reject) => { failed = reject; });
	const call = connect(child, ({ method, params }) => {
		if (method === "Page.loadEventFired")
			loaded();
		if (["Runtime.exceptionThrown", "Page.javascriptDialogOpening"].includes(method) ||
		    (method === "Log.entryAdded" && params.entry.level === "error") ||
		    (method === "Network.requestWillBeSent" && !isAllowed(params.request.url)))
			failed(new Error(`${method}: ${JSON.stringify(params).slice(0, 600)}`));
	});
	const visit = async () => {
		const { targetId } = await call("Target.createTarget", { url: "about:blank" });
		const { sessionId } = await call("Target.attachToTarget", { targetId, flatten: true });
		const send = (method, params) => call(method, params, sessionId);
		const driver = driverFor(send, () => new Promise((resolve) => { loaded = resolve; }));

		// The blank page must have loaded before loads are reported.
		await driver.evaluate(() => new Promise((done) =>
			requestAnimationFrame(() => requestAnimationFrame(done))));
		for (const domain of ["Page", "Runtime", "Network", "Log"])
			await send(`${domain}.enable`);
		await action(driver);
	};

	exited.then(([status]) => failed(new Error(`chromium ended with status ${status}`)), failed);
	try {
		await Promise.race([visit(), failure]);
	} finally {
		call("Browser.close");
		await exited;
	}
}

module.exports = { withChromium };
