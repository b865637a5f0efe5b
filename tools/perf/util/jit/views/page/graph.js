// SPDX-License-Identifier: GPL-2.0
// The flame graph and the graph of callers: layout, pointing and zooming.

const graphCanvas = /** @type {HTMLCanvasElement} */ (element("graph"));
const graphView = element("view");
const LONGEST_TIP = 600;
const FAINT = 0.7;

const graph = {
	tree: /** @type {Tree | null} */ (null),
	zoomed: 0,
	pointed: NONE,
	/** The root is at the top. */
	hangs: false,
	/** The frames that are wide enough to draw, row by row. */
	rows: /** @type {number[][]} */ ([]),
	/** How far the view is scrolled from the root's edge. */
	scrolled: 0,
	/** Where we last scrolled it to ourselves. */
	ownScrollTop: NONE,
};

/** Gives what finds a frame's place on the canvas. The callers of the zoomed frame fill its width. */
function frameBoxes() {
	const { left, total, depth } = shownTree(), { zoomed, hangs } = graph;
	const scale = graphCanvas.clientWidth / total[zoomed], top = -Math.round(graphView.scrollTop);
	const bottom = top + element("extent").offsetHeight;

	return (/** @type {number} */ node) => ({
		x: (left[Math.max(node, zoomed)] - left[zoomed]) * scale,
		y: hangs ? top + depth[node] * ROW : bottom - (depth[node] + 1) * ROW,
		width: total[Math.max(node, zoomed)] * scale,
	});
}

/** Chooses the frames to draw. Of the thin ones, each half pixel of a row gets one. */
function chooseFrames() {
	const { parent, depth, end, left, total } = shownTree(), { zoomed } = graph;
	const scale = graphCanvas.clientWidth / total[zoomed];
	/** @type {number[]} */
	const filledTo = [];

	graph.rows = [];
	for (let node = parent[zoomed]; node !== NONE; node = parent[node])
		graph.rows[depth[node]] = [node];
	for (let node = zoomed; node < end[zoomed];) {
		const x = left[node] * scale, width = total[node] * scale;
		if (!total[node] || (width < THINNEST && x < filledTo[depth[node]])) {
			node = end[node];
			continue;
		}
		filledTo[depth[node]] = x + Math.max(width, THINNEST);
		(graph.rows[depth[node]] ??= []).push(node++);
	}
}

/** Marks the matches that are too thin to be among the chosen frames. */
function paintThinMatches(/** @type {CanvasRenderingContext2D} */ pen) {
	const boxOf = frameBoxes(), { end, depth } = shownTree(), height = graphView.clientHeight;
	/** @type {number[]} */
	const lastColumn = [];

	pen.globalAlpha = 1;
	pen.fillStyle = MATCH_COLOUR;
	for (const node of foundFrames().nodes) {
		const { x, y, width } = boxOf(node), column = Math.floor(x);
		if (node >= graph.zoomed && node < end[graph.zoomed] && width < 1 && y > -ROW && y < height &&
		    lastColumn[depth[node]] !== column) {
			lastColumn[depth[node]] = column;
			pen.fillRect(column, y, 1, ROW - 1);
		}
	}
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number[]} row
 */
function paintRow(pen, row) {
	const tree = shownTree(), boxOf = frameBoxes(), { has } = foundNames(), { y } = boxOf(row[0]);
	// Matches stand out by more than their hue.
	const alpha = (foundFrames().nodes.length || row[0] < graph.zoomed) ? FAINT : 1;
	let run = { colour: "", from: 0, to: 0 };
	const fillRun = () => {
		pen.globalAlpha = run.colour === MATCH_COLOUR ? 1 : alpha;
		pen.fillStyle = run.colour;
		pen.fillRect(run.from, y, run.to - run.from, ROW - 1);
	};

	for (const node of row) {
		const box = boxOf(node), isMatch = has[tree.name[node]];
		if (box.width >= THIN) {
			pen.globalAlpha = isMatch ? 1 : alpha;
			paintFrame(pen, tree, node, box, isMatch);
			continue;
		}
		const colour = isMatch ? MATCH_COLOUR : thinColour(tree, node);
		if (colour !== run.colour || box.x > run.to + THINNEST) {
			fillRun();
			run = { colour, from: box.x, to: box.x };
		}
		run.to = box.x + Math.max(box.width, THINNEST);
	}
	fillRun();
}

function paintGraph() {
	const height = graphView.clientHeight, boxOf = frameBoxes(), pen = freshPen(graphCanvas, height);

	for (const row of graph.rows.filter(([node]) => boxOf(node).y > -ROW && boxOf(node).y < height))
		paintRow(pen, row);
	paintThinMatches(pen);
}

/** @param {number} top */
function scrollGraph(top) {
	graphView.scrollTop = top;
	graph.ownScrollTop = graphView.scrollTop;
}

/** The scroll position from the root's edge for one from the top, or the other way round. */
const fromRoot = (/** @type {number} */ position) =>
	graph.hangs ? position : graphView.scrollHeight - graphView.clientHeight - position;

function layOutGraph() {
	point(NONE);
	chooseFrames();
	graphCanvas.style.height = `${graphView.clientHeight}px`;
	element("extent").style.height = `${Math.max(graph.rows.length * ROW, graphView.clientHeight)}px`;
	scrollGraph(fromRoot(graph.scrolled));
	paintGraph();
}

