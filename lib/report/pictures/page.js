// SPDX-License-Identifier: MIT
// Brings the page to life. It comes last in the script.

function buildNavigation() {
	const headings = "main > section h2:not(.source h2), #tables h2";

	for (const heading of document.querySelectorAll(headings)) {
		const section = /** @type {HTMLElement} */ (heading.closest("section"));
		const link = element("a", "", heading.textContent ?? "");

		section.id = section.id || section.className;
		link.setAttribute("href", `#${section.id}`);
		document.querySelector("nav")?.append(link);
	}
}

function startPage() {
	/** @type {{flame: FlameData, timeline: TimelineData | null}} */
	const data = JSON.parse(byId("data").textContent ?? "");
	const view = byId("graph") && new FlameView(new FlameTree(data.flame));

	if (data.timeline)
		new TimelineView(data.timeline, data.flame.unit);
	for (const table of byId("tables").querySelectorAll("table")) {
		if (view)
			linkFunctions(table, view);
		makeSortable(table);
	}
	document.querySelectorAll("table").forEach(makeScrollable);
	buildNavigation();
}

startPage();
