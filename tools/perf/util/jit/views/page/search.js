// SPDX-License-Identifier: GPL-2.0
// Finds names, and the frames that have them.

/**
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
function matcher(query) {
	const [, source, flags] = /^\/(.+)\/(i?)$/.exec(query) ?? [];
	const lower = query.toLowerCase();

	if (/^".+"$/s.test(query))
		return (name) => name === query.slice(1, -1);
	if (!source)
		return (name) => query !== "" && name.toLowerCase().includes(lower);
	const pattern = new RegExp(source, flags);
	return (name) => pattern.test(name);
}

/** For each name, whether the search finds it. */
const foundNames = cached(() => [state.search], () => {
	try {
		return { has: profile.names.map(matcher(state.search)), problem: "" };
	} catch {
		return { has: profile.names.map(() => false), problem: "Not a valid regex" };
	}
});

/** The frame that the user has zoomed to. Visiting its matches does not change it. */
const zoomScope = cached(() => [shownTree(), state.zoom], () => follow(shownTree(), state.zoom));

/**
 * The outermost matches within the zoom, widest first, so that a sample counts once. A thread
 * counts only if no function matches, since it would hide those that stand on it.
 */
const foundFrames = cached(() => [shownTree(), zoomScope(), foundNames()], () => {
	const { name, end, total } = shownTree(), scope = zoomScope(), { has } = foundNames();
	/** @param {boolean} ofFunctions */
	const find = (ofFunctions) => {
		const found = [];
		for (let node = Math.max(scope, 1); node < end[scope] && state.search;) {
			const isMatch = has[name[node]] && isFunction(name[node]) === ofFunctions;
			if (isMatch && total[node])
				found.push(node);
			node = isMatch || !total[node] ? end[node] : node + 1;
		}
		return found;
	};
	const functions = find(true), nodes = functions.length ? functions : find(false);

	return {
		nodes,
		weight: nodes.reduce((sum, node) => sum + total[node], 0),
		widest: once(() => [...nodes].sort((a, b) => total[b] - total[a])),
	};
});

/** The place of the match that is being visited, or NONE. */
const visitedMatch = () => indexIn(String(Number(state.match) - 1), foundFrames().nodes.length);

/** The frame that fills the graph's width. */
const zoomedNode = () => visitedMatch() === NONE ? zoomScope() : foundFrames().widest()[visitedMatch()];

function describeMatches() {
	const { nodes, weight } = foundFrames(), scope = zoomScope();

	if (!nodes.length)
		return foundNames().problem || (scope ? "No match in the zoom" : "No match");
	const place = visitedMatch() === NONE ? "" : `${wholeNumber.format(visitedMatch() + 1)} of `;
	return `${place}${counted(nodes.length, "frame")}: ${sampleCount(weight)} ` +
		`(${scope ? `${percent(weight, shownTree().total[scope])} of the zoom` : share(weight)})`;
}

/** @param {number} step 1 or -1 */
function visitMatch(step) {
	const count = foundFrames().nodes.length, current = visitedMatch();

	if (count)
		go({ match: String((current === NONE ? 0 : (current + step + count) % count) + 1) }, current !== NONE);
}
