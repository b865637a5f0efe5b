// SPDX-License-Identifier: GPL-2.0
// What is being looked at. It lives in the URL's fragment, so that reload, Back and links work.

/** A field that has its first value is left out of the URL. Any may hold nonsense. */
const FIRST_STATE = {
	tab: "graph",
	/** The names on the way from the root to the zoomed frame, by number, with dots between. */
	zoom: "",
	search: "",
	/** Which of the matches within the zoomed frame is being visited, from 1. */
	match: "",
	/** The chosen function, by number. */
	fn: "",
	sort: "",
	flip: "",
	event: "",
	process: "",
	thread: "",
	/** In seconds. */
	from: "",
	to: "",
	own: "",
	by: "",
};

/** @typedef {typeof FIRST_STATE} State */

const STATE_KEYS = /** @type {(keyof State)[]} */ (Object.keys(FIRST_STATE));

function readState() {
	const fields = new URLSearchParams(location.hash.slice(1)), read = { ...FIRST_STATE };

	for (const key of STATE_KEYS)
		read[key] = fields.get(key) ?? read[key];
	return read;
}

let state = readState();

/** @param {Partial<State>} changes */
function linkTo(changes) {
	const next = { ...state, ...changes };

	return `#${new URLSearchParams(STATE_KEYS.filter((key) => next[key] !== FIRST_STATE[key])
		.map((key) => [key, next[key]]))}`;
}

/**
 * @param {Partial<State>} changes
 * @param {boolean} [amends] it only goes on with the last step, so Back undoes both
 */
function go(changes, amends = false) {
	if (linkTo(changes) === linkTo({}))
		return;
	history[amends ? "replaceState" : "pushState"](null, "", linkTo(changes));
	state = { ...state, ...changes };
	render();
}

/**
 * @param {string} field
 * @param {number} count
 * @returns {number} the field's value if it is an index below `count`, or else NONE
 */
const indexIn = (field, count) => /^\d+$/.test(field) && Number(field) < count ? Number(field) : NONE;

const chosenFunction = () => indexIn(state.fn, profile.functions);

function chosenEvent() {
	const index = indexIn(state.event, profile.events.length);
	return index === NONE ? profile.event : index;
}

/** The first slice of the chosen span, and the one after its last. */
function chosenSlices() {
	/** @type {(seconds: string, otherwise: number) => number} */
	const slice = (seconds, otherwise) => seconds && Number(seconds) >= 0 ?
		Math.min(Math.round(Number(seconds) * 1000 / profile.sliceMs), profile.slices) : otherwise;
	return [slice(state.from, 0), slice(state.to, profile.slices)];
}
