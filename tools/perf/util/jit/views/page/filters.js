// SPDX-License-Identifier: GPL-2.0
// The controls that choose samples, and the strip of activity over time.

const stripCanvas = /** @type {HTMLCanvasElement} */ (element("strip"));
/** @type {(id: string) => HTMLInputElement} */
const control = (id) => /** @type {HTMLInputElement} */ (element(id));
/** @type {(slice: number) => string} */
const secondsAt = (slice) => String(Math.round(slice * profile.sliceMs) / 1000);

/**
 * A menu with one choice is no choice, and is hidden.
 * @param {string} id
 * @param {[string, string][]} choices each a value and a label
 * @param {string} [all] the label for choosing none
 */
function fillMenu(id, choices, all) {
	const menu = element(id);

	menu.hidden = choices.length < 2;
	for (const [value, label] of all ? [["", all], ...choices] : choices)
		menu.append(make("option", { value }, label));
}

/**
 * The processes or threads, the busiest first, each under its busiest name.
 * @param {typeof threadKey} keyOf
 * @param {"name" | "process"} field
 * @returns {[string, string][]}
 */
function choicesOf(keyOf, field) {
	const cells = profile.threads.map(() => 0);
	/** @type {Map<string, string>} */
	const choices = new Map();

	for (let entry = 0; entry < entries.count; entry++) {
		if (entries.thread[entry] !== NONE)
			cells[entries.thread[entry]] += entries.firstCell[entry + 1] - entries.firstCell[entry];
	}
	for (const index of [...cells.keys()].sort((a, b) => cells[b] - cells[a])) {
		const thread = profile.threads[index], key = keyOf(thread);
		if (!choices.has(key))
			choices.set(key, hasOneRun ? `${thread[field]} (${key})` : key);
	}
	return [...choices];
}

/** @param {number[]} span the first slice that is chosen, and the one after the last */
function paintStrip([first, after] = chosenSlices()) {
	const kinds = profile.activities.length;
	const height = stripCanvas.clientHeight, pen = freshPen(stripCanvas, height);
	/** @type {(slice: number) => number} */
	const edge = (slice) => Math.round(slice * stripCanvas.clientWidth / profile.slices);
	const slices = Array.from({ length: profile.slices }, (_, slice) =>
		timeline().subarray(slice * kinds, (slice + 1) * kinds));
	const most = Math.max(1, ...slices.map((weights) => weights.reduce((sum, weight) => sum + weight)));

	slices.forEach((weights, slice) => {
		let y = height;
		pen.globalAlpha = slice >= first && slice < after ? 1 : 0.22;
		weights.forEach((weight, activity) => {
			y -= height * weight / most;
			pen.fillStyle = ACTIVITY_COLOURS[activity];
			pen.fillRect(edge(slice), y, edge(slice + 1) - edge(slice), height * weight / most);
		});
	});
}

function showFilters() {
	const { now, base } = figures(), [first, after] = chosenSlices();

	control("event").value = String(chosenEvent());
	control("process").value = state.process;
	control("thread").value = state.thread;
	control("from").value = secondsAt(first);
	control("to").value = secondsAt(after);
	control("own").checked = Boolean(state.own) || profile.hasOnlyUsers;
	control("by").value = state.by === "time" ? "time" : "";
	element("activities").replaceChildren(...profile.activities.flatMap(({ label }, activity) => {
		const weight = now.activities[activity], baseWeight = base?.activities[activity] ?? 0;
		const { before, after: later } = compared(weight, baseWeight);
		const figure = share(weight) + (base ? ` (${changeText(later - before)})` : "");
		return weight || baseWeight ? [colourKey(ACTIVITY_COLOURS[activity], label, figure)] : [];
	}));
	paintStrip();
}

function listenToStrip() {
	let anchor = NONE;
	/** @type {(event: PointerEvent) => number} */
	const sliceUnder = ({ offsetX }) => Math.max(0, Math.min(profile.slices - 1,
		Math.floor(offsetX * profile.slices / stripCanvas.clientWidth)));
	/** @type {(event: PointerEvent) => number[]} */
	const spanTo = (event) => [Math.min(anchor, sliceUnder(event)), Math.max(anchor, sliceUnder(event)) + 1];

	stripCanvas.addEventListener("pointerdown", (event) => {
		if (event.button)
			return;
		anchor = sliceUnder(event);
		stripCanvas.setPointerCapture(event.pointerId);
	});
	stripCanvas.addEventListener("pointermove", (event) => anchor !== NONE && paintStrip(spanTo(event)));
	stripCanvas.addEventListener("pointerup", (event) => {
		if (anchor === NONE)
			return;
		const [first, after] = spanTo(event), isClick = after - first === 1;
		go({ from: isClick ? "" : secondsAt(first), to: isClick ? "" : secondsAt(after), match: "" });
	});
	stripCanvas.addEventListener("lostpointercapture", () => {
		anchor = NONE;
		paintStrip();
	});
	new ResizeObserver(() => paintStrip()).observe(stripCanvas);
}

function setUpFilters() {
	fillMenu("event", profile.events.flatMap(({ name, samples }, index) =>
		samples ? [/** @type {[string, string]} */ ([String(index), name])] : []));
	fillMenu("process", choicesOf(processKey, "process"), "All processes");
	fillMenu("thread", choicesOf(threadKey, "name"), "All threads");
	element("by").hidden = !baseRuns;
	element("span").hidden = stripCanvas.hidden = profile.slices < 2;
	control("own").disabled = profile.hasOnlyUsers;
	for (const id of ["event", "process", "thread", "from", "to", "by"]) {
		element(id).addEventListener("change", () =>
			go({ ...id === "process" && { thread: "" }, [id]: control(id).value, match: "" }));
	}
	element("own").addEventListener("change", () => go({ own: control("own").checked ? "1" : "", match: "" }));
	listenToStrip();
}
