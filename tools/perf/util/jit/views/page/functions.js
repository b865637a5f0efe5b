// SPDX-License-Identifier: GPL-2.0
// The table of functions.

const FIRST_ROWS = 100;
const LONGEST_ROW = 160;
let mostRows = FIRST_ROWS;

/** @type {(amount: keyof Amounts, name: number) => number} */
function changeOf(amount, name) {
	const { functions, baseFunctions } = figures();
	const { before, after } = compared(functions[amount][name], baseFunctions?.[amount][name] ?? 0);

	return after - before;
}

/**
 * What a column sorts by. A change ranks by its size, whichever way it went.
 * @type {Record<string, (name: number) => number>}
 */
const MEASURES = {
	self: (name) => figures().functions.self[name],
	total: (name) => figures().functions.total[name],
	change: (name) => Math.abs(changeOf("self", name)),
	"total-change": (name) => Math.abs(changeOf("total", name)),
	name: () => 0,
};

/** The column that the table is sorted by. A minus before it in the state turns the order round. */
function sortColumn() {
	const column = state.sort.replace(/^-/, "");
	return Object.keys(MEASURES).includes(column) ? column : baseRuns ? "change" : "self";
}

/**
 * The functions that have any of `amount` on either side, with the most first.
 * @param {string} column
 * @param {keyof Amounts} amount
 */
function rankFunctions(column, amount) {
	const { functions, baseFunctions } = figures(), values = new Float64Array(profile.functions);
	const ranked = [];

	for (let name = 0; name < profile.functions; name++) {
		if (functions[amount][name] || baseFunctions?.[amount][name]) {
			values[name] = MEASURES[column](name);
			ranked.push(name);
		}
	}
	return ranked.sort((a, b) => values[b] - values[a] || (profile.names[a] < profile.names[b] ? -1 : 1));
}

/** @type {(label: string, column: string, className?: string) => HTMLElement} */
function sortHeading(label, column, className = "") {
	const isSorted = column === sortColumn(), isTurned = state.sort.startsWith("-");
	const heading = make("th", { class: className },
		link(label, { sort: isSorted && !isTurned ? `-${column}` : column }));

	if (isSorted)
		heading.setAttribute("aria-sort", isTurned === (column === "name") ? "descending" : "ascending");
	return heading;
}

/** @type {(amount: keyof Amounts, name: number) => HTMLElement} */
function changeCell(amount, name) {
	const change = changeOf(amount, name);
	return make("td", { class: change > 0 ? "more" : change < 0 ? "less" : "" }, changeText(change));
}

/** @param {number} name */
function functionRow(name) {
	const { functions, now } = figures();
	/** @param {keyof Amounts} amount */
	const cells = (amount) => [
		shareCell(functions[amount][name], now.weight),
		baseRuns ? changeCell(amount, name) : make("td", { class: "wide" }, amountText(functions[amount][name])),
	];

	return make("tr", name === chosenFunction() ? { "aria-current": "true" } : {},
		...cells("self"), ...cells("total"),
		make("td", { class: "name" }, functionLink(name, abridged(profile.names[name], LONGEST_ROW))),
		make("td", { class: "note" }, ...viewLinks(name)));
}

const rankedFunctions = cached(() => [figures(), sortColumn(), state.by],
	() => rankFunctions(sortColumn(), "total"));

function showFunctions() {
	const { has, problem } = foundNames();
	const listed = rankedFunctions().filter((name) => !state.search || has[name]);
	/** @type {(column: string) => HTMLElement} */
	const second = (column) => baseRuns ? sortHeading("Change", column) : make("th", { class: "wide" });
	const more = make("button", { id: "more" }, `Show more of the ${counted(listed.length, "function")}`);

	if (state.sort.startsWith("-"))
		listed.reverse();
	more.hidden = listed.length <= mostRows;
	more.addEventListener("click", () => {
		mostRows += 5 * FIRST_ROWS;
		showFunctions();
	});
	element("matched").textContent = state.search ? problem || counted(listed.length, "function") : "";
	element("sheet").replaceChildren(makeTable("functions",
		[sortHeading("Self", "self"), second("change"), sortHeading("Total", "total"), second("total-change"),
			sortHeading("Function", "name", "name"), make("th")],
		listed.slice(0, mostRows).map(functionRow)), make("p", {}, more));
}

/** The graph splits a function among its callers, so it is headed by those that matter most. */
const leadingFunctions = cached(() => [figures(), state.by], () => {
	const column = baseRuns ? "change" : "self";
	return rankFunctions(column, "self").slice(0, 4).filter(MEASURES[column]);
});

function describeLeaders() {
	// A share also rises when something else gets faster, so the other measure is one click away.
	const heading = state.by === "time" ? ["Changed most in amount (or in", link("share", { by: "" }), "):"] :
		["Changed most in share (or in", link("amount", { by: "time" }), "):"];

	return [...baseRuns ? heading : ["Most self time:"], ...leadingFunctions().flatMap((name) => [
		functionLink(name, abridged(formsOf(name).slice(0, 2).pop() ?? "", 48)),
		` ${baseRuns ? changeText(changeOf("self", name)) : share(MEASURES.self(name))}`,
	])];
}
