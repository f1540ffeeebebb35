// SPDX-License-Identifier: MIT
// What the reader has narrowed the page to: in the address, and as buttons that take it back.

/** Each key is a label of tasks, and the same in the address. */
const NARROWING_LABELS = [
	{ key: "process", title: "Program", option: "--process " },
	{ key: "pid", title: "Process", option: "--process ", nameKey: "process" },
	{ key: "tid", title: "Thread", option: "--thread ", nameKey: "thread" },
	{ key: "cpu", title: "CPU", option: "--label cpu=" },
];

/**
 * @param {Address} address
 * @param {AxisData | undefined} axis
 * @returns {Narrowing}
 */
function readNarrowing(address, axis) {
	/** @type {[string, string][]} */
	const labels = NARROWING_LABELS.map(({ key }) => [key, address.get(key)]);

	return { labels: labels.filter(([, wanted]) => wanted), columns: axis ? readSpan(address, axis) : null };
}

/**
 * @param {Address} address
 * @param {AxisData} axis
 * @returns {[number, number] | null} the columns nearest to the span in the address
 */
function readSpan(address, { start, step, columns }) {
	const [first, end] = ["from", "to"].map(
		key => Math.round((parseFloat(address.get(key)) * 1e9 - start) / step));

	if (isNaN(first) && isNaN(end))
		return null;
	return [clamp(first || 0, 0, columns), clamp(isNaN(end) ? columns : end, 0, columns)];
}

/**
 * @param {AxisData} axis
 * @param {number} column
 * @returns {string} the time at its start: exact, and as --from takes it
 */
function formatColumn({ start, step }, column) {
	return formatSeconds(start + column * step);
}

/**
 * @param {Address} address
 * @param {string} key
 * @param {Task} task
 * @param {(string | Node)[]} children
 * @returns {HTMLElement} it narrows the page to the task's label, and a second time widens it
 */
function drawNarrowingButton(address, key, task, children) {
	const wanted = String(task[key]);

	return button("plain", children, () => address.set({ [key]: address.get(key) === wanted ? "" : wanted }));
}

/**
 * @param {Address} address
 * @param {ChosenSamples} chosen
 * @param {Narrowing} narrowing
 */
function showNarrowing(address, { profile: { data }, base, value }, { labels, columns }) {
	const wanted = new Map(labels), bar = byId("narrowing");
	const parts = NARROWING_LABELS.filter(({ key }) => wanted.has(key)).map(({ key, title, option, nameKey }) => {
		const text = String(wanted.get(key));
		const name = nameKey && data.tasks.filter(task => String(task[key]) === text).pop()?.[nameKey];

		return { keys: [key], text: [title, name, text].filter(Boolean).join(" "), option: option + quoteWord(text) };
	});

	if (columns && data.axis) {
		const from = formatColumn(data.axis, columns[0]), to = formatColumn(data.axis, columns[1]);

		parts.push({ keys: ["from", "to"], text: `${from} to ${to}`, option: `--from ${from} --to ${to}` });
	}
	bar.hidden = !parts.length;
	bar.replaceChildren("Only ", ...parts.map(({ keys, text }) => {
		const chip = button("chip", [text], () => {
			address.set(Object.fromEntries(keys.map(key => [key, ""])));
			byId("graph").focus({ preventScroll: true });
		});

		chip.title = "Show the rest again";
		return chip;
	}), element("span", "", `${formatAmount(base.weight, value.unit)} is 100%`),
	element("code", "", parts.map(({ option }) => option).join(" ")));
}

/**
 * @param {string} word
 * @returns {string} as a shell takes it
 */
function quoteWord(word) {
	return /^[\w.+:/-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`;
}
