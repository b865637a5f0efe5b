// SPDX-License-Identifier: GPL-2.0
// Shortens names for narrow frames. Only a syntax that is recognised is taken apart.

/** No frame has room for more. */
const LONGEST_LABEL = 400;

/** @param {string} name */
function withoutTemplates(name) {
	for (let before = ""; before !== name;) {
		before = name;
		name = name.replace(/(?<=\w)<[^<>]*>/g, "");
	}
	return name;
}

/**
 * A function's name in ever shorter forms, each of which still means it.
 * @param {string} name
 * @returns {string[]}
 */
function shortForms(name) {
	if (name.length > LONGEST_LABEL)
		name = name.slice(0, LONGEST_LABEL);
	const script = /^(.+?) (?:\S*\/|node:)([^/]+?:\d+)(?::\d+)?$/.exec(name);
	if (script)
		return [name, `${script[1]} ${script[2]}`, script[script[1] === "(anonymous)" ? 2 : 1]];
	const python = /^py::([^:]+):/.exec(name);
	if (python)
		return [name, python[1]];
	// What a C compiler adds to the name of a copy.
	const clone = /^(\w+)(?:\.(?:lto_priv|isra|constprop|part|cold|llvm)(?:\.\d+)?)+$/.exec(name);
	if (clone)
		return [name, clone[1]];
	const bare = withoutTemplates(name.replaceAll("(anonymous namespace)::", ""));
	const method = /([\w$]+(?:\.|::))([\w$<>~]+)\(/.exec(bare) ?? /(\w+::)([\w~]+)$/.exec(bare);
	return method ? [name, method[1] + method[2], method[2]] : [name];
}

const segmenter = "Segmenter" in Intl ? new Intl.Segmenter() : null;

/**
 * The first `size` units of the text, or fewer, so as not to end inside what shows as one character.
 * @type {(text: string, size: number) => string}
 */
function cutAt(text, size) {
	if (size >= text.length || text.charCodeAt(size) < 0x300 && text.charCodeAt(size - 1) < 0x300)
		return text.slice(0, size);
	if (segmenter)
		return text.slice(0, segmenter.segment(text).containing(size).index);
	return text.slice(0, size).replace(/[\ud800-\udbff]$/, "");
}

/** @type {(text: string, size: number) => string} */
const abridged = (text, size) => text.length > size ? `${cutAt(text, size)}…` : text;

/**
 * @param {string[]} forms of a name, the longest first
 * @param {number} room
 * @param {(text: string) => number} widthOf
 */
function fitLabel(forms, room, widthOf) {
	const fitting = forms.find((form) => form.length * 2 < room && widthOf(form) <= room);
	if (fitting)
		return fitting;
	let text = cutAt(forms[forms.length - 1], Math.ceil(room / 2));
	for (let width; text && (width = widthOf(`${text}…`)) > room;)
		text = cutAt(text, Math.min(text.length - 1, Math.floor(text.length * room / width)));
	return text.length > 1 ? `${text}…` : "";
}
