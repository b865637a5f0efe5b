// SPDX-License-Identifier: GPL-2.0
// Merges branches by function, into the trees that the graph draws.

/**
 * Nodes are numbered depth first, as branches are.
 * @typedef {object} Tree
 * @property {ArrayLike<number>} name NONE for "all"
 * @property {ArrayLike<number>} parent
 * @property {ArrayLike<number>} depth
 * @property {ArrayLike<number>} end
 * @property {ArrayLike<number>} total
 * @property {ArrayLike<number>} base the total in the base
 * @property {(node: number) => number} self
 * @property {(node: number) => number[]} ways the node's total, by how its function ran
 * @property {(node: number) => number} someWay one of those ways, which is quicker to find
 * @property {Float64Array} left the weight of all that is drawn to its left
 */

/** The callers' tree leaves out what is less than this much of the whole. */
const LEAST_CALLER = 1e-4;

/** Sorts numbered items into linked lists by name, and hands the lists out in the order of those. */
class Buckets {
	/** @param {number} items */
	constructor(items) {
		this.next = new Int32Array(items).fill(NONE);
		this.first = new Int32Array(profile.names.length).fill(NONE);
		/** @type {number[]} */
		this.names = [];
	}

	/** @type {(item: number, name: number) => void} */
	add(item, name) {
		if (this.first[name] === NONE)
			this.names.push(name);
		this.next[item] = this.first[name];
		this.first[name] = item;
	}

	/**
	 * Pushes each list's first item and `parent`, so that they are popped in the alphabet's order.
	 * @type {(work: number[], parent: number) => void}
	 */
	emptyOnto(work, parent) {
		const { names, first } = this;

		if (names.length > 1)
			names.sort((a, b) => profile.names[a] < profile.names[b] ? -1 : 1);
		for (let name; (name = names.pop()) !== undefined; first[name] = NONE)
			work.push(first[name], parent);
	}
}

/** @param {ArrayLike<number>} parent */
function depthsAndEnds(parent) {
	const depth = new Int32Array(parent.length), end = new Int32Array(parent.length);

	for (let node = 1; node < parent.length; node++)
		depth[node] = depth[parent[node]] + 1;
	for (let node = parent.length - 1; node > 0; node--) {
		end[node] ||= node + 1;
		end[parent[node]] ||= end[node];
	}
	end[0] = parent.length;
	return { depth, end };
}

/**
 * A first child begins where its parent does. Any other node follows the last one at its depth.
 * @type {(use: string, depth: ArrayLike<number>, total: ArrayLike<number>) => Float64Array}
 */
function leftEdges(use, depth, total) {
	const left = zeros(use, depth.length), free = [0, 0];

	for (let node = 1; node < depth.length; node++) {
		free[depth[node] + 1] = left[node] = free[depth[node]];
		free[depth[node]] += total[node];
	}
	return left;
}

/**
 * The nodes of the flame graph, which no filter changes. Each has a list of its branches.
 * @param {Forest} forest
 */
function mergeCallees(forest) {
	const buckets = new Buckets(forest.count), { next } = buckets;
	const [name, parent, first, nodeOf] = [0, 1, 2, 3].map(() => new Int32Array(forest.count));
	let count = 0;

	for (const work = [0, NONE]; work.length; count++) {
		parent[count] = work.pop() ?? NONE;
		first[count] = work.pop() ?? NONE;
		name[count] = forest.name[first[count]];
		for (let branch = first[count]; branch !== NONE; branch = next[branch]) {
			nodeOf[branch] = count;
			for (let child = branch + 1; child < forest.end[branch]; child = forest.end[child])
				buckets.add(child, forest.name[child]);
		}
		buckets.emptyOnto(work, count);
	}
	const parents = parent.subarray(0, count);
	return { name, parent: parents, first, next, nodeOf, ...depthsAndEnds(parents) };
}

const allCallees = once(() => mergeCallees(allFrames));
const userCallees = once(() => mergeCallees(userFrames()));

/** @returns {Tree} */
function weighCallees() {
	const { forest, now, base } = figures();
	const nodes = forest === allFrames ? allCallees() : userCallees();
	const { depth, first, next, nodeOf } = nodes;
	/** @type {(use: string, side: Side) => Float64Array} */
	const byNode = (use, { total }) => {
		const sums = zeros(use, depth.length);
		for (let branch = 0; branch < total.length; branch++)
			sums[nodeOf[branch]] += total[branch];
		return sums;
	};
	const total = byNode("nodes", now);

	return {
		...nodes, total, base: base ? byNode("base nodes", base) : [], left: leftEdges("callees", depth, total),
		someWay: (node) => frameTable.way[forest.frame[first[node]]],
		self(node) {
			let sum = 0;
			for (let branch = first[node]; branch !== NONE; branch = next[branch])
				sum += now.self[branch];
			return sum;
		},
		ways(node) {
			const sums = profile.ways.map(() => 0);
			for (let branch = first[node]; node && branch !== NONE; branch = next[branch])
				sums[frameTable.way[forest.frame[branch]]] += now.total[branch];
			return sums;
		},
	};
}

