// SPDX-License-Identifier: GPL-2.0
// Shows the view that the state asks for, and takes the keys.

const TABS = { graph: "Graph", functions: "Functions", callers: "Callers", source: "Source" };
const searchBox = control("search");
const showsGraph = () => state.tab !== "functions" && state.tab !== "source";
/** What the sheet showed last. It keeps its scroll position only while that stays the same. */
let sheetSubject = "";

function showTabs() {
	if (!element("tabs").children.length)
		element("tabs").append(...Object.values(TABS).map((label) => make("a", {}, label)));
	Object.keys(TABS).forEach((tab, index) => {
		const anchor = element("tabs").children[index];
		// A path in one graph means nothing in the other.
		const keepsZoom = (tab === "callers") === (state.tab === "callers");

		anchor.setAttribute("href", linkTo({ tab, ...!keepsZoom && { zoom: "", match: "" } }));
		if (tab === (state.tab in TABS ? state.tab : "graph"))
			anchor.setAttribute("aria-current", "page");
		else
			anchor.removeAttribute("aria-current");
	});
}

function describeWhole() {
	const { now, base } = figures(), zoomed = showsGraph() ? zoomedNode() : 0;
	const [first] = profile.runs.filter((run) => run.isBase), runs = profile.runs.length - baseRuns;

	return `${sampleCount(now.weight)} of ${profile.events[chosenEvent()].name}, ${amountText(now.weight)}` +
		(runs > 1 ? ` in ${runs} runs` : "") +
		(base ? `; against ${amountText(base.weight)} in ${baseRuns > 1 ? `${baseRuns} runs` : first.name}` : "") +
		(zoomed ? `; zoomed to ${share(shownTree().total[zoomed])}` : "");
}

/** @returns {(string | Node)[]} */
function describeGraph() {
	if (!shownTree().total[0])
		return ["No samples pass these filters. ", make("a", { href: "#" }, "Show all")];
	if (state.tab !== "callers")
		return describeLeaders();
	if (chosenFunction() === NONE)
		return ["Each function's self time, and under it the callers that led there."];
	return ["Callers of", functionLink(chosenFunction(), abridged(profile.names[chosenFunction()], 70)), " ·",
		link("all functions", { fn: "", zoom: "", match: "" })];
}

function showSheet() {
	const sheet = element("sheet"), subject = `${state.tab} ${state.tab === "source" ? state.fn : state.sort}`;

	if (state.tab === "source")
		showFunction();
	else
		showFunctions();
	if (subject !== sheetSubject)
		sheet.scrollTop = 0;
	sheetSubject = subject;
}

function render() {
	const isGraph = showsGraph();

	for (const id of ["view", "lead", "footer", "reset", "flip"])
		element(id).hidden = !isGraph;
	element("sheet").hidden = isGraph;
	searchBox.hidden = state.tab === "source";
	if (searchBox.value !== state.search)
		searchBox.value = state.search;
	point(NONE);
	showTabs();
	showFilters();
	element("summary").textContent = describeWhole();
	element("matched").textContent = isGraph && state.search ? describeMatches() : "";
	if (!isGraph) {
		showSheet();
		return;
	}
	element("lead").replaceChildren(...describeGraph());
	element("reset").toggleAttribute("disabled", !zoomedNode());
	showGraph();
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
	const { key, target } = event, isTyping = target === searchBox;
	const isInControl = target instanceof HTMLInputElement && target.type !== "checkbox" ||
		target instanceof HTMLSelectElement;

	if (key === "Escape" && (isTyping || !showsGraph() || !zoomedNode())) {
		go({ search: "", match: "" });
		if (showsGraph())
			graphCanvas.focus({ preventScroll: true });
	} else if (!searchBox.hidden && (key === "/" ? !isInControl : key === "f" && (event.ctrlKey || event.metaKey))) {
		searchBox.focus();
		searchBox.select();
	} else if (!showsGraph()) {
		return;
	} else if (key === "Escape") {
		go({ zoom: "", match: "" });
	} else if (key === "Enter" && target === graphCanvas && graph.pointed !== NONE) {
		zoomTo(graph.pointed);
	} else if (key === "Enter" && (isTyping || target === graphCanvas)) {
		visitMatch(event.shiftKey ? -1 : 1);
	} else if (key.startsWith("Arrow") && !isInControl && !event.altKey && !event.metaKey) {
		movePointer(key);
	} else {
		return;
	}
	event.preventDefault();
}

function start() {
	/** The link that typing last led to. Back undoes a whole search, and not a letter of it. */
	let typed = "";

	document.title = element("title").textContent = profile.title;
	setUpFilters();
	listenToGraph();
	element("reset").addEventListener("click", () => go({ zoom: "", match: "" }));
	element("flip").addEventListener("click", () => go({ flip: state.flip ? "" : "1" }));
	searchBox.addEventListener("input", () => {
		go({ search: searchBox.value, match: "" }, typed === linkTo({}));
		typed = linkTo({});
	});
	addEventListener("keydown", pressKey);
	addEventListener("popstate", () => {
		state = readState();
		render();
	});
	render();
	// This would otherwise hold up the first click on "Own frames only".
	if (!profile.hasOnlyUsers)
		setTimeout(userCallees, 100);
}

start();
