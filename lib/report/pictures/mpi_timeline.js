// SPDX-License-Identifier: MIT
// A lane for each rank, with its calls of MPI, and a line for each message. There are too many for
// elements, so they are painted.

const RANK_NAME_WIDTH = 64, RANK_AXIS_HEIGHT = 18;
const MAX_RANK_HEIGHT = 34, RANKS_HEIGHT = 520, RANK_LABEL_HEIGHT = 14;
const SHORTEST_VIEW_NS = 200;
// More lines than this would hide the calls, so then they fade.
const CLEAR_LINES = 300;

/** The first that fits a call's name gives it its colour. */
const CALL_KINDS = [
	{ meaning: "start and end", color: "#9aa3b0", pattern: /_(Init|Finalize)/ },
	{ meaning: "wait or test", color: "#e0605a", pattern: /_(Wait|Test|I?m?probe)/i },
	{ meaning: "send", color: "#58b07a", pattern: /send(_init)?(_c)?$|_Start/i },
	{ meaning: "receive", color: "#f0a640", pattern: /recv/i },
	{ meaning: "one-sided or file", color: "#b58be0", pattern: /_(Win|File|R?put|R?get|R?acc|Fetch|Compare)/i },
	{ meaning: "collective", color: "#5b9be8", pattern: /./ },
];

/** @typedef {{start: number, end: number, name: number}} RankCall */

class RankTimeline {
	/** @param {RankTimelineData} data */
	constructor(data) {
		this.data = data;
		this.kinds = data.names.map(name => CALL_KINDS.find(({ pattern }) => pattern.test(name)) ?? CALL_KINDS[0]);
		this.messages = splitRecords(data.messages, 5);
		/** @type {RankCall[][]} */
		this.lanes = data.lanes.map(({ calls }) => {
			let start = 0;

			return splitRecords(calls, 3).map(([step, duration, name]) =>
				({ start: start += step, end: start + duration, name }));
		});
		this.laneHeight = clamp(RANKS_HEIGHT / this.lanes.length, 0.25, MAX_RANK_HEIGHT);
		this.whole = this.spanOf(() => true);
		// Starting MPI can take longer than all the rest.
		this.opening = this.spanOf(({ name }) => this.kinds[name] !== CALL_KINDS[0]);
		/** @type {[number, number]} */
		this.view = [...this.opening];
		this.canvas = document.createElement("canvas");
		this.status = element("output", "");
		this.addElements();
		this.listen();
	}

	/**
	 * @param {(call: RankCall) => boolean} counts
	 * @returns {[number, number]} from the first of those calls to the last, or else of all
	 */
	spanOf(counts) {
		const all = this.lanes.flat(), calls = all.some(counts) ? all.filter(counts) : all;
		const start = calls.reduce((least, call) => Math.min(least, call.start), calls[0]?.start ?? 0);

		return [start, calls.reduce((most, call) => Math.max(most, call.end), start + SHORTEST_VIEW_NS)];
	}

	addElements() {
		const { shortest, stride } = this.data;
		const legend = CALL_KINDS.filter(kind => this.kinds.includes(kind)).map(({ meaning, color }) => {
			const swatch = element("i", "");

			swatch.style.background = color;
			return element("span", "", swatch, meaning);
		});

		this.canvas.tabIndex = 0;
		this.canvas.setAttribute("role", "application");
		this.canvas.setAttribute("aria-label", "Calls and messages of each rank");
		this.canvas.style.height = `${this.lanes.length * this.laneHeight + RANK_AXIS_HEIGHT}px`;
		byId("mpi-lanes").append(this.canvas, element("p", "legend", ...legend, this.status), element("p", "caption",
			"A line goes from the start of a send to the end of its receive; between calls, a rank runs its own code. " +
			"Drag across a span to zoom in; a double click or Esc zooms out. Keys: + and -, arrows." +
			(shortest ? ` Calls under ${formatNumber(shortest, "nanoseconds")} are left out.` : "") +
			(stride > 1 ? ` One message in ${formatWhole(stride)} is drawn.` : "") +
			(shortest || stride > 1 ? " The file of --trace has all." : "")));
	}

