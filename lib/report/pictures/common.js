// SPDX-License-Identifier: MIT
// What the page's scripts share: elements, collections, numbers as text, and the tooltip.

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
 * @param {string} className
 * @param {(string | Node)[]} children
 * @param {() => void} action
 * @returns {HTMLElement}
 */
function button(className, children, action) {
	const made = element("button", className, ...children);

	made.addEventListener("click", action);
	return made;
}

/**
 * @param {HTMLElement} toggle
 * @param {boolean} isPressed
 */
function setPressed(toggle, isPressed) {
	toggle.setAttribute("aria-pressed", String(isPressed));
}

/**
 * @template {any[]} Inputs
 * @template Result
 * @param {(...inputs: Inputs) => Result} compute
 * @returns {(...inputs: Inputs) => Result} it computes only if the inputs are not the last ones
 */
function remember(compute) {
	/** @type {{inputs: Inputs, result: Result} | undefined} */
	let last;

	return (...inputs) => {
		if (!last || last.inputs.some((input, index) => input !== inputs[index]))
			last = { inputs, result: compute(...inputs) };
		return last.result;
	};
}

/**
 * @template Key, Value
 * @param {Map<Key, Value>} map
 * @param {Key} key
 * @param {() => Value} make gives the value for a key that is new
 * @returns {Value}
 */
function obtain(map, key, make) {
	let value = map.get(key);

	if (value === undefined)
		map.set(key, value = make());
	return value;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => unknown} keyOf
 * @returns {Item[][]}
 */
function groupBy(items, keyOf) {
	/** @type {Map<unknown, Item[]>} */
	const groups = new Map();

	for (const item of items)
		obtain(groups, keyOf(item), () => []).push(item);
	return [...groups.values()];
}

/**
 * @param {number} number
 * @param {number} low
 * @param {number} high
 * @returns {number}
 */
function clamp(number, low, high) {
	return Math.min(Math.max(number, low), high);
}

/**
 * @param {number[]} numbers
 * @returns {number}
 */
function sum(numbers) {
	return numbers.reduce((total, number) => total + number, 0);
}

/** @returns {Amount} */
function noAmount() {
	return { weight: 0, ticks: 0 };
}

/**
 * @param {Amount} total
 * @param {Amount} amount
 */
function addAmount(total, amount) {
	total.weight += amount.weight;
	total.ticks += amount.ticks;
}

/**
 * @param {Amount[]} amounts
 * @returns {Amount}
 */
function sumAmounts(amounts) {
	const total = noAmount();

	for (const amount of amounts)
		addAmount(total, amount);
	return total;
}

/**
 * @param {number} number
 * @returns {string} whole, and with commas
 */
function formatWhole(number) {
	return String(Math.round(number)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} count
 * @param {string} noun in the singular
 * @returns {string}
 */
function formatCount(count, noun) {
	return `${formatWhole(count)} ${noun}${count === 1 ? "" : "s"}`;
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

	return `${whole ? formatWhole(value) : value.toPrecision(3)} ${units[unit]}`;
}

/**
 * @param {number} amount
 * @param {string} unit
 * @returns {string}
 */
function formatNumber(amount, unit) {
	if (unit === "nanoseconds")
		return amount ? formatScaled(amount, 1000, ["ns", "us", "ms", "s"]) : "0";
	if (unit === "bytes")
		return formatScaled(amount, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
	return formatWhole(amount);
}

/**
 * @param {number} amount
 * @param {string} unit
 * @returns {string} as from formatNumber(), but a count says of what
 */
function formatAmount(amount, unit) {
	const number = formatNumber(amount, unit);

	return unit === "nanoseconds" || unit === "bytes" ? number : `${number} ${unit}`;
}

/**
 * @param {number} nanoseconds
 * @returns {string} exact, and as --from takes it
 */
function formatSeconds(nanoseconds) {
	return `${(nanoseconds / 1e9).toFixed(9).replace(/\.?0+$/, "")}s`;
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
