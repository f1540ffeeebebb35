// SPDX-License-Identifier: MIT
// Makes the tables sortable, and their functions a way into the flame graph.

/**
 * Numbers go from large to small first, and names upward. Empty cells stay last.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sortTable(table, heading) {
	const numeric = heading.classList.contains("number");
	const order = heading.getAttribute("aria-sort");
	const descending = order ? order === "ascending" : numeric;
	const collator = new Intl.Collator("en", { numeric: true });
	const keyed = Array.from(table.tBodies[0].rows, row => {
		const cell = row.cells[heading.cellIndex];

		return { row, key: (numeric ? cell.dataset.value : cell.textContent) ?? "" };
	});

	keyed.sort((a, b) => {
		if (!a.key || !b.key)
			return Number(!a.key) - Number(!b.key);
		return (descending ? -1 : 1) *
			(numeric ? Number(a.key) - Number(b.key) : collator.compare(a.key, b.key));
	});
	for (const { row } of keyed)
		table.tBodies[0].append(row);
	for (const other of table.rows[0].cells)
		other.removeAttribute("aria-sort");
	heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

/**
 * Turns the text of a cell into a button, which the keyboard can reach too.
 * @param {HTMLTableCellElement} cell
 * @param {() => void} action
 */
function makeButton(cell, action) {
	const button = element("button", "plain", ...cell.childNodes);

	button.addEventListener("click", action);
	cell.append(button);
}

/** @param {HTMLTableElement} table */
function makeSortable(table) {
	for (const heading of table.rows[0].cells) {
		if (heading.textContent)
			makeButton(heading, () => sortTable(table, heading));
	}
}

/**
 * @param {HTMLTableElement} table
 * @param {FlameView} view
 */
function linkFunctions(table, view) {
	const column = Array.from(table.rows[0].cells).findIndex(
		heading => heading.textContent === "Function");

	for (const row of column < 0 ? [] : table.tBodies[0].rows) {
		const name = row.cells[column].textContent;

		if (!name)
			continue;
		makeButton(row.cells[column], () => {
			view.search(`^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`);
			byId("flame").scrollIntoView();
			view.visitMatch();
		});
	}
}

/**
 * A long or wide table scrolls under its headings rather than stretching the page.
 * @param {HTMLTableElement} table
 */
function makeScrollable(table) {
	const frame = element("div", "scroller");

	table.replaceWith(frame);
	frame.append(table);
}
