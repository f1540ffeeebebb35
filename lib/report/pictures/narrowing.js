// SPDX-License-Identifier: MIT
// What the reader has narrowed the page to: in the address, and as buttons that take it back.

/**
 * Each key is a label of tasks, and the same in the address.
 * @type {Record<string, {title: string, option: string, nameKey?: string}>}
 */
const NARROWING_LABELS = {
	process: { title: "Program", option: "--process " },
	pid: { title: "Process", option: "--process ", nameKey: "process" },
	tid: { title: "Thread", option: "--thread ", nameKey: "thread" },
	cpu: { title: "CPU", option: "--label cpu=" },
	rank: { title: "Rank", option: "--label rank=" },
};

/**
 * @param {Address} address
 * @param {AxisData | undefined} axis
 * @returns {Narrowing}
 */
function readNarrowing(address, axis) {
	/** @type {[string, string][]} */
	const labels = Object.keys(NARROWING_LABELS).map(key => [key, address.get(key)]);

	return {
		labels: labels.filter(([, wanted]) => wanted),
		columns: axis ? readSpan(address, axis) : null,
	};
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

	return button("plain", children,
		() => address.set({ [key]: address.get(key) === wanted ? "" : wanted }));
}

/**
 * @param {ProfileData} data
 * @param {Narrowing} narrowing
 * @returns {{keys: string[], text: string, option: string}[]} its parts, with their keys in the address
 */
function describeNarrowing({ tasks, axis }, { labels, columns }) {
	const parts = labels.map(([key, wanted]) => {
		const { title, option, nameKey } = NARROWING_LABELS[key];
		const name = nameKey && tasks.filter(task => String(task[key]) === wanted).pop()?.[nameKey];
		const text = [title, name, wanted].filter(Boolean).join(" ");

		return { keys: [key], text, option: option + quoteWord(wanted) };
	});

	if (!columns || !axis)
		return parts;
	const [from, to] = columns.map(column => formatColumn(axis, column));

	parts.push({ keys: ["from", "to"], text: `${from} to ${to}`, option: `--from ${from} --to ${to}` });
	return parts;
}

/**
 * @param {Address} address
 * @param {ChosenSamples} chosen
 * @param {Narrowing} narrowing
 */
function showNarrowing(address, { profile, base, value }, narrowing) {
	const parts = describeNarrowing(profile.data, narrowing), bar = byId("narrowing");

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
