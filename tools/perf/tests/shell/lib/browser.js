// SPDX-License-Identifier: GPL-2.0
// Drives a headless Chromium through the DevTools protocol, over a pipe.
"use strict";

const { spawn } = require("node:child_process");
const { mkdtempSync, writeFileSync } = require("node:fs");
const { once } = require("node:events");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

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

function controls(send) {
	const evaluate = async (action, ...args) => {
		const { result, exceptionDetails } = await send("Runtime.evaluate", {
			expression: `(${action})(...${JSON.stringify(args)})`,
			returnByValue: true,
			awaitPromise: true,
		});
		if (exceptionDetails)
			throw new Error(exceptionDetails.exception.description);
		return result.value;
	};
	const settle = () => evaluate(() => new Promise((done) =>
		requestAnimationFrame(() => requestAnimationFrame(done))));
	const hover = async ({ x, y }) => {
		await send("Input.dispatchMouseEvent", { type: "mouseMoved", x, y });
		await settle();
	};

	return {
		evaluate, settle, hover,
		text: (id) => evaluate((name) => document.getElementById(name).textContent, id),
		async click({ x, y }) {
			for (const type of ["mousePressed", "mouseReleased"])
				await send("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 });
			await settle();
		},
		async press(key) {
			await send("Input.dispatchKeyEvent", { type: "keyDown", key });
			await settle();
		},
		async type(text) {
			await send("Input.insertText", { text });
			await settle();
		},
		async screenshot(file) {
			writeFileSync(file, (await send("Page.captureScreenshot")).data, "base64");
		},
	};
}

// Runs `await action(page)` on a file. A script error, a dialog or any request fails it.
async function withPage(file, action, { width = 1200, height = 700 } = {}) {
	const profile = mkdtempSync(path.join(process.env.HOME, "chromium."));
	const child = spawn(process.env.CHROMIUM ?? "chromium", [...FLAGS, `--user-data-dir=${profile}`],
		{ stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
	const url = pathToFileURL(file).href, exited = once(child, "exit");
	let loaded, failed;
	const load = new Promise((resolve) => { loaded = resolve; });
	const failure = new Promise((_, reject) => { failed = reject; });
	const call = connect(child, ({ method, params }) => {
		if (method === "Page.loadEventFired")
			loaded();
		if (["Runtime.exceptionThrown", "Page.javascriptDialogOpening", "Log.entryAdded"].includes(method) ||
		    (method === "Network.requestWillBeSent" && params.request.url !== url))
			failed(new Error(`${method}: ${JSON.stringify(params).slice(0, 600)}`));
	});
	const visit = async () => {
		const { targetId } = await call("Target.createTarget", { url: "about:blank" });
		const { sessionId } = await call("Target.attachToTarget", { targetId, flatten: true });
		const send = (method, params) => call(method, params, sessionId);
		const page = controls(send);

		await send("Emulation.setDeviceMetricsOverride",
			{ width, height, deviceScaleFactor: 1, mobile: false });
		await page.settle();
		for (const domain of ["Page", "Runtime", "Network", "Log"])
			await send(`${domain}.enable`);
		await send("Page.navigate", { url });
		await load;
		await page.settle();
		await action(page);
	};

	exited.then(([status]) => failed(new Error(`chromium ended with status ${status}`)), failed);
	try {
		await Promise.race([visit(), failure]);
	} finally {
		call("Browser.close");
		await exited;
	}
}

module.exports = { withPage };
