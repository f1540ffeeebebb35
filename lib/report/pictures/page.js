// SPDX-License-Identifier: MIT
// Brings the page to life. It comes last in the script.

/**
 * @param {string} id
 * @returns {any}
 */
function readData(id) {
	return JSON.parse(byId(id).textContent ?? "");
}

/** Buttons rather than links, since the fragment of the address has another use. */
function drawNavigation() {
	const sections = document.querySelectorAll("#races, #mpi, #timeline, #flame, #main-tables > *, #tables > *, #source");
	const shown = /** @type {HTMLElement[]} */ (Array.from(sections)).filter(section => !section.hidden);

	replaceStops(byId("sections"), ...shown.map(section =>
		button("plain", [section.querySelector("h2")?.textContent?.split(",")[0] ?? ""], () => {
			section.tabIndex = -1;
			section.focus({ preventScroll: true });
			section.scrollIntoView();
		})));
}

/**
 * A long listing scrolls under its headings, and starts at its hottest line.
 * @param {HTMLTableElement} table
 */
function frameListing(table) {
	const frame = element("div", "scroller");
	const shareCell = Array.from(table.rows[0].cells).findIndex(cell => cell.textContent === "Share");
	/** @type {(row: HTMLTableRowElement) => number} */
	const shareOf = row => Number(row.cells[shareCell].dataset.value ?? 0);
	const hottest = Array.from(table.rows).reduce((best, row) => shareOf(row) > shareOf(best) ? row : best);

	table.replaceWith(frame);
	frame.append(table);
	frame.scrollTop = hottest.offsetTop - frame.clientHeight / 2;
}

function startPage() {
	const address = new Address();
	const page = byId("comparison") ? new ComparisonPage(address, readData("comparison")) :
		new ProfilePage(address, new Profile(readData("profile"), readData("samples")));

	if (byId("mpi-data"))
		drawMpi(readData("mpi-data"));
	makeOneStop(byId("sections"), "button");
	address.onChange = () => {
		page.update();
		drawNavigation();
	};
	address.onChange();
	byId("source")?.querySelectorAll("table").forEach(frameListing);
}

startPage();
