// SPDX-License-Identifier: MIT
// Draws a lane of bars for each thread, and narrows the page to a lane or a span.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const PIXELS_PER_MARK = 90;
const MAX_LANES = 64;
// An arrow key moves by at least a column, and crosses the timeline in so many steps.
const KEY_STEPS = 50;

/**
 * @typedef {object} Lane
 * @property {string} name
 * @property {string} key the label that tells it from others, or "" if none does
 * @property {Task} task the last that it was
 * @property {Sample[]} samples
 * @property {number} weight
 */

class TimelineView {
	/**
	 * @param {Address} address
	 * @param {ProfileData} data
	 * @param {AxisData} axis
	 */
	constructor(address, data, axis) {
		this.address = address;
		this.data = data;
		this.axis = axis;
		/** @type {Sample[]} */
		this.samples = [];
		/** @type {{lane: Lane, drawn: HTMLElement}[]} */
		this.lanes = [];
		// A span is being marked between these two columns, both included.
		this.anchor = this.cursor = 0;
		this.isDragging = false;

		makeOneStop(byId("lanes"), ".lane");
		this.listenToKeys();
		window.addEventListener("resize", () => this.drawAxis());
	}

	/**
	 * @param {Sample[]} samples all that have the value, so that the rest stays in sight to choose
	 * @param {ChosenSamples} chosen
	 */
	update(samples, chosen) {
		if (samples !== this.samples)
			this.drawLanes(samples, chosen.value.unit);
		for (const { lane, drawn } of this.lanes) {
			const isChosen = lane.samples.some(({ task }) => chosen.tasks.has(task));

			drawn.classList.toggle("other", !isChosen);
		}
		this.shadeChosen();
	}

	/**
	 * @param {Sample[]} samples
	 * @param {string} unit
	 */
	drawLanes(samples, unit) {
		const drawable = samples.filter(({ node }) => node), total = sumAmounts(drawable).weight;
		const lanes = findLanes(drawable.filter(({ column }) => column >= 0));
		const untimed = total - sum(lanes.map(({ weight }) => weight));
		const peak = Math.max(...lanes.map(lane => Math.max(...this.addUp(lane.samples))), 1);
		// A thread that ran throughout fills its lane. Counts have no such ceiling.
		const full = unit === "nanoseconds" ? this.axis.step : peak;

		this.samples = samples;
		this.lanes = lanes.map(lane => ({
			lane,
			drawn: element("div", "lane", this.drawLaneName(lane), this.drawTrack(lane, full, unit),
				element("span", "part", formatShare(lane.weight, total))),
		}));
		replaceStops(byId("lanes"), ...this.lanes.map(({ drawn }) => drawn));
		byId("timeline").hidden = !lanes.length;
		byId("span").textContent = `A bar is ${formatAmount(this.axis.step, "nanoseconds")}. ` +
			(untimed ? `${formatShare(untimed, total)} has no time. ` : "") +
			"Drag across a span or click a name to see it alone.";
		this.drawAxis();
	}

	/**
	 * @param {Sample[]} samples
	 * @returns {Float64Array} their weight in each column
	 */
	addUp(samples) {
		const columns = new Float64Array(this.axis.columns);

		for (const { column, weight } of samples)
			columns[column] += weight;
		return columns;
	}

	/**
	 * @param {Lane} lane
	 * @returns {HTMLElement}
	 */
	drawLaneName({ name, key, task }) {
		if (!key)
			return element("span", "", name);
		return drawNarrowingButton(this.address, key, task,
			[name, " ", element("small", "", String(task[key]))]);
	}

	/**
	 * @param {Lane} lane
	 * @param {number} full the least weight that fills a column
	 * @param {string} unit
	 * @returns {HTMLElement}
	 */
	drawTrack(lane, full, unit) {
		const columns = this.addUp(lane.samples), height = Math.max(full, ...columns);
		const bars = document.createElementNS(SVG_NAMESPACE, "svg");
		const track = element("div", "track", bars);

		bars.setAttribute("viewBox", `0 0 ${columns.length} 1`);
		bars.setAttribute("preserveAspectRatio", "none");
		bars.append(drawBars(columns, height, ""));
		// Each state is drawn over the one after it, which so shows above it.
		for (let count = this.data.byState ? STATES.length : 0; count; count--) {
			const states = STATES.slice(0, count);
			const samples = lane.samples.filter(({ task }) => states.includes(String(task.state)));
			const kind = this.data.kinds.find(({ meaning }) => meaning === states[count - 1]);

			bars.append(drawBars(this.addUp(samples), height, kind?.shades[0] ?? ""));
		}
		this.listenToMouse(track, column => [
			`${lane.name} ${lane.task[lane.key] ?? ""}`,
			this.describeSpan([column, column + 1]),
			formatAmount(columns[column], unit),
		]);
		return track;
	}

