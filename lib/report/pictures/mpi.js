// SPDX-License-Identifier: MIT
// The page's section on MPI: charts of the traffic between ranks and of the sizes of messages.

/**
 * @typedef {object} TrafficData
 * @property {number} ranks
 * @property {number} width how many ranks share a row, and a column
 * @property {number[]} cells for each its row, column, messages and bytes
 */

/**
 * @typedef {object} RankTimelineData times are in nanoseconds
 * @property {string[]} names of calls
 * @property {{rank: number, calls: number[]}[]} lanes for each call its start less that of the one
 * before, its duration and its name
 * @property {number[]} messages for each its two lanes, when it was sent, how long it took, and its bytes
 * @property {number} shortest calls that took less are left out
 * @property {number} stride only one message in so many is there
 */

/**
 * @typedef {object} MpiData
 * @property {TrafficData} traffic
 * @property {number[]} sizes for each the most bytes that it stands for, its messages and their bytes
 * @property {RankTimelineData} [timeline]
 */

const MAX_CHART_LABELS = 8;

/**
 * @param {number[]} numbers
 * @param {number} length
 * @returns {number[][]} those numbers, so many at a time
 */
function splitRecords(numbers, length) {
	return Array.from({ length: numbers.length / length },
		(_, index) => numbers.slice(index * length, (index + 1) * length));
}

/**
 * @param {HTMLElement} drawn
 * @param {string[]} lines
 */
function explainOnHover(drawn, lines) {
	drawn.setAttribute("role", "img");
	drawn.setAttribute("aria-label", lines.join(", "));
	drawn.addEventListener("pointermove", event => showTooltip(event, lines));
	drawn.addEventListener("pointerleave", hideTooltip);
}

/**
 * @param {HTMLElement} drawn
 * @param {number} row
 * @param {number} column
 * @returns {HTMLElement} it, in that place of a grid
 */
function placeInGrid(drawn, row, column) {
	drawn.style.gridArea = `${row + 1} / ${column + 1}`;
	return drawn;
}

/**
 * @param {TrafficData} traffic
 * @returns {HTMLElement}
 */
function drawTraffic({ ranks, width, cells }) {
	const count = Math.ceil(ranks / width), flows = splitRecords(cells, 4);
	const most = Math.max(...flows.map(([, , , bytes]) => bytes), 1);
	const grid = element("div", "matrix");
	/** @type {(index: number) => string} */
	const name = index => width > 1 ?
		`ranks ${index * width} to ${Math.min((index + 1) * width, ranks) - 1}` : `rank ${index}`;

	grid.style.setProperty("--count", String(count));
	for (let index = 0; index < count; index += Math.ceil(count / MAX_CHART_LABELS)) {
		grid.append(placeInGrid(element("small", "", String(index * width)), 0, index + 1),
			placeInGrid(element("small", "sender", String(index * width)), index + 1, 0));
	}
	grid.append(element("div", "ground"));
	for (const [from, to, messages, bytes] of flows) {
		const cell = placeInGrid(element("i", ""), from + 1, to + 1);

		cell.style.opacity = String(0.15 + 0.85 * bytes / most);
		explainOnHover(cell, [`From ${name(from)} to ${name(to)}`,
			formatCount(messages, "message"), formatNumber(bytes, "bytes")]);
		grid.append(cell);
	}
	return element("section", "traffic", element("h2", "", "Traffic"), grid, element("p", "caption",
		`From the rank of a row to that of a column. The strongest is ${formatNumber(most, "bytes")}.`));
}

/**
 * @param {number[]} sizes
 * @returns {HTMLElement}
 */
function drawSizes(sizes) {
	const classes = splitRecords(sizes, 3), most = Math.max(...classes.map(([, messages]) => messages));
	const rows = classes.flatMap(([size, messages, bytes]) => {
		const bar = element("i", ""), title = formatNumber(size, "bytes");

		bar.style.width = `${100 * messages / most}%`;
		explainOnHover(bar, [`Up to ${title}`, formatCount(messages, "message"), formatNumber(bytes, "bytes")]);
		return [element("small", "", title), element("div", "", bar), element("small", "", formatWhole(messages))];
	});

	return element("section", "sizes", element("h2", "", "Message sizes"), element("div", "histogram", ...rows),
		element("p", "caption", "Messages of up to that size, and more than half of it."));
}

/** @param {MpiData} data */
function drawMpi({ traffic, sizes, timeline }) {
	if (sizes.length)
		byId("mpi-parts").append(drawTraffic(traffic), drawSizes(sizes));
	if (timeline)
		new RankTimeline(timeline).draw();
	else
		byId("mpi-lanes").append(element("p", "hint", "Hint: add --trace FILE to see each call and message in time."));
}
