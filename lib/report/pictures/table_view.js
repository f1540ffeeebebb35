// SPDX-License-Identifier: MIT
// A table that sorts, draws only its first rows, and is one stop for the Tab key.

const ROWS_AT_FIRST = 50;
const ROWS_AT_A_TIME = 100;
// Instances of one template read alike in brief, so a tooltip has the whole name if it can.
const MAX_TITLE_LENGTH = 1000;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key as in CSV, for --sort and the address
 * @property {string} title
 * @property {boolean} [numeric]
 * @property {(row: Row) => string | number | undefined} value what it sorts by
 * @property {(row: Row) => (string | Node)[]} [draw] by default, the value
 */

/**
 * The first column has the names.
 * @template Row
 * @typedef {object} Table
 * @property {Column<Row>[]} columns
 * @property {Row[]} rows in the order that they have until the reader sorts them
 * @property {(row: Row) => string} [classOf]
 * @property {number} [omitted] rows that the page does not have
 */

class TableView {
	/**
	 * @param {Address} address
	 * @param {HTMLElement} section gets the table as its last children; its id names the table
	 * @param {{sort?: string, top?: number}} options as on the command line
	 */
	constructor(address, section, options = {}) {
		this.address = address;
		this.section = section;
		this.options = options;
		this.sortKey = `sort-${section.id}`;
		this.scroller = element("div", "scroller");
		this.footer = element("p", "omitted");
		/** @type {Table<any> | null} */
		this.table = null;
		this.sort = "";
		// Asking the element would make the browser lay the page out once for each table.
		this.isScrolled = false;

		this.scroller.addEventListener("scroll", () => {
			this.isScrolled = this.scroller.scrollTop > 0;
		});
		section.append(this.scroller, this.footer);
		makeOneStop(this.scroller, "tr");
	}

	/**
	 * Draws it, unless neither it nor its order has changed.
	 * @param {Table<any> | null} table null hides the section
	 */
	update(table) {
		const sort = this.address.get(this.sortKey) || (this.options.sort?.toLowerCase() ?? "");

		this.section.hidden = !table;
		if (table === this.table && sort === this.sort)
			return;
		this.table = table;
		this.sort = sort;
		if (table)
			this.draw(table);
		else
			this.scroller.replaceChildren();
	}

	/** @param {Table<any>} table */
	draw(table) {
		const head = element("tr", "", ...table.columns.map(column => this.drawHeading(column)));
		const body = element("tbody", "");

		this.addRows(table, body, this.sortRows(table), this.options.top || ROWS_AT_FIRST);
		replaceStops(this.scroller, element("table", "", element("thead", "", head), body));
		if (this.isScrolled)
			this.scroller.scrollTop = 0;
	}

	/**
	 * @param {Table<any>} table
	 * @param {HTMLElement} body
	 * @param {any[]} rows those that it does not have yet
	 * @param {number} count how many of them to add
	 */
	addRows(table, body, rows, count) {
		const undrawn = rows.slice(count), rest = undrawn.length + (table.omitted ?? 0);

		for (const row of rows.slice(0, count)) {
			body.append(element("tr", table.classOf?.(row) ?? "", ...table.columns.map(
				({ numeric, value, draw }) => element("td", numeric ? "number" : "",
					...(draw?.(row) ?? [String(value(row) ?? "")])))));
		}
		this.footer.replaceChildren(...(rest ? [`and ${formatWhole(rest)} more`] : []));
		if (!undrawn.length)
			return;
		this.footer.append(" ", button("", ["Show more"], () => {
			const last = body.lastElementChild;

			this.addRows(table, body, undrawn, ROWS_AT_A_TIME);
			last?.nextElementSibling?.querySelector("button")?.focus();
		}));
	}

	/**
	 * Numbers go from large to small and names upward, or the other way after a "-".
	 * @param {Table<any>} table
	 * @returns {any[]} with the rows whose cell is empty last
	 */
	sortRows({ columns, rows }) {
		const column = columns.find(({ key }) => key === this.sort.replace(/^-/, ""));
		const direction = this.sort.startsWith("-") ? -1 : 1;

		if (!column)
			return rows;
		const collator = new Intl.Collator("en", { numeric: true });

		return rows.map(row => ({ row, key: column.value(row) })).sort(({ key: a }, { key: b }) => {
			if (a === undefined || b === undefined)
				return Number(a === undefined) - Number(b === undefined);
			return direction *
				(column.numeric ? Number(b) - Number(a) : collator.compare(`${a}`, `${b}`));
		}).map(({ row }) => row);
	}

	/**
	 * @param {Column<any>} column
	 * @returns {HTMLElement}
	 */
	drawHeading({ key, title, numeric }) {
		const heading = element("th", numeric ? "number" : "");
		const next = this.sort === key ? `-${key}` : key;
		const isAscending = this.sort === (numeric ? `-${key}` : key);

		if (title)
			heading.append(button("plain", [title], () => this.address.set({ [this.sortKey]: next })));
		if (this.sort === key || this.sort === `-${key}`)
			heading.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
		return heading;
	}
}

/**
 * @template Row
 * @param {Address} address
 * @param {(row: Row) => Func} funcOf
 * @returns {Column<Row>} of names that choose their function
 */
function functionColumn(address, funcOf) {
	return {
		key: "function",
		title: "Function",
		value: row => funcOf(row).brief,
		draw: row => [drawFunctionButton(address, funcOf(row))],
	};
}

/**
 * @param {Address} address
 * @param {Func} func
 * @returns {HTMLElement}
 */
function drawFunctionButton(address, func) {
	const drawn = button("plain name", drawName(func), () => {
		address.set({ function: func.key });
		byId("subject").scrollIntoView({ block: "nearest" });
	});

	drawn.title = func.name.length > MAX_TITLE_LENGTH ? func.brief : func.name;
	return drawn;
}
