// SPDX-License-Identifier: MIT
// Draws a lane of bars for each thread, and tells how to report on a span that is dragged across.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const PIXELS_PER_MARK = 90;

class TimelineView {
	/**
	 * @param {TimelineData} data
	 * @param {string} unit
	 */
	constructor(data, unit) {
		this.data = data;
		this.unit = unit;
		this.count = data.lanes[0].columns.length;
		/** @type {number | null} the column where a drag began */
		this.anchor = null;

		const peak = Math.max(...data.lanes.map(lane => Math.max(...lane.columns)), 1);
		const total = sum(data.lanes.map(lane => sum(lane.columns))) + data.untimed;

		// A thread that ran throughout fills its lane. Counts have no such ceiling.
		this.full = unit === "nanoseconds" ? data.step : peak;
		for (const lane of data.lanes) {
			byId("lanes").append(element("div", "lane",
				element("span", "name", lane.name, " ",
					element("small", "", String(lane.tid ?? ""))),
				this.drawTrack(lane),
				element("span", "share", formatShare(sum(lane.columns), total))));
		}
		byId("span").textContent = `A bar is ${formatAmount(data.step, "nanoseconds")}. ` +
			(data.untimed ? `${formatShare(data.untimed, total)} has no time. ` : "") +
			"Drag across a span for the options that select it.";
		this.drawAxis();
		window.addEventListener("resize", () => this.drawAxis());
	}

	/**
	 * @param {number} column
	 * @returns {number} the nanoseconds at its start
	 */
	time(column) {
		return this.data.start + column * this.data.step;
	}

	/**
	 * @param {TimelineData["lanes"][0]} lane
	 * @returns {HTMLElement}
	 */
	drawTrack(lane) {
		const full = Math.max(this.full, ...lane.columns);
		const bars = document.createElementNS(SVG_NAMESPACE, "svg");
		const path = document.createElementNS(SVG_NAMESPACE, "path");
		const track = element("div", "track", bars);
		// However little ran, it shows.
		const outline = lane.columns.map(
			amount => `V${amount > 0 ? Math.min(1 - amount / full, 0.94) : 1}h1`);

		path.setAttribute("d", `M0 1${outline.join("")}V1z`);
		bars.setAttribute("viewBox", `0 0 ${this.count} 1`);
		bars.setAttribute("preserveAspectRatio", "none");
		bars.append(path);
		this.listen(track, lane);
		return track;
	}

	/**
	 * @param {HTMLElement} track
	 * @param {TimelineData["lanes"][0]} lane
	 */
	listen(track, lane) {
		/** @type {(event: MouseEvent) => number} */
		const columnAt = event => {
			const { left, width } = track.getBoundingClientRect();
			const column = Math.floor(this.count * (event.clientX - left) / width);

			return Math.min(Math.max(column, 0), this.count - 1);
		};

		track.addEventListener("pointerdown", event => {
			track.setPointerCapture(event.pointerId);
			this.anchor = columnAt(event);
			this.select(this.anchor, this.anchor);
		});
		track.addEventListener("pointermove", event => {
			const column = columnAt(event);

			if (this.anchor !== null)
				this.select(Math.min(this.anchor, column), Math.max(this.anchor, column));
			showTooltip(event, [
				`${lane.name} ${lane.tid ?? ""}`,
				`${seconds(this.time(column))} to ${seconds(this.time(column + 1))}`,
				formatAmount(lane.columns[column], this.unit),
			]);
		});
		track.addEventListener("lostpointercapture", () => {
			this.anchor = null;
		});
		track.addEventListener("pointerleave", hideTooltip);
	}

	/**
	 * @param {number} first
	 * @param {number} last
	 */
	select(first, last) {
		const { style } = byId("lanes");
		const amount = sum(this.data.lanes.map(lane => sum(lane.columns.slice(first, last + 1))));
		const options = `--from ${seconds(this.time(first))} --to ${seconds(this.time(last + 1))}`;

		style.setProperty("--from", `${100 * first / this.count}%`);
		style.setProperty("--width", `${100 * (last + 1 - first) / this.count}%`);
		byId("span").replaceChildren(
			`This span holds ${formatAmount(amount, this.unit)}. To see it alone, report with `,
			element("code", "", options));
	}

	drawAxis() {
		const axis = byId("axis"), start = this.time(0), length = this.time(this.count) - start;
		const rough = length * PIXELS_PER_MARK / Math.max(axis.clientWidth, PIXELS_PER_MARK);
		const power = 10 ** Math.floor(Math.log10(rough));
		const step = power * ([1, 2, 5].find(factor => power * factor >= rough) ?? 10);
		const first = Math.ceil(start / step);
		const count = Math.floor((start + length) / step) - first + 1;

		axis.replaceChildren(...Array.from({ length: count }, (_, index) => {
			const time = (first + index) * step;
			const mark = element("span", "", seconds(time));

			mark.style.left = `${100 * (time - start) / length}%`;
			return mark;
		}));
	}
}

/**
 * @param {number} nanoseconds
 * @returns {string} exact, and as --from takes it
 */
function seconds(nanoseconds) {
	return `${(nanoseconds / 1e9).toFixed(9).replace(/\.?0+$/, "")}s`;
}
