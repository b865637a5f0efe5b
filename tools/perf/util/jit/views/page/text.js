// SPDX-License-Identifier: GPL-2.0
// Writes figures out, and makes the elements that hold them.

/** @type {(part: number, whole: number) => string} */
const percent = (part, whole) =>
	`${(whole ? 100 * part / whole : 0).toFixed(part && part * 100 < whole ? 2 : 1)}%`;
/** @type {(weight: number) => string} */
const share = (weight) => percent(weight, figures().now.weight);
const wholeNumber = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) =>
	`${wholeNumber.format(count)} ${noun}${Math.round(count) === 1 ? "" : "s"}`;

/**
 * Weights are scaled so that they add up to the number of samples, as in folded stacks.
 * @param {number} weight
 */
function sampleCount(weight) {
	const { now } = figures();
	return counted(now.weight ? weight * now.samples / now.weight : 0, "sample");
}

/** @param {number} weight */
function amountText(weight) {
	const units = profile.events[chosenEvent()].isTime ? [" ns", " µs", " ms", " s"] :
		["", " k", " M", " G"];
	let unit = 0;

	for (; unit < 3 && weight >= 999.5; unit++)
		weight /= 1000;
	return weight ? weight.toFixed(weight >= 99.95 || !unit ? 0 : weight >= 9.995 ? 1 : 2) + units[unit] : "0";
}

/** @param {number} value on the scale of compared() */
const comparedText = (value) => state.by === "time" ? amountText(value) : percent(value, 1);
/** @param {number} change on that scale */
const changeText = (change) => (change > 0 ? "+" : change < 0 ? "−" : "") + comparedText(Math.abs(change));

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children a string becomes a text node
 */
function make(tag, attributes = {}, ...children) {
	const made = document.createElement(tag);

	for (const [key, value] of Object.entries(attributes))
		made.setAttribute(key, value);
	made.append(...children);
	return made;
}

/** @type {(text: string, changes: Partial<State>) => HTMLElement} */
const link = (text, changes) => make("a", { href: linkTo(changes) }, text);
/** @type {(name: number, text?: string) => HTMLElement} */
const functionLink = (name, text = profile.names[name]) =>
	link(text, { tab: "source", fn: String(name), ...state.tab === "callers" && { zoom: "" } });

/** @param {number} name */
function viewLinks(name) {
	const fresh = { fn: String(name), zoom: "", match: "" };

	return [link("graph", { ...fresh, tab: "graph", search: `"${profile.names[name]}"` }), " · ",
		link("callers", { ...fresh, tab: "callers", search: "" })];
}

/**
 * A share of all samples, over a bar that shows its part of `most`.
 * @type {(weight: number, most: number) => HTMLElement}
 */
const shareCell = (weight, most) => make("td",
	{ class: "share", title: sampleCount(weight), style: `--part: ${percent(weight, most)}` },
	weight ? share(weight) : "");

/** @type {(id: string, headings: HTMLElement[], rows: HTMLElement[]) => HTMLElement} */
function makeTable(id, headings, rows) {
	const body = make("tbody");

	rows.forEach((row) => body.append(row));
	return make("table", { id }, make("thead", {}, make("tr", {}, ...headings)), body);
}

/** @type {(colour: string, label: string, figure?: string) => HTMLElement} */
const colourKey = (colour, label, figure = "") => make("span", {},
	make("i", { style: `background: ${colour}` }), `${label} `, make("small", {}, figure));
