// SPDX-License-Identifier: GPL-2.0
// Reads what payload.c wrote. Its texts only ever reach the page as text nodes or through fillText.

/**
 * @typedef {object} Payload
 * @property {string} title
 * @property {number} event the one to open with
 * @property {boolean} hasOnlyUsers the runtime's frames were left out of the page
 * @property {{name: string, isTime: boolean, samples: number}[]} events
 * @property {{label: string, note: number}[]} activities a note is the frame that stands in for
 *     a stack without any of the user's
 * @property {string[]} ways the labels of enum jit_way
 * @property {{name: string, isBase: boolean}[]} runs
 * @property {{pid: number, tid: number, name: string, process: string}[]} threads
 * @property {number} sliceMs
 * @property {number} slices
 * @property {string[]} names of the functions, and then of threads and notes of cuts
 * @property {number} functions how many of the names are functions
 * @property {string[]} files
 * @property {(number | string)[][]} sources by file: lines, each run of them after its first number
 * @property {number} context how many lines there are on each side of one with samples
 * @property {string} frames packed numbers, as the next two are
 * @property {string} branches
 * @property {string} entries
 */

/**
 * Stacks on the names of their threads, numbered depth first. So all that stands on a branch is
 * the range from it to its `end`. Branch 0 is the root, and has no frame.
 * @typedef {object} Forest
 * @property {number} count
 * @property {Int32Array} parent
 * @property {Int32Array} end
 * @property {Int32Array} frame
 * @property {Int32Array} name
 * @property {Int32Array} ofEntry
 */

const NONE = -1;

/** @type {(id: string) => HTMLElement} */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {Payload} */
const profile = JSON.parse(element("payload").textContent ?? "");
const baseRuns = profile.runs.filter((run) => run.isBase).length;

/** @type {(name: number) => boolean} */
const isFunction = (name) => name >= 0 && name < profile.functions;

/**
 * @param {string} digits as pack() in payload.c writes them
 * @returns {() => number} gives the next number
 */
function unpack(digits) {
	const values = new Uint8Array(128), bytes = new TextEncoder().encode(digits);
	let at = 0;

	[..."0123456789ABCDEFGHIJKLMNOPQRSTUVabcdefghijklmnopqrstuvwxyz()*+,-"]
		.forEach((digit, value) => { values[digit.charCodeAt(0)] = value; });
	return () => {
		let number = 0, unit = 1, value;
		for (; (value = values[bytes[at++]]) >= 32; unit *= 32)
			number += (value - 32) * unit;
		return number + value * unit;
	};
}

function readFrames() {
	const next = unpack(profile.frames), count = next();
	const [name, way, line, file] = [0, 1, 2, 3].map(() => new Uint32Array(count));

	for (let frame = 0; frame < count; frame++) {
		name[frame] = next();
		way[frame] = next();
		line[frame] = next();
		file[frame] = line[frame] && next();
	}
	return { count, name, way, line, file };
}

/** An entry is the samples of one stack, thread and event. It has a cell for each slice of time. */
function readEntries() {
	const next = unpack(profile.entries), count = next(), cells = next();
	const [event, activity, run, thread, branch, firstCell] =
		[0, 1, 2, 3, 4, 5].map(() => new Int32Array(count + 1));
	const slice = new Uint16Array(cells), samples = new Uint32Array(cells);
	const weight = new Float64Array(cells);

	for (let entry = 0, cell = 0, period = 0; entry < count; entry++) {
		const both = next();
		event[entry] = both / profile.activities.length;
		activity[entry] = both % profile.activities.length;
		run[entry] = next();
		thread[entry] = next() - 1;
		branch[entry] = next();
		// A period of 0 means that each cell has its own weight.
		period = (next() || period + 1) - 1;
		firstCell[entry + 1] = cell + next();
		for (let at = 0; cell < firstCell[entry + 1]; cell++) {
			const step = next();
			slice[cell] = at += step >> 1;
			samples[cell] = step & 1 ? next() : 1;
			weight[cell] = period ? period * samples[cell] : next();
		}
	}
	return { count, event, activity, run, thread, branch, firstCell, slice, samples, weight };
}

const frameTable = readFrames();
const entries = readEntries();

/**
 * @param {Int32Array} parent
 * @param {Int32Array} frame
 * @param {Int32Array} ofEntry
 * @returns {Forest}
 */
function makeForest(parent, frame, ofEntry) {
	const count = parent.length, end = new Int32Array(count), name = new Int32Array(count);

	for (let branch = count - 1; branch > 0; branch--) {
		end[branch] ||= branch + 1;
		end[parent[branch]] ||= end[branch];
		name[branch] = frameTable.name[frame[branch]];
	}
	end[0] = count;
	parent[0] = name[0] = NONE;
	return { count, parent, end, frame, name, ofEntry };
}

/** A branch gives its frame by its place among those that its caller's frame has called so far. */
function readBranches() {
	const next = unpack(profile.branches), count = next();
	const parent = new Int32Array(count), frame = new Int32Array(count);
	const isHidden = new Uint8Array(count);
	/** @type {number[][]} */
	const callees = Array.from({ length: frameTable.count + 1 }, () => []);

	frame[0] = frameTable.count;
	for (let branch = 1; branch < count; branch++) {
		const code = next();
		let caller = branch - 1;
		for (let steps = code & 1 && next(); steps; steps--)
			caller = parent[caller];
		const known = callees[frame[caller]];
		parent[branch] = caller;
		isHidden[branch] = code & 2;
		frame[branch] = known[(code >> 2 || known.push(next())) - 1];
	}
	return { allFrames: makeForest(parent, frame, entries.branch), isHidden };
}

const { allFrames, isHidden } = readBranches();

/** The forest of the user's frames alone, as --frames=user has it. */
function hideRuntime() {
	const { count, parent, frame, name } = allFrames;
	/** The nearest branch that is not hidden, at or below each. */
	const shown = new Int32Array(count), moved = new Int32Array(count);
	/** @type {Map<number, number[]>} by a thread's branch: its entries that have no user's frame */
	const bare = new Map();
	const parents = new Int32Array(count + entries.count), frames = new Int32Array(parents.length);
	const ofEntry = new Int32Array(entries.count);
	let added = 1;

	for (let branch = 1; branch < count; branch++)
		shown[branch] = isHidden[branch] ? shown[parent[branch]] : branch;
	for (let entry = 0; entry < entries.count; entry++) {
		const branch = shown[entries.branch[entry]];
		if (!isFunction(name[branch]) && !bare.get(branch)?.push(entry))
			bare.set(branch, [entry]);
	}
	for (let branch = 1; branch < count; branch++) {
		if (isHidden[branch])
			continue;
		parents[added] = moved[shown[parent[branch]]];
		frames[added] = frame[branch];
		moved[branch] = added++;
		if (isFunction(name[branch]))
			continue;
		for (const entry of bare.get(branch) ?? []) {
			parents[added] = moved[branch];
			frames[added] = profile.activities[entries.activity[entry]].note;
			ofEntry[entry] = added++;
		}
	}
	for (let entry = 0; entry < entries.count; entry++)
		ofEntry[entry] ||= moved[shown[entries.branch[entry]]];
	return makeForest(parents.subarray(0, added), frames.subarray(0, added), ofEntry);
}

/**
 * @template T
 * @param {() => T} make
 * @returns {() => T} calls `make` the first time only
 */
function once(make) {
	/** @type {T | undefined} */
	let made;
	return () => made ??= make();
}

const userFrames = once(hideRuntime);
