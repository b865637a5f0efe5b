// SPDX-License-Identifier: GPL-2.0
// Adds up the samples that pass the filters. Every view reads its figures from here.

/**
 * Weights, by branch or by some other key.
 * @typedef {{self: Float64Array, total: Float64Array}} Amounts
 */

/**
 * The runs that are shown, or those of the base.
 * @typedef {Amounts & {weight: number, samples: number, activities: Float64Array,
 *     selfByName: Float64Array, selfByWay: Float64Array}} Side
 */

/**
 * @template T
 * @param {() => unknown[]} inputs
 * @param {() => T} make
 * @returns {() => T} calls `make` again only when an input has changed
 */
function cached(inputs, make) {
	/** @type {{inputs: unknown[], made: T} | undefined} */
	let last;

	return () => {
		const current = inputs();
		if (!last || last.inputs.some((input, i) => input !== current[i]))
			last = { inputs: current, made: make() };
		return last.made;
	};
}

/** @type {Map<string, Float64Array>} */
const rooms = new Map();

/**
 * Zeros, in the memory that this `use` had the last time, whose figures are now out of date.
 * Getting fresh memory for a million branches takes longer than adding them up.
 * @type {(use: string, count: number) => Float64Array}
 */
function zeros(use, count) {
	const room = rooms.get(use);

	if (room && room.length >= count)
		return room.subarray(0, count).fill(0);
	const fresh = new Float64Array(count);
	rooms.set(use, fresh);
	return fresh;
}

/** Ids mean nothing in another run, so with several the filters go by name. */
const hasOneRun = profile.runs.length === 1;
/** @type {(thread: Payload["threads"][0]) => string} */
const processKey = (thread) => hasOneRun ? String(thread.pid) : thread.process;
/** @type {(thread: Payload["threads"][0]) => string} */
const threadKey = (thread) => hasOneRun ? String(thread.tid) : thread.name;

/** The entries of the chosen event, process and thread: those that are shown, and the base's. */
const chosenEntries = cached(() => [chosenEvent(), state.process, state.thread], () => {
	const event = chosenEvent(), takesAll = !state.process && !state.thread;
	const passes = profile.threads.map((thread) =>
		(!state.process || processKey(thread) === state.process) &&
		(!state.thread || threadKey(thread) === state.thread));
	/** @type {number[][]} */
	const sides = [[], []];

	for (let entry = 0; entry < entries.count; entry++) {
		// Nothing says which thread spent the time that was only measured, or when.
		if (entries.event[entry] === event && (takesAll || passes[entries.thread[entry]]))
			sides[Number(profile.runs[entries.run[entry]].isBase)].push(entry);
	}
	return sides;
});

/** The weights by slice, and then by activity. */
const timeline = cached(() => [chosenEntries()], () => {
	const kinds = profile.activities.length, sums = new Float64Array(profile.slices * kinds);
	const { thread, activity, firstCell, slice, weight } = entries;

	for (const entry of chosenEntries()[0].filter((one) => thread[one] !== NONE)) {
		for (let cell = firstCell[entry]; cell < firstCell[entry + 1]; cell++)
			sums[slice[cell] * kinds + activity[entry]] += weight[cell];
	}
	return sums;
});

/** What each side's entries have in the chosen span of time. */
const entrySums = cached(() => [chosenEntries(), ...chosenSlices()], () => chosenEntries().map((chosen) => {
	const [first, after] = chosenSlices(), isWhole = !first && after === profile.slices;
	const { thread, activity, firstCell, slice, weight, samples: counts } = entries;
	const weights = new Float64Array(entries.count), activities = new Float64Array(profile.activities.length);
	let samples = 0;

	for (const entry of chosen) {
		let sum = 0;
		for (let cell = firstCell[entry]; cell < firstCell[entry + 1]; cell++) {
			if (isWhole || (slice[cell] >= first && slice[cell] < after && thread[entry] !== NONE)) {
				sum += weight[cell];
				samples += counts[cell];
			}
		}
		weights[entry] = sum;
		activities[activity[entry]] += sum;
	}
	return { weights, samples, activities };
}));

/**
 * @param {Forest} forest
 * @param {number} side 1 for the base
 * @returns {Side}
 */
function addUpSide({ count, parent, frame, name, ofEntry }, side) {
	const { weights, samples, activities } = entrySums()[side];
	const self = zeros(`self ${side}`, count), total = zeros(`total ${side}`, count);
	const selfByName = new Float64Array(profile.names.length), selfByWay = new Float64Array(profile.ways.length);

	for (let entry = 0; entry < weights.length; entry++) {
		const branch = ofEntry[entry];
		self[branch] += weights[entry];
		selfByName[name[branch]] += weights[entry];
		selfByWay[frameTable.way[frame[branch]]] += weights[entry];
	}
	total.set(self);
	for (let branch = count - 1; branch > 0; branch--)
		total[parent[branch]] += total[branch];
	return { self, total, weight: total[0], samples, activities, selfByName, selfByWay };
}

/**
 * Self and total weight by key, as profile/tally.h defines them.
 * @param {Forest} forest
 * @param {Side} side
 * @param {number} count there are no more keys than this
 * @param {Int32Array} keys may hold NONE
 * @param {Int32Array} [branches] those that have these keys, in their order; by default, all
 * @returns {Amounts}
 */
function tally({ end }, side, count, keys, branches) {
	const self = new Float64Array(count), total = new Float64Array(count);
	const countedTo = new Int32Array(count);

	for (let i = 0; i < keys.length; i++) {
		const key = keys[i], branch = branches ? branches[i] : i;
		if (key === NONE)
			continue;
		self[key] += side.self[branch];
		if (branch >= countedTo[key]) {
			total[key] += side.total[branch];
			countedTo[key] = end[branch];
		}
	}
	return { self, total };
}

/**
 * The graph needs no function's total, so those are added up when a view first asks.
 * @type {(forest: Forest, side: Side) => Amounts}
 */
function byName(forest, side) {
	const totals = once(() => tally(forest, side, profile.names.length, forest.name).total);

	return { self: side.selfByName, get total() { return totals(); } };
}

function addUp() {
	const forest = state.own ? userFrames() : allFrames;
	const now = addUpSide(forest, 0), base = baseRuns ? addUpSide(forest, 1) : null;

	return { forest, now, base, functions: byName(forest, now), baseFunctions: base && byName(forest, base) };
}

const figures = cached(() => [state.own, entrySums()], addUp);

/** The branches that end in the chosen function, and those that it calls. */
const nearChosen = cached(() => [figures().forest, chosenFunction()], () => {
	const { name, parent } = figures().forest, chosen = chosenFunction(), near = [];

	for (let branch = 1; branch < name.length; branch++) {
		if (name[branch] === chosen || name[parent[branch]] === chosen)
			near.push(branch);
	}
	return Int32Array.from(near);
});

/** @type {(count: number, keyOf: (branch: number) => number) => Amounts} */
const tallyNearChosen = (count, keyOf) =>
	tally(figures().forest, figures().now, count, nearChosen().map(keyOf), nearChosen());

/**
 * Puts weights of the two sides on one scale: as shares, or as amounts for one run.
 * @param {number} now
 * @param {number} base
 */
function compared(now, base) {
	const sides = figures();

	return state.by === "time" ?
		{ after: now / (profile.runs.length - baseRuns), before: base / baseRuns } :
		{ after: now / (sides.now.weight || 1), before: base / (sides.base?.weight || 1) };
}