	listen() {
		const { canvas } = this;
		/** @type {number | null} */
		let anchor = null;
		/** @type {(left: number, right: number) => void} moves each end by a part of the view */
		const move = (left, right) => {
			const [from, to] = this.view;

			this.show(from + left * (to - from), to + right * (to - from));
		};

		canvas.addEventListener("pointerdown", event => {
			if (event.button)
				return;
			canvas.setPointerCapture(event.pointerId);
			anchor = event.offsetX;
		});
		canvas.addEventListener("pointermove", event => {
			if (anchor !== null)
				this.draw([anchor, event.offsetX]);
			showTooltip(event, this.describe(event.offsetX, event.offsetY));
		});
		canvas.addEventListener("pointerup", ({ offsetX }) => {
			const ends = [anchor ?? offsetX, offsetX].map(x => this.timeAt(x));

			if (anchor !== null && Math.abs(offsetX - anchor) > 3)
				this.show(Math.min(...ends), Math.max(...ends));
		});
		canvas.addEventListener("lostpointercapture", () => {
			anchor = null;
			this.draw();
		});
		canvas.addEventListener("pointerleave", hideTooltip);
		canvas.addEventListener("dblclick", () => this.show(...this.opening));
		bindKeys(canvas, {
			"+": () => move(0.25, -0.25),
			"-": () => move(-0.5, 0.5),
			ArrowLeft: () => move(-0.2, -0.2),
			ArrowRight: () => move(0.2, 0.2),
			Escape: () => this.show(...this.opening),
		});
		window.addEventListener("resize", () => this.draw());
		matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 */
	show(from, to) {
		const [first, last] = this.whole, length = clamp(to - from, SHORTEST_VIEW_NS, last - first);
		const start = clamp(from, first, last - length);

		this.view = [start, start + length];
		this.draw();
	}

	/** @returns {number} */
	pixelsPerNs() {
		return Math.max(this.canvas.clientWidth - RANK_NAME_WIDTH, 1) / (this.view[1] - this.view[0]);
	}

	/**
	 * @param {number} x
	 * @returns {number}
	 */
	timeAt(x) {
		return this.view[0] + (x - RANK_NAME_WIDTH) / this.pixelsPerNs();
	}

	/**
	 * @param {number} x
	 * @param {number} y
	 * @returns {string[]}
	 */
	describe(x, y) {
		const lane = clamp(Math.floor(y / this.laneHeight), 0, this.lanes.length - 1);
		const time = this.timeAt(x), slack = 1 / this.pixelsPerNs();
		const call = this.lanes[lane].find(({ start, end }) => start - slack <= time && time <= end + slack);
		const where = `rank ${this.data.lanes[lane].rank} at ${formatSeconds(Math.round(time))}`;

		if (!call)
			return [this.data.shortest ? "No long call" : "Outside MPI", where];
		const messages = this.messages.flatMap(([from, to, sent, took, bytes]) => [
			...(from === lane && call.start <= sent && sent < call.end ? [[bytes, "to", to]] : []),
			...(to === lane && call.start < sent + took && sent + took <= call.end ? [[bytes, "from", from]] : []),
		]).slice(0, MAX_CHART_LABELS).map(([bytes, direction, peer]) =>
			`${formatNumber(Number(bytes), "bytes")} ${direction} rank ${this.data.lanes[Number(peer)].rank}`);

		return [this.data.names[call.name], where, formatNumber(call.end - call.start, "nanoseconds"), ...messages];
	}

	/** @param {[number, number]} [marked] pixels */
	draw(marked) {
		const { canvas } = this, style = getComputedStyle(canvas);
		const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
		const [from, to] = this.view, scale = this.pixelsPerNs();
		/** @type {(time: number) => number} */
		const xOf = time => RANK_NAME_WIDTH + (time - from) * scale;

		canvas.width = canvas.clientWidth * devicePixelRatio;
		canvas.height = canvas.clientHeight * devicePixelRatio;
		pen.scale(devicePixelRatio, devicePixelRatio);
		pen.font = `11px ${style.fontFamily}`;
		pen.textBaseline = "middle";
		pen.fillStyle = style.getPropertyValue("--faint");
		this.paintLabels(pen, xOf);
		pen.rect(RANK_NAME_WIDTH, 0, canvas.clientWidth, canvas.clientHeight);
		pen.clip();
		this.lanes.forEach((calls, lane) => this.paintLane(pen, xOf, calls, lane, style.getPropertyValue("--stripe")));
		pen.strokeStyle = style.color;
		const lines = this.paintMessages(pen, xOf);

		if (marked) {
			pen.fillStyle = "#4a8be855";
			pen.fillRect(marked[0], 0, marked[1] - marked[0], canvas.clientHeight - RANK_AXIS_HEIGHT);
		}
		this.status.textContent = `${formatNumber(to - from, "nanoseconds")} with ${formatCount(lines, "message")}`;
	}

	/**
	 * @param {CanvasRenderingContext2D} pen
	 * @param {(time: number) => number} xOf
	 */
	paintLabels(pen, xOf) {
		const { laneHeight, lanes } = this, width = this.canvas.clientWidth;

		for (let lane = 0; lane < lanes.length; lane += Math.ceil(RANK_LABEL_HEIGHT / laneHeight))
			pen.fillText(`rank ${this.data.lanes[lane].rank}`, 0, lane * laneHeight + Math.max(laneHeight, RANK_LABEL_HEIGHT) / 2);
		for (const time of roundTimes(this.view[0], this.view[1] - this.view[0], width - RANK_NAME_WIDTH)) {
			const text = formatSeconds(time), half = pen.measureText(text).width / 2;

			if (xOf(time) + half < width)
				pen.fillText(text, xOf(time) - half, lanes.length * laneHeight + RANK_AXIS_HEIGHT / 2);
		}
	}

	/**
	 * A call that is narrower than a pixel is the paler for it, so that many do not look like a long one.
	 * @param {CanvasRenderingContext2D} pen
	 * @param {(time: number) => number} xOf
	 * @param {RankCall[]} calls
	 * @param {number} lane
	 * @param {string} ground
	 */
	paintLane(pen, xOf, calls, lane, ground) {
		const gap = this.laneHeight > RANK_LABEL_HEIGHT ? this.laneHeight / 6 : 0;
		const top = lane * this.laneHeight + gap, height = this.laneHeight - 2 * gap;
		const [from, to] = this.view;

		pen.fillStyle = ground;
		pen.fillRect(RANK_NAME_WIDTH, top, this.canvas.clientWidth, height);
		for (const { start, end, name } of calls) {
			if (end < from || start > to)
				continue;
			const left = xOf(Math.max(start, from)), width = xOf(Math.min(end, to)) - left;
			const text = this.data.names[name];

			pen.fillStyle = this.kinds[name].color;
			pen.fillRect(left, top, Math.max(width, calls.length < CLEAR_LINES ? 1 : 0.05), height);
			if (gap && width > RANK_NAME_WIDTH && pen.measureText(text).width + 8 < width) {
				pen.fillStyle = "#1c2128";
				pen.fillText(text, left + 4, top + height / 2);
			}
		}
	}

	/**
	 * @param {CanvasRenderingContext2D} pen
	 * @param {(time: number) => number} xOf
	 * @returns {number} how many are in view
	 */
	paintMessages(pen, xOf) {
		const inView = this.messages.filter(([, , sent, took]) => sent <= this.view[1] && sent + took >= this.view[0]);

		pen.globalAlpha = clamp(CLEAR_LINES / inView.length, 0.03, 0.8);
		for (const [from, to, sent, took] of inView) {
			pen.beginPath();
			pen.moveTo(xOf(sent), (from + 0.5) * this.laneHeight);
			pen.lineTo(xOf(sent + took), (to + 0.5) * this.laneHeight);
			pen.stroke();
		}
		pen.globalAlpha = 1;
		return inView.length;
	}
}
