// SPDX-License-Identifier: MIT
// What the page's scripts share: the types of the data, numbers as text, and the tooltip.
"use strict";

/**
 * An array for each field, with an entry for each box. The root is first, a parent comes before
 * its children, and siblings are in order from the left. In a comparison, amounts are per run.
 * @typedef {object} BoxColumns
 * @property {number[]} parent -1 for the root
 * @property {number[]} label
 * @property {string[]} color
 * @property {number[]} width
 * @property {number[]} total
 * @property {number[]} self
 * @property {number[]} [ticks]
 * @property {number[]} [totalBefore]
 * @property {number[]} [selfBefore]
 */

/**
 * @typedef {object} FlameData
 * @property {string} unit "nanoseconds", "bytes", or what is counted
 * @property {number} base the amount that is 100%
 * @property {boolean} partial the narrowest boxes were left out
 * @property {{meaning: string, color: string}[]} legend
 * @property {[string, string][]} labels function and module
 * @property {BoxColumns} boxes
 */

/**
 * @typedef {object} TimelineData
 * @property {number} start nanoseconds from the start of the recording to the first column
 * @property {number} step nanoseconds a column
 * @property {number} untimed the amount that has no time
 * @property {{name: string, tid?: number, columns: number[]}[]} lanes
 */

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(string | Node)[]} children strings become text nodes
 * @returns {HTMLElement}
 */
function element(tag, className, ...children) {
	const made = document.createElement(tag);

	made.className = className;
	made.append(...children);
	return made;
}

/**
 * @param {number[]} numbers
 * @returns {number}
 */
function sum(numbers) {
	return numbers.reduce((total, number) => total + number, 0);
}

/**
 * @param {number} count
 * @param {string} noun in the singular
 * @returns {string}
 */
function formatCount(count, noun) {
	return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * As the tables have it: three significant digits.
 * @param {number} value
 * @param {number} step
 * @param {string[]} units
 * @returns {string}
 */
function formatScaled(value, step, units) {
	let unit = 0;

	for (; unit < units.length - 1 && Math.abs(value) >= 999.5; unit++)
		value /= step;
	const whole = unit === 0 || Math.abs(value) >= 999.5;

	return `${whole ? Math.round(value).toLocaleString("en") : value.toPrecision(3)} ${units[unit]}`;
}

/**
 * @param {number} amount
 * @param {string} unit
 * @returns {string}
 */
function formatAmount(amount, unit) {
	if (unit === "nanoseconds")
		return amount ? formatScaled(amount, 1000, ["ns", "us", "ms", "s"]) : "0";
	if (unit === "bytes")
		return formatScaled(amount, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
	return `${Math.round(amount).toLocaleString("en")} ${unit}`;
}

/**
 * Never a false 0 or 100.
 * @param {number} part
 * @param {number} whole
 * @returns {string}
 */
function formatShare(part, whole) {
	const percent = whole ? 100 * (part / whole) : 0;

	if (percent > 0 && percent < 0.05)
		return "<0.1%";
	return percent >= 99.95 && percent < 100 ? ">99.9%" : `${percent.toFixed(1)}%`;
}

/**
 * @param {MouseEvent} event
 * @param {string[]} lines the first is the heading
 */
function showTooltip(event, lines) {
	const tooltip = byId("tooltip"), gap = 14;
	const { clientWidth, clientHeight } = document.documentElement;

	tooltip.replaceChildren(...lines.map(line => element("div", "", line)));
	tooltip.hidden = false;
	const { offsetWidth, offsetHeight } = tooltip;
	const fitsBelow = event.clientY + gap + offsetHeight < clientHeight;
	const x = Math.min(event.clientX + gap, clientWidth - offsetWidth - gap);
	const y = event.clientY + (fitsBelow ? gap : -gap - offsetHeight);

	tooltip.style.transform = `translate(${Math.max(x, 0)}px, ${Math.max(y, 0)}px)`;
}

function hideTooltip() {
	byId("tooltip").hidden = true;
}
