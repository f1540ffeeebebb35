// SPDX-License-Identifier: MIT
// The page of a comparison. Its verdicts take every run, so its tables come ready made, as markup.

const NAME_TITLES = ["Function", "Timer", "Module"];
const TOTAL_COLUMN = { key: "all", title: "", value: () => "all" };

/** @typedef {{cells: HTMLTableCellElement[], className: string, func?: Func}} MarkupRow */

class ComparisonPage {
	/**
	 * @param {Address} address
	 * @param {ComparisonData} data
	 */
	constructor(address, data) {
		const functions = new Functions(data.functions);
		const tree = new FlameTree(functions, readChanges(data));

		this.address = address;
		this.tree = tree;
		this.namesakes = new Map(
			groupBy(functions.all, ({ name }) => name).map(group => [group[0].name, group]));
		this.flame = new FlameView(address, tree);
		this.showSubject = remember(this.describeSubject.bind(this));
		this.tables = Array.from(byId("main-tables").querySelectorAll("section"), section => {
			const table = this.takeTable(section);

			section.id = section.className;
			return { table, view: new TableView(address, section) };
		});
	}

	/** @param {Func | undefined} func */
	describeSubject(func) {
		const { tree } = this, paths = func ? tree.pathsThrough(tree.functions.only(func)) : [];
		const least = tree.reading.partial ? "at least " : "";

		showSubject(func, [`Total ${least}${tree.reading.describeTotal(paths)}`], this.flame);
	}

	/**
	 * @param {HTMLElement} section from html_write_table(); it loses the table
	 * @returns {Table<MarkupRow>}
	 */
	takeTable(section) {
		const markup = /** @type {HTMLTableElement} */ (section.querySelector("table"));
		const footer = section.querySelector(".omitted");
		const columns = Array.from(markup.rows[0].cells, readColumn);
		const [functionCell, timerCell, moduleCell] = NAME_TITLES.map(
			wanted => columns.findIndex(({ title }) => title === wanted));
		const nameCell = Math.max(functionCell, timerCell);
		const rows = Array.from(markup.tBodies[0].rows, ({ cells, className }) => ({
			cells: Array.from(cells),
			className,
			func: this.namesakes.get(cells[nameCell]?.textContent ?? "")?.find(
				({ data }) => moduleCell < 0 || data.module === cells[moduleCell].textContent),
		}));

		if (nameCell >= 0) {
			columns[nameCell].draw = ({ cells, func }) => [
				func ? drawFunctionButton(this.address, func) : cells[nameCell].textContent ?? "",
			];
		}
		const names = columns[nameCell] ?? columns[moduleCell] ?? TOTAL_COLUMN;

		markup.remove();
		footer?.remove();
		return {
			columns: [names, ...columns.filter(column => column !== names)],
			rows,
			classOf: ({ className }) => className,
			omitted: Number(footer?.textContent?.replace(/\D/g, "") ?? 0),
		};
	}

	update() {
		this.flame.update(this.tree);
		this.showSubject(this.flame.chosen);
		for (const { table, view } of this.tables)
			view.update(table);
	}
}

/**
 * @param {HTMLTableCellElement} heading
 * @param {number} index
 * @returns {Column<MarkupRow>}
 */
function readColumn(heading, index) {
	const title = heading.textContent ?? "", numeric = heading.classList.contains("number");

	return {
		key: title.toLowerCase() || "bar",
		title,
		numeric,
		value: ({ cells }) =>
			(numeric ? cells[index].dataset.value : cells[index].textContent) || undefined,
		draw: ({ cells }) => Array.from(cells[index].childNodes, child => child.cloneNode(true)),
	};
}