	/**
	 * @param {HTMLElement} track
	 * @param {(column: number) => string[]} describe
	 */
	listenToMouse(track, describe) {
		/** @type {(event: MouseEvent) => number} */
		const columnAt = event => {
			const { left, width } = track.getBoundingClientRect(), { columns } = this.axis;

			return clamp(Math.floor(columns * (event.clientX - left) / width), 0, columns - 1);
		};

		track.addEventListener("pointerdown", event => {
			if (event.button)
				return;
			track.setPointerCapture(event.pointerId);
			this.isDragging = true;
			this.mark(columnAt(event), false);
		});
		track.addEventListener("pointermove", event => {
			if (this.isDragging)
				this.mark(columnAt(event), true);
			showTooltip(event, describe(columnAt(event)));
		});
		track.addEventListener("pointerup", () => {
			hideTooltip();
			if (this.isDragging)
				this.narrow();
		});
		track.addEventListener("lostpointercapture", () => {
			this.isDragging = false;
			this.shadeChosen();
		});
		track.addEventListener("pointerleave", hideTooltip);
	}

	listenToKeys() {
		const last = this.axis.columns - 1, step = Math.ceil(this.axis.columns / KEY_STEPS);

		bindKeys(byId("axis"), {
			ArrowLeft: ({ shiftKey }) => this.mark(Math.max(this.cursor - step, 0), shiftKey),
			ArrowRight: ({ shiftKey }) => this.mark(Math.min(this.cursor + step, last), shiftKey),
			Home: ({ shiftKey }) => this.mark(0, shiftKey),
			End: ({ shiftKey }) => this.mark(last, shiftKey),
			Enter: () => this.narrow(),
			Escape: () => this.address.set({ from: "", to: "" }),
		});
		byId("axis").addEventListener("blur", () => this.shadeChosen());
	}

	/** @returns {[number, number]} */
	markedSpan() {
		return [Math.min(this.anchor, this.cursor), Math.max(this.anchor, this.cursor) + 1];
	}

	/**
	 * @param {number} column
	 * @param {boolean} extend the marked span reaches to it, rather than starting anew there
	 */
	mark(column, extend) {
		this.cursor = column;
		this.anchor = extend ? this.anchor : column;
		this.shade(this.markedSpan());
	}

	narrow() {
		const [from, to] = this.markedSpan().map(column => formatColumn(this.axis, column));

		this.address.set({ from, to });
	}

	/**
	 * @param {[number, number]} span
	 * @returns {string}
	 */
	describeSpan(span) {
		return span.map(column => formatColumn(this.axis, column)).join(" to ");
	}

	/** @param {[number, number]} span */
	shade([first, end]) {
		const { style } = byId("lanes");

		style.setProperty("--from", `${100 * first / this.axis.columns}%`);
		style.setProperty("--width", `${100 * Math.max(end - first, 0) / this.axis.columns}%`);
		byId("marked").textContent = end > first ? this.describeSpan([first, end]) : "";
	}

	shadeChosen() {
		this.shade(readSpan(this.address, this.axis) ?? [0, 0]);
	}

	drawAxis() {
		const axis = byId("axis"), { start } = this.axis, length = this.axis.columns * this.axis.step;

		axis.replaceChildren(...roundTimes(start, length, axis.clientWidth).map(time => {
			const mark = element("span", "", formatSeconds(time));

			mark.style.left = `${100 * (time - start) / length}%`;
			return mark;
		}));
	}
}

/**
 * @param {number} start
 * @param {number} length
 * @param {number} pixels
 * @returns {number[]} the times to mark on an axis of that span and width
 */
function roundTimes(start, length, pixels) {
	const rough = length * PIXELS_PER_MARK / Math.max(pixels, PIXELS_PER_MARK);
	const power = 10 ** Math.floor(Math.log10(rough));
	const step = power * ([1, 2, 5].find(factor => power * factor >= rough) ?? 10);
	const first = Math.ceil(start / step);

	return Array.from({ length: Math.floor((start + length) / step) - first + 1 },
		(_, index) => (first + index) * step);
}

/**
 * @param {Sample[]} samples
 * @returns {Lane[]} of threads, or else of processes; the busiest first
 */
function findLanes(samples) {
	const hasThreads = samples.some(({ task }) => task.tid !== undefined);
	const [key, nameKey] = hasThreads ? ["tid", "thread"] : ["pid", "process"];
	const groups = groupByLabels(samples, [key]);
	const lanes = groups.map(group => {
		const { task } = group.reduce((last, sample) => sample.column >= last.column ? sample : last);
		const lane = { task, samples: group, weight: sumAmounts(group).weight };

		if (task[key] === undefined)
			return { ...lane, key: "", name: groups.length > 1 ? "[unlabelled]" : "all threads" };
		const rank = task.rank === undefined ? "" : `rank ${task.rank} `;

		return { ...lane, key, name: rank + String(task[nameKey] ?? "") };
	}).sort((a, b) => b.weight - a.weight);
	const rest = lanes.length > MAX_LANES + 1 ? lanes.splice(MAX_LANES) : [];

	return !rest.length ? lanes : [...lanes, {
		name: `${formatWhole(rest.length)} others`, key: "", task: {},
		samples: rest.flatMap(lane => lane.samples), weight: sum(rest.map(lane => lane.weight)),
	}];
}

/**
 * @param {Float64Array} columns
 * @param {number} full
 * @param {string} color "" for the style sheet's
 * @returns {SVGElement}
 */
function drawBars(columns, full, color) {
	const path = document.createElementNS(SVG_NAMESPACE, "path");
	// However little ran, it shows.
	const outline = Array.from(columns,
		weight => `V${weight > 0 ? Math.min(1 - weight / full, 0.94) : 1}h1`);

	path.setAttribute("d", `M0 1${outline.join("")}V1z`);
	path.style.fill = color;
	return path;
}
