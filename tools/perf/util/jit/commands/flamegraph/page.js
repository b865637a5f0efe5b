// SPDX-License-Identifier: GPL-2.0
// @ts-check
// Draws the profile that write.c puts before this script. Names only ever reach the page
// through textContent and fillText. Nodes are numbered depth first, so a subtree is a range.
"use strict";

/** In the order of enum jit_flame_kind. */
const KINDS = [
	{ label: "JIT", hue: 128, saturation: 48, lightness: 66 },
	{ label: "inlined", hue: 184, saturation: 56, lightness: 68 },
	{ label: "interpreter", hue: 48, saturation: 88, lightness: 68 },
	{ label: "native", hue: 6, saturation: 80, lightness: 76 },
	{ label: "kernel", hue: 27, saturation: 94, lightness: 64 },
	{ label: "other", hue: 215, saturation: 12, lightness: 79 },
];
const MATCH_COLOUR = "#e07bf5";
const ROW = 18;
/** Frames narrower than this many pixels are drawn together with their neighbours. */
const THINNEST = 0.5;
const NONE = -1;

/** @type {(id: string) => HTMLElement} */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const canvas = /** @type {HTMLCanvasElement} */ (element("graph"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const searchBox = /** @type {HTMLInputElement} */ (element("search"));
const view = element("view");
/** @type {{title: string, names: string[], nodes: number[], leaves: number[]}} */
const profile = JSON.parse(element("profile").textContent ?? "");

/**
 * The samples of each kind in the node that starts at `at` in the profile.
 * @param {number} at
 */
function readCounts(at) {
	let next = at + 3;
	return KINDS.map((_, kind) => (profile.nodes[at + 2] >> kind) & 1 ? profile.nodes[next++] : 0);
}

function readTree() {
	const { nodes } = profile;
	const column = () => new Int32Array(nodes.length / 4);
	const amounts = () => new Float64Array(nodes.length / 4);
	const columns = {
		at: column(), depth: column(), name: column(), kind: column(), parent: column(),
		end: column(), left: amounts(), total: amounts(), self: amounts(),
	};
	const { at, depth, name, kind, parent, end, left, total, self } = columns;
	/** @type {number[]} */
	const path = [];
	let count = 0;

	for (let next = 0; next < nodes.length; count++) {
		at[count] = next;
		depth[count] = nodes[next++];
		name[count] = nodes[next++];
		for (let bits = nodes[next++], k = 0, most = 0; bits; bits >>= 1, k++) {
			const samples = bits & 1 ? nodes[next++] : 0;
			total[count] += samples;
			if (samples > most) {
				most = samples;
				kind[count] = k;
			}
		}
		self[count] = total[count];
		path[depth[count]] = count;
		const up = parent[count] = count ? path[depth[count] - 1] : NONE;
		if (count) {
			left[count] = left[up] + total[up] - self[up];
			self[up] -= total[count];
		}
	}
	for (let node = count - 1; node >= 0; node--) {
		end[node] ||= node + 1;
		if (node)
			end[parent[node]] ||= end[node];
	}
	return { ...columns, count };
}

const tree = readTree();
const state = {
	zoomed: 0,
	pointed: NONE,
	flipped: false,
	/**
	 * The frames that are wide enough to draw.
	 * @type {number[]}
	 */
	shown: [],
	/** For each name, whether the search finds it. */
	matching: new Uint8Array(profile.names.length),
	/**
	 * The outermost frames that the search finds, widest first.
	 * @type {number[]}
	 */
	matches: [],
};

/** @type {(node: number) => string} */
const nameOf = (node) => node ? profile.names[tree.name[node]] : "all";
/** @type {(part: number, whole: number) => string} */
const percent = (part, whole) => `${(100 * part / whole).toFixed(part * 100 < whole ? 2 : 1)}%`;
/** @type {(count: number) => string} */
const sampleCount = (count) => `${count.toLocaleString("en")} sample${count === 1 ? "" : "s"}`;
const pixelsPerSample = () => canvas.clientWidth / tree.total[state.zoomed];

/**
 * Neighbours of one kind differ a little; a function has the same shade everywhere.
 * @param {number} kind
 * @param {number} [name]
 */
function colour(kind, name = 0) {
	const { hue, saturation, lightness } = KINDS[kind];
	const shade = name ? (Math.imul(name, 0x9e3779b1) >>> 29) - 3.5 : 0;
	return `hsl(${hue + shade * 0.8} ${saturation}% ${lightness + shade * 1.3}%)`;
}

/**
 * Where a frame is on the canvas. The callers of the zoomed frame fill its width.
 * @param {number} node
 * @param {{scale: number, top: number, bottom: number}} layout
 */
function boxOf(node, { scale, top, bottom } = measure()) {
	const span = Math.max(node, state.zoomed);
	return {
		x: (tree.left[span] - tree.left[state.zoomed]) * scale,
		y: state.flipped ? top + tree.depth[node] * ROW : bottom - (tree.depth[node] + 1) * ROW,
		width: tree.total[span] * scale,
	};
}

function measure() {
	const top = -Math.round(view.scrollTop);
	return { scale: pixelsPerSample(), top, bottom: top + element("extent").offsetHeight };
}

/**
 * A short form for narrow frames: without the return type, package, arguments or source file.
 * @param {string} name
 */
function shorten(name) {
	const bare = name.slice(0, 300).replace(/ (?:file:|node:|\/).*/, "");
	return /([^\s.:(]+(?:\.|::)[^\s.:(]*[^\s.:(\]])(?:\(|$)/.exec(bare)?.[1] ?? bare;
}

/**
 * @param {string} name
 * @param {number} room in pixels
 */
function fitLabel(name, room) {
	const short = shorten(name);
	// A file in brackets has a dot too, but no class to drop.
	const member = short.replace(/^[^\s.:[]+(?:\.|::)(?=[^\s.:]+$)/, "");
	const fitting = [name, short, member].find((form) =>
		form.length * 2 < room && pen.measureText(form).width <= room);
	if (fitting)
		return fitting;
	const text = member.slice(0, Math.ceil(room / 2));
	let size = text.length;
	for (let width; size > 0 && (width = pen.measureText(`${text.slice(0, size)}…`).width) > room;)
		size = Math.min(size - 1, Math.floor(size * room / width));
	return size > 1 ? `${text.slice(0, size)}…` : "";
}

/**
 * @param {number} node
 * @param {{x: number, y: number, width: number}} box
 */
function drawFrame(node, { x, y, width }) {
	const matches = node > 0 && state.matching[tree.name[node]];
	const inner = width > 3 ? width - 1 : Math.max(width, THINNEST);

	pen.globalAlpha = node < state.zoomed ? 0.55 : 1;
	pen.fillStyle = matches ? MATCH_COLOUR : colour(tree.kind[node], tree.name[node]);
	pen.fillRect(x, y, inner, ROW - 1);
	if (width < 24)
		return;
	// A stripe shows the other ways in which the function ran.
	let stripe = x;
	readCounts(tree.at[node]).forEach((samples, kind) => {
		if (!samples || kind === tree.kind[node])
			return;
		pen.fillStyle = colour(kind);
		pen.fillRect(stripe, y + ROW - 4, inner * samples / tree.total[node], 3);
		stripe += inner * samples / tree.total[node];
	});
	pen.globalAlpha = 1;
	pen.fillStyle = "#14181d";
	pen.fillText(fitLabel(nameOf(node), width - 7), x + 3, y + ROW - 5);
}

/**
 * Marks the matches that are too thin to be among the shown frames.
 * @param {ReturnType<typeof measure>} layout
 */
function drawThinMatches(layout) {
	const taken = new Set();

	pen.globalAlpha = 1;
	pen.fillStyle = MATCH_COLOUR;
	for (const node of state.matches) {
		if (node < state.zoomed || node >= tree.end[state.zoomed])
			continue;
		const { x, y, width } = boxOf(node, layout);
		const spot = tree.depth[node] * 65536 + Math.floor(x);
		if (width < 1 && !taken.has(spot)) {
			taken.add(spot);
			pen.fillRect(Math.floor(x), y, 1, ROW - 1);
		}
	}
}

function draw() {
	const layout = measure(), width = canvas.clientWidth, height = view.clientHeight;

	canvas.width = Math.round(width * devicePixelRatio);
	canvas.height = Math.round(height * devicePixelRatio);
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = "12px system-ui, sans-serif";
	for (const node of state.shown) {
		const box = boxOf(node, layout);
		if (box.y > -ROW && box.y < height)
			drawFrame(node, box);
	}
	drawThinMatches(layout);
	outlinePointed();
}

function outlinePointed() {
	const { style } = element("outline");

	element("outline").hidden = state.pointed === NONE;
	if (state.pointed === NONE)
		return;
	const { x, y, width } = boxOf(state.pointed);
	style.left = `${x}px`;
	style.top = `${y + view.scrollTop}px`;
	style.width = `${Math.max(width - 1, 2)}px`;
	style.height = `${ROW - 1}px`;
}

/** Chooses the frames to draw. Of the thin ones, each half pixel of a row gets one. */
function layOut() {
	const scale = pixelsPerSample();
	/** @type {number[]} */
	const filledTo = [];

	state.shown = [];
	for (let node = tree.parent[state.zoomed]; node !== NONE; node = tree.parent[node])
		state.shown.push(node);
	for (let node = state.zoomed; node < tree.end[state.zoomed];) {
		const x = tree.left[node] * scale, width = tree.total[node] * scale;
		if (width < THINNEST && x < filledTo[tree.depth[node]]) {
			node = tree.end[node];
			continue;
		}
		filledTo[tree.depth[node]] = x + Math.max(width, THINNEST);
		state.shown.push(node++);
	}
	canvas.style.height = `${view.clientHeight}px`;
	element("extent").style.height = `${Math.max(filledTo.length * ROW, view.clientHeight)}px`;
	// Keep a few callers in sight, and give the rest of the window to the callees.
	const hidden = Math.max(tree.depth[state.zoomed] - 4, 0) * ROW;
	view.scrollTop = state.flipped ? hidden : view.scrollHeight - view.clientHeight - hidden;
	draw();
}

/**
 * Shows a frame's figures near a point of the window.
 * @param {number} node
 * @param {number} x
 * @param {number} y
 */
function point(node, x = 0, y = 0) {
	const tip = element("tip");

	state.pointed = node;
	tip.hidden = node === NONE;
	canvas.style.cursor = node === NONE ? "" : "pointer";
	outlinePointed();
	if (node === NONE)
		return;
	const total = tree.total[node];
	const kinds = readCounts(tree.at[node]).flatMap((samples, kind) =>
		samples ? [KINDS[kind].label + (samples < total ? ` ${percent(samples, total)}` : "")] : []);
	element("tip-name").textContent = nameOf(node);
	element("tip-counts").textContent = `${sampleCount(total)}, ${percent(total, tree.total[0])} of all; ` +
		`${tree.self[node].toLocaleString("en")} in itself\n` +
		(tree.depth[node] > 1 ? kinds.join(", ") : node ? "thread" : "");
	const left = Math.max(0, Math.min(x + 12, innerWidth - tip.offsetWidth - 8));
	const top = y + 20 + tip.offsetHeight < innerHeight ? y + 20 : y - tip.offsetHeight - 12;
	tip.style.transform = `translate(${left}px, ${top}px)`;
}

/** @param {number} node */
function zoom(node) {
	state.zoomed = node;
	element("reset").toggleAttribute("disabled", node === 0);
	element("summary").textContent = `${sampleCount(tree.total[0])} of ${profile.names[tree.name[0]]}` +
		(node ? `; zoomed to ${percent(tree.total[node], tree.total[0])}` : "");
	point(NONE);
	layOut();
}

/** @param {MouseEvent} event */
function frameUnder({ offsetX, offsetY }) {
	const layout = measure();

	return state.shown.find((node) => {
		const { x, y, width } = boxOf(node, layout);
		return offsetY >= y && offsetY < y + ROW && offsetX >= x &&
			offsetX < x + Math.max(width, 2 * THINNEST);
	}) ?? NONE;
}

/**
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
function matcher(query) {
	const [, source, flags] = /^\/(.+)\/(i?)$/.exec(query) ?? [];
	const lower = query.toLowerCase();

	if (!source)
		return (name) => query !== "" && name.toLowerCase().includes(lower);
	const pattern = new RegExp(source, flags);
	return (name) => pattern.test(name);
}

function search() {
	let problem = "", samples = 0;

	try {
		state.matching = Uint8Array.from(profile.names.map(matcher(searchBox.value)), Number);
	} catch {
		state.matching.fill(0);
		problem = "Not a valid regex";
	}
	state.matches = [];
	for (let node = 1; node < tree.count; node++) {
		if (state.matching[tree.name[node]]) {
			state.matches.push(node);
			samples += tree.total[node];
			node = tree.end[node] - 1;
		}
	}
	state.matches.sort((a, b) => tree.total[b] - tree.total[a]);
	element("matched").textContent = !searchBox.value ? "" : problem ||
		(samples ? `Matched ${sampleCount(samples)} (${percent(samples, tree.total[0])})` : "No match");
	draw();
}

/** @param {number} step 1 or -1 */
function zoomToMatch(step) {
	const { matches } = state, current = matches.indexOf(state.zoomed);

	if (matches.length)
		zoom(matches[current < 0 ? 0 : (current + step + matches.length) % matches.length]);
}

/** @param {string} key an arrow */
function movePointer(key) {
	const from = state.pointed === NONE ? state.zoomed : state.pointed;
	const row = state.shown.filter((node) => tree.depth[node] === tree.depth[from]);
	const [callee] = state.shown.filter((node) => tree.parent[node] === from)
		.sort((a, b) => tree.total[b] - tree.total[a]);
	const caller = from ? tree.parent[from] : from;
	const to = {
		ArrowLeft: row[row.indexOf(from) - 1],
		ArrowRight: row[row.indexOf(from) + 1],
		ArrowUp: state.flipped ? caller : callee,
		ArrowDown: state.flipped ? callee : caller,
	}[key] ?? from;
	const { y } = boxOf(to);

	view.scrollTop += Math.min(y, 0) + Math.max(y + ROW - view.clientHeight, 0);
	const corner = canvas.getBoundingClientRect(), box = boxOf(to);
	point(to, corner.left + box.x, corner.top + box.y + ROW / 2);
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
	const typing = event.target === searchBox;

	if (event.key === "Escape") {
		if (typing || !state.zoomed) {
			searchBox.value = "";
			search();
			canvas.focus();
		} else {
			zoom(0);
		}
	} else if (event.key === "Enter" && typing) {
		zoomToMatch(event.shiftKey ? -1 : 1);
	} else if (event.key === "Enter" && event.target === canvas && state.pointed !== NONE) {
		zoom(state.pointed);
	} else if (event.key.startsWith("Arrow") && !typing && !event.altKey) {
		movePointer(event.key);
	} else if (event.key === "/" ? !typing : event.key === "f" && (event.ctrlKey || event.metaKey)) {
		searchBox.focus();
		searchBox.select();
	} else {
		return;
	}
	event.preventDefault();
}

function fillLegend() {
	KINDS.forEach(({ label }, kind) => {
		const entry = element("legend").appendChild(document.createElement("span"));
		const swatch = document.createElement("i"), share = document.createElement("small");

		swatch.style.background = colour(kind);
		share.textContent = percent(profile.leaves[kind], tree.total[0]);
		entry.append(swatch, `${label} `, share);
	});
}

document.title = element("title").textContent = profile.title;
fillLegend();
canvas.addEventListener("mousemove", (event) => point(frameUnder(event), event.clientX, event.clientY));
canvas.addEventListener("mouseleave", () => point(NONE));
canvas.addEventListener("click", (event) => {
	const node = frameUnder(event);
	if (node !== NONE)
		zoom(node);
});
element("reset").addEventListener("click", () => zoom(0));
element("flip").addEventListener("click", () => {
	state.flipped = !state.flipped;
	layOut();
});
searchBox.addEventListener("input", search);
view.addEventListener("scroll", draw);
addEventListener("keydown", pressKey);
new ResizeObserver(layOut).observe(view);
zoom(0);