function showGraph() {
	const tree = shownTree(), zoomed = zoomedNode();
	const hangs = (state.tab === "callers") !== Boolean(state.flip);

	// Keep a few callers in sight, and give the rest of the window to the callees.
	if (tree.parent !== graph.tree?.parent || zoomed !== graph.zoomed)
		graph.scrolled = Math.max(tree.depth[zoomed] - 4, 0) * ROW;
	Object.assign(graph, { tree, zoomed, hangs });
	element("legend").replaceChildren(...legendKeys());
	layOutGraph();
}

/** @param {number} node */
function describeFrame(node) {
	const tree = shownTree(), total = tree.total[node];
	const lines = [`${sampleCount(total)}, ${share(total)} of all, ${amountText(total)}` +
		(state.tab === "callers" ? "" : `; ${sampleCount(tree.self(node))} in itself`)];

	if (isFunction(tree.name[node])) {
		lines.push(tree.ways(node).flatMap((weight, way) =>
			weight ? [profile.ways[way] + (weight < total ? ` ${percent(weight, total)}` : "")] : []).join(", "));
	}
	if (baseRuns) {
		const { before, after } = compared(total, tree.base[node]);
		lines.push(`${changeText(after - before)}, from ${comparedText(before)} in the base`);
	}
	return lines.join("\n");
}

/**
 * Outlines a frame, and shows its figures near a point of the window.
 * @param {number} node or NONE
 */
function point(node, x = 0, y = 0) {
	const tip = element("tip"), outline = element("outline");

	graph.pointed = node;
	tip.hidden = outline.hidden = node === NONE;
	graphCanvas.style.cursor = node === NONE ? "" : "pointer";
	if (node === NONE)
		return;
	const box = frameBoxes()(node);
	Object.assign(outline.style, {
		left: `${box.x}px`, top: `${box.y + graphView.scrollTop}px`,
		width: `${Math.max(box.width - 1, 2)}px`, height: `${ROW - 1}px`,
	});
	element("tip-name").textContent = abridged(profile.names[shownTree().name[node]] ?? "all", LONGEST_TIP);
	element("tip-counts").textContent = describeFrame(node);
	const left = Math.min(x + 12, innerWidth - tip.offsetWidth - 8);
	const top = y + 28 + tip.offsetHeight < innerHeight ? y + 20 : y - tip.offsetHeight - 12;
	tip.style.transform = `translate(${Math.max(left, 0)}px, ${Math.max(top, 0)}px)`;
}

/** @param {MouseEvent} event */
function frameUnder({ offsetX, offsetY }) {
	const boxOf = frameBoxes();
	const row = graph.rows.find(([node]) => offsetY >= boxOf(node).y && offsetY < boxOf(node).y + ROW);

	return row?.find((node) => {
		const { x, width } = boxOf(node);
		return offsetX >= x && offsetX < x + Math.max(width, 2 * THINNEST);
	}) ?? NONE;
}

/**
 * In the flame graph this also chooses the frame's function, for the other views.
 * @param {number} node
 */
function zoomTo(node) {
	const tree = shownTree(), name = tree.name[node];

	go({
		zoom: pathTo(tree, node), match: "",
		...state.tab !== "callers" && { fn: isFunction(name) ? String(name) : "" },
	});
}

/** @param {string} key an arrow */
function movePointer(key) {
	const { depth, parent, total } = shownTree();
	const from = graph.pointed === NONE ? graph.zoomed : graph.pointed, row = graph.rows[depth[from]];
	if (!row)
		return;
	const [child] = (graph.rows[depth[from] + 1] ?? []).filter((node) => parent[node] === from)
		.sort((a, b) => total[b] - total[a]);
	const below = from ? parent[from] : from;
	const to = {
		ArrowLeft: row[row.indexOf(from) - 1],
		ArrowRight: row[row.indexOf(from) + 1],
		ArrowUp: graph.hangs ? below : child,
		ArrowDown: graph.hangs ? child : below,
	}[key] ?? from;
	const { y } = frameBoxes()(to);

	scrollGraph(graphView.scrollTop + Math.min(y, 0) + Math.max(y + ROW - graphView.clientHeight, 0));
	graph.scrolled = fromRoot(graphView.scrollTop);
	paintGraph();
	graphCanvas.focus({ preventScroll: true });
	const corner = graphCanvas.getBoundingClientRect(), box = frameBoxes()(to);
	point(to, corner.left + box.x, corner.top + box.y + ROW / 2);
}

function listenToGraph() {
	graphCanvas.addEventListener("mousemove", (event) => point(frameUnder(event), event.clientX, event.clientY));
	graphCanvas.addEventListener("mouseleave", () => point(NONE));
	graphCanvas.addEventListener("blur", () => point(NONE));
	addEventListener("blur", () => point(NONE));
	graphCanvas.addEventListener("click", (event) => {
		const node = frameUnder(event);
		// By the second click of two, another frame has come under the pointer.
		if (node !== NONE && event.detail < 2)
			zoomTo(node);
	});
	graphView.addEventListener("scroll", () => {
		// A window that grows moves the view too, before the observer hears of it.
		if (graphView.hidden || graphView.scrollTop === graph.ownScrollTop ||
		    graphCanvas.offsetHeight !== graphView.clientHeight)
			return;
		graph.ownScrollTop = NONE;
		graph.scrolled = fromRoot(graphView.scrollTop);
		point(NONE);
		paintGraph();
	});
	new ResizeObserver(() => {
		if (!graphView.hidden &&
		    (graphCanvas.offsetHeight !== graphView.clientHeight ||
		     graphCanvas.width !== Math.round(graphCanvas.clientWidth * devicePixelRatio)))
			layOutGraph();
	}).observe(graphView);
}
