// SPDX-License-Identifier: GPL-2.0
// One function: how it ran, its lines, and its callers and callees.

const MOST_CALLS = 20;
/** A minified or generated function can have more lines with samples than anybody reads. */
const MOST_LINES = 500;

/**
 * The source text that the page has of a file, by line.
 * @param {number} file
 */
function excerptOf(file) {
	/** @type {Map<number, string>} */
	const lines = new Map();
	let next = 0;

	for (const item of profile.sources[file] ?? []) {
		if (typeof item === "number")
			next = item;
		else
			lines.set(next++, item);
	}
	return lines;
}

/**
 * The function's lines that have samples, by file and number. Line 0 has those without a line.
 * @param {number} chosen
 */
function linesOf(chosen) {
	const { forest } = figures(), keys = new Int32Array(frameTable.count).fill(NONE);
	/** @type {Map<string, {key: number, file: number, line: number}>} */
	const lines = new Map();

	frameTable.name.forEach((name, frame) => {
		if (name !== chosen)
			return;
		const file = frameTable.file[frame], line = frameTable.line[frame];
		const known = lines.get(`${file}:${line}`) ?? { key: lines.size, file, line };
		lines.set(`${file}:${line}`, known);
		keys[frame] = known.key;
	});
	const { self, total } = tallyNearChosen(lines.size, (branch) => keys[forest.frame[branch]]);
	return [...lines.values()].map((line) => ({ ...line, self: self[line.key], total: total[line.key] }))
		.filter((line) => line.total).sort((a, b) => b.total - a.total).slice(0, MOST_LINES)
		.sort((a, b) => a.file - b.file || a.line - b.line);
}

const amountHeadings = () => [make("th", {}, "Self"), make("th", {}, "Total")];

/**
 * @param {ReturnType<typeof linesOf>} lines of one file
 * @param {number} most the function's total
 */
function fileTable(lines, most) {
	const { file } = lines[0], text = excerptOf(file), rows = [];
	const sampled = new Map(lines.map((line) => [line.line, line]));
	let last = 0;

	for (const { line } of lines) {
		for (let at = Math.max(line - profile.context, last + 1); at <= line + profile.context; at++) {
			const { self = 0, total = 0 } = sampled.get(at) ?? {};
			if (!total && !text.has(at))
				continue;
			if (last && at > last + 1 && text.size)
				rows.push(make("tr", {}, make("td", { colspan: "3", class: "number" }, "⋮"), make("td")));
			rows.push(make("tr", {}, shareCell(self, most), shareCell(total, most),
				make("td", { class: "number" }, String(at)), make("td", { class: "code" }, text.get(at) ?? "")));
			last = at;
		}
	}
	const table = makeTable(`file-${file}`,
		[...amountHeadings(), make("th", {}, "Line"), make("th", { class: "name" }, profile.files[file])], rows);
	table.className = "lines";
	return text.size ? [table] : [table, make("p", { class: "note" }, profile.sources.length ?
		"This file was not in the folders of --source." :
		"For the text of these lines, run perf jit flamegraph --source.")];
}

/** @param {number} chosen */
function lineTables(chosen) {
	const all = linesOf(chosen), known = all.filter(({ line }) => line);
	const unknown = all.find(({ line }) => !line), most = figures().functions.total[chosen];
	const tables = [...new Set(known.map(({ file }) => file))].flatMap((file) =>
		fileTable(known.filter((line) => line.file === file), most));

	if (unknown) {
		tables.push(make("p", { class: "note" }, known.length ?
			`${share(unknown.total)} of all samples are in this function, at no known line.` :
			"This function has no lines; perf jit check says why."));
	}
	return tables;
}

/** @param {number} chosen */
function wayTable(chosen) {
	const { forest, functions } = figures(), most = functions.total[chosen];
	const { self, total } = tallyNearChosen(profile.ways.length, (branch) =>
		forest.name[branch] === chosen ? frameTable.way[forest.frame[branch]] : NONE);
	/** @type {(amounts: Amounts, key: number, label: string) => HTMLElement} */
	const row = (amounts, key, label) => make("tr", {}, shareCell(amounts.self[key], most),
		shareCell(amounts.total[key], most), make("td", { class: "name" }, label));

	return makeTable("ways", [...amountHeadings(), make("th", { class: "name" }, "How it ran")], [
		row(functions, chosen, `in all: ${amountText(most)}`),
		...profile.ways.flatMap((label, way) => total[way] ? [row({ self, total }, way, label)] : []),
	]);
}

/**
 * @param {string} id
 * @param {string} title
 * @param {(branch: number) => number} keyOf the other function of a call, or NONE
 */
function callTable(id, title, keyOf) {
	const { functions } = figures();
	const { total } = tallyNearChosen(profile.names.length, keyOf);
	const others = [...total.keys()].filter((name) => total[name] && isFunction(name))
		.sort((a, b) => total[b] - total[a]);
	const rows = others.slice(0, MOST_CALLS).map((name) => make("tr", {},
		shareCell(total[name], functions.total[chosenFunction()]),
		make("td", { class: "name" }, functionLink(name, abridged(profile.names[name], LONGEST_ROW)))));
	const heading = rows.length < others.length ? `${title} (the first ${rows.length} of ${others.length})` : title;

	return rows.length ? [makeTable(id, [make("th", {}, "Total"), make("th", { class: "name" }, heading)], rows)] : [];
}

function showFunction() {
	const { forest: { name, parent }, functions } = figures(), chosen = chosenFunction();

	if (chosen === NONE) {
		element("sheet").replaceChildren(make("p", { class: "note" }, "Choose a function in the graph or in the ",
			link("table", { tab: "functions" }), "."));
		return;
	}
	const parts = [make("h2", { id: "chosen" }, profile.names[chosen]),
		make("p", { class: "note" }, "Shares are of all samples. See it in: ", ...viewLinks(chosen))];
	if (baseRuns) {
		parts.push(make("p", { id: "changes" }, `Against the base: self ${changeText(changeOf("self", chosen))}, ` +
			`total ${changeText(changeOf("total", chosen))}.`));
	}
	element("sheet").replaceChildren(...parts, ...functions.total[chosen] ? [
		wayTable(chosen), ...lineTables(chosen),
		...callTable("callers", "Called by", (branch) => name[branch] === chosen ? name[parent[branch]] : NONE),
		...callTable("callees", "Calls", (branch) => name[parent[branch]] === chosen ? name[branch] : NONE),
	] : [make("p", { class: "note" }, "It has no samples here.")]);
}