/**
 * Where the walks towards the root begin: at the outermost calls of the chosen function, with
 * their total weight, or else wherever samples end.
 */
function startsOfCallers() {
	const { forest, now, base } = figures(), chosen = chosenFunction();
	const amount = chosen === NONE ? "self" : "total";
	const weights = now[amount], baseWeights = (base ?? now)[amount];
	/** @type {number[]} */
	const starts = [];

	for (let branch = 1; branch < forest.count; branch++) {
		if (chosen !== NONE && forest.name[branch] !== chosen)
			continue;
		if (weights[branch] || baseWeights[branch])
			starts.push(branch);
		if (chosen !== NONE)
			branch = forest.end[branch] - 1;
	}
	return {
		at: starts,
		weight: starts.map((branch) => weights[branch]),
		baseWeight: starts.map((branch) => baseWeights[branch]),
	};
}

/** @returns {Tree} */
function mergeCallers() {
	const { forest } = figures(), { at, weight, baseWeight } = startsOfCallers();
	const buckets = new Buckets(at.length), { next } = buckets;
	/** @type {(list: number[]) => number} */
	const sumOf = (list) => list.reduce((sum, one) => sum + one, 0);
	const name = [NONE], parent = [NONE], total = [sumOf(weight)], base = [sumOf(baseWeight)];
	const someWays = [0];
	/** @type {Map<number, number[]>} by node and way, what did not run in the node's `someWay` */
	const otherWays = new Map();
	/** @type {number[]} */
	const work = [];

	at.forEach((branch, item) => buckets.add(item, forest.name[branch]));
	for (buckets.emptyOnto(work, 0); work.length;) {
		const callee = work.pop() ?? NONE, first = work.pop() ?? NONE;
		let sum = 0, baseSum = 0;
		for (let item = first; item !== NONE; item = next[item]) {
			sum += weight[item];
			baseSum += baseWeight[item];
		}
		if (!sum || sum < total[0] * LEAST_CALLER)
			continue;
		const node = name.push(forest.name[at[first]]) - 1;
		someWays.push(frameTable.way[forest.frame[at[first]]]);
		parent.push(callee);
		total.push(sum);
		base.push(baseSum);
		for (let item = first, after; item !== NONE; item = after) {
			after = next[item];
			const way = frameTable.way[forest.frame[at[item]]];
			if (way !== someWays[node]) {
				const others = otherWays.get(node) ?? profile.ways.map(() => 0);
				others[way] += weight[item];
				otherWays.set(node, others);
			}
			at[item] = forest.parent[at[item]];
			if (at[item])
				buckets.add(item, forest.name[at[item]]);
		}
		buckets.emptyOnto(work, node);
	}
	const { depth, end } = depthsAndEnds(parent);
	return {
		name, parent, total, base, depth, end, left: leftEdges("callers", depth, total),
		self: () => 0,
		someWay: (node) => someWays[node],
		ways(node) {
			const sums = [...otherWays.get(node) ?? profile.ways.map(() => 0)];
			sums[someWays[node]] = sums.reduce((rest, sum) => rest - sum, total[node]);
			return sums;
		},
	};
}

const calleeTree = cached(() => [figures()], weighCallees);
const callerTree = cached(() => [figures(), state.fn], mergeCallers);
const shownTree = () => state.tab === "callers" ? callerTree() : calleeTree();

/** @type {(tree: Tree, node: number) => string} */
function pathTo(tree, node) {
	const names = [];

	for (; node > 0; node = tree.parent[node])
		names.push(tree.name[node]);
	return names.reverse().join(".");
}

/**
 * Follows a path as far as there are samples. A name that is not there may be a hidden frame's.
 * @type {(tree: Tree, path: string) => number}
 */
function follow({ name, end, total }, path) {
	let node = 0;

	for (const step of path ? path.split(".").map(Number) : []) {
		let child = node + 1;
		while (child < end[node] && name[child] !== step)
			child = end[child];
		if (child < end[node] && total[child])
			node = child;
	}
	return node;
}
