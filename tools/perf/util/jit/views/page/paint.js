// SPDX-License-Identifier: GPL-2.0
// The colours, and the drawing of one frame.

/**
 * Blue against orange, and light against dark, which the red-green blind can tell apart too.
 * `ways` are those of enum jit_way that get the colour.
 */
const KINDS = [
	{ label: "JIT", ways: [1, 2, 3, 4], hue: 208, saturation: 78, lightness: 71 },
	{ label: "inlined", ways: [5], hue: 180, saturation: 56, lightness: 81 },
	{ label: "interpreter", ways: [0], hue: 53, saturation: 92, lightness: 72 },
	{ label: "native", ways: [6], hue: 22, saturation: 92, lightness: 74 },
	{ label: "kernel", ways: [7], hue: 28, saturation: 46, lightness: 54 },
	{ label: "other", ways: [8], hue: 215, saturation: 8, lightness: 76 },
];
const OTHER_KIND = KINDS.length - 1;
/** In the order of enum jit_activity. */
const ACTIVITY_COLOURS = ["#4a9be8", "#8fdcdc", "#1f8a63", "#c48ae0", "#f5a46c", "#8f6234", "#9aa1aa",
	"#d9d26a"];
const MATCH_COLOUR = "#e661f2";
const ROW = 18;
/** Frames narrower than this many pixels are drawn together with their neighbours. */
const THINNEST = 0.5;
/** And those narrower than this have no gap and no shade of their own. */
const THIN = 3;

/** @type {(byWay: ArrayLike<number>) => number[]} */
const byKind = (byWay) => KINDS.map(({ ways }) => ways.reduce((sum, way) => sum + byWay[way], 0));

/**
 * Neighbours of one kind differ a little; a function has the same shade everywhere.
 * @param {number} kind
 * @param {number} [name]
 */
function kindColour(kind, name = NONE) {
	const { hue, saturation, lightness } = KINDS[kind];
	const shade = name === NONE ? 0 : (Math.imul(name, 0x9e3779b1) >>> 29) - 3.5;
	return `hsl(${hue + shade * 0.8} ${saturation}% ${lightness + shade * 1.1}%)`;
}

/** @param {number} strength from -1 for much less to 1 for much more */
const changeColour = (strength) =>
	`hsl(${strength > 0 ? 14 : 212} ${Math.abs(strength) ** 0.5 * 92}% ${86 - Math.abs(strength) * 22}%)`;

/**
 * A change is strong if it is a good part of its frame, and at least a hundredth of the whole.
 * A thin frame has few samples, and would be all colour by chance.
 * @type {(tree: Tree, node: number) => number}
 */
function strengthOf(tree, node) {
	const { before, after } = compared(tree.total[node], tree.base[node]);
	const whole = compared(figures().now.weight, 0).after, change = Math.abs(after - before);

	return Math.sign(after - before) * Math.min(2 * change / Math.max(before, after), 1) *
		Math.min(100 * change / whole, 1);
}

/**
 * Sizes a canvas for the screen's pixels, which also clears it.
 * @type {(canvas: HTMLCanvasElement, height: number) => CanvasRenderingContext2D}
 */
function freshPen(canvas, height) {
	const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

	canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
	canvas.height = Math.round(height * devicePixelRatio);
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = "12px system-ui, sans-serif";
	return pen;
}

/** @type {(name: number) => string[]} */
const formsOf = (name) => isFunction(name) ? shortForms(profile.names[name]) : [profile.names[name] ?? "all"];

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Tree} tree
 * @param {number} node
 * @param {{x: number, y: number, width: number}} box
 * @param {boolean} isMatch
 */
function paintFrame(pen, tree, node, { x, y, width }, isMatch) {
	const name = tree.name[node], inner = width - 1;
	const kinds = baseRuns ? [] : byKind(tree.ways(node));
	const main = node ? kinds.indexOf(Math.max(...kinds)) : OTHER_KIND;

	pen.fillStyle = isMatch ? MATCH_COLOUR :
		baseRuns ? changeColour(strengthOf(tree, node)) : kindColour(main, name);
	pen.fillRect(x, y, inner, ROW - 1);
	if (width < 24)
		return;
	// A stripe shows the other ways in which the function ran.
	let stripe = x;
	kinds.forEach((weight, kind) => {
		if (!weight || kind === main)
			return;
		pen.fillStyle = kindColour(kind);
		pen.fillRect(stripe, y + ROW - 4, inner * weight / tree.total[node], 3);
		stripe += inner * weight / tree.total[node];
	});
	pen.globalAlpha = 1;
	pen.fillStyle = "#14181d";
	pen.fillText(fitLabel(formsOf(name), width - 7, (text) => pen.measureText(text).width),
		x + 3, y + ROW - 5);
}

const WAY_COLOURS = profile.ways.map((_, way) => kindColour(KINDS.findIndex(({ ways }) => ways.includes(way))));
const CHANGE_COLOURS = [-1, -0.5, 0, 0.5, 1].map(changeColour);

/**
 * There are few of these, so that a row's thin frames can be filled in long runs.
 * @type {(tree: Tree, node: number) => string}
 */
const thinColour = (tree, node) =>
	baseRuns ? CHANGE_COLOURS[Math.round(2 + 2 * strengthOf(tree, node))] : WAY_COLOURS[tree.someWay(node)];

/** A kind without samples is left out: nothing may have logged it. */
function legendKeys() {
	if (baseRuns)
		return [colourKey(changeColour(-1), "less than in the base"), colourKey(changeColour(0), "the same"),
			colourKey(changeColour(1), "more")];
	return byKind(figures().now.selfByWay).flatMap((weight, kind) =>
		weight ? [colourKey(kindColour(kind), KINDS[kind].label, share(weight))] : []);
}
