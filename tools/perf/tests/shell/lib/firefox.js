// SPDX-License-Identifier: GPL-2.0
// Drives a headless Firefox through Marionette, on the loopback port that it chooses.
"use strict";

const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { existsSync, mkdtempSync, readFileSync, writeFileSync } = require("node:fs");
const { createConnection } = require("node:net");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");

const SETTINGS = {
	"marionette.port": 0,
	// It has nothing to ask of any other host.
	"network.dns.disabled": true,
	"network.captive-portal-service.enabled": false,
	"network.connectivity-service.enabled": false,
	"network.proxy.type": 0,
	"network.trr.mode": 5,
};
const KEYS = {
	Enter: "\uE006", Escape: "\uE00C",
	ArrowLeft: "\uE012", ArrowUp: "\uE013", ArrowRight: "\uE014", ArrowDown: "\uE015",
};

/** A message is its length in bytes, a colon and JSON. The first only greets. */
async function connect(port) {
	const socket = createConnection(port, "127.0.0.1"), waiting = new Map();
	let pending = Buffer.alloc(0), lastId = 0;

	socket.on("error", () => {}).on("data", (bytes) => {
		pending = Buffer.concat([pending, bytes]);
		for (let colon; (colon = pending.indexOf(":")) > 0;) {
			const end = colon + 1 + Number(pending.subarray(0, colon));
			if (pending.length < end)
				return;
			const message = JSON.parse(pending.subarray(colon + 1, end));
			pending = pending.subarray(end);
			waiting.get(message[1])?.(message[2], message[3]);
		}
	});
	await once(socket, "data");
	return (command, parameters = {}) => new Promise((resolve, reject) => {
		const json = JSON.stringify([0, ++lastId, command, parameters]);
		waiting.set(lastId, (error, result) =>
			error ? reject(new Error(`${command}: ${error.message}`)) : resolve(result?.value));
		socket.write(`${Buffer.byteLength(json)}:${json}`);
	});
}

/** @returns {import("./browser.js").Driver} */
function driverFor(send) {
	const act = (type, actions) => send("WebDriver:PerformActions", { actions: [{ type, id: type, actions }] });
	const to = ({ x, y }) => ({ type: "pointerMove", x: Math.round(x), y: Math.round(y) });
	const strike = (values) => act("key", values.flatMap((value) =>
		[{ type: "keyDown", value }, { type: "keyUp", value }]));

	return {
		evaluate: (action, ...args) =>
			send("WebDriver:ExecuteScript", { script: `return (${action})(...arguments)`, args }),
		move: (point) => act("pointer", [to(point)]),
		async drag(start, end) {
			await act("pointer", [to(start), { type: "pointerDown", button: 0 }, to(end),
				{ type: "pointerUp", button: 0 }]);
			// Or the next click would count as the second of two.
			await send("WebDriver:ReleaseActions");
		},
		press: (key) => strike([KEYS[key] ?? key]),
		type: (text) => strike([...text]),
		open: (url) => send("WebDriver:Navigate", { url }),
		reload: () => send("WebDriver:Refresh"),
		back: () => send("WebDriver:Back"),
		resize: (width, height) => send("WebDriver:SetWindowRect", { width, height }),
		screenshot: () => send("WebDriver:TakeScreenshot", { full: false }),
	};
}

/** Runs `await action(driver)`. */
async function withFirefox(action) {
	const profile = mkdtempSync(path.join(process.env.HOME, "firefox."));
	const portFile = path.join(profile, "MarionetteActivePort");

	writeFileSync(path.join(profile, "user.js"), Object.entries(SETTINGS)
		.map(([name, value]) => `user_pref("${name}", ${value});\n`).join(""));
	const child = spawn(process.env.FIREFOX ?? "firefox-esr",
		["--headless", "--marionette", "--no-remote", "--profile", profile], { stdio: "ignore" });
	const exited = once(child, "exit");
	const visit = async () => {
		while (child.exitCode === null && !(existsSync(portFile) && readFileSync(portFile).length))
			await sleep(100);
		const send = await connect(Number(readFileSync(portFile, "utf8")));

		await send("WebDriver:NewSession", { timeouts: { script: 120000 } });
		await action(driverFor(send));
	};

	try {
		await Promise.race([visit(), exited.then(([status]) => {
			throw new Error(`firefox ended with status ${status}`);
		})]);
	} finally {
		child.kill();
		await exited;
	}
}

module.exports = { withFirefox };
