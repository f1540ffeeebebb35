// SPDX-License-Identifier: MIT
// The head of the panel beside the graph: which function is chosen, and its figures.

/**
 * @param {Func | undefined} func
 * @param {string[]} figures
 * @param {FlameView} flame
 */
function showSubject(func, figures, flame) {
	const head = byId("subject");

	if (!func) {
		head.replaceChildren(element("p", "hint", "Choose a function in the graph or in a table."));
		return;
	}
	head.replaceChildren(button("", ["Next box"], () => flame.visitFunction(func)),
		element("h2", "", func.brief),
		element("p", "caption", [func.data.module, func.data.file].filter(Boolean).join(", ")),
		...figures.map(figure => element("p", "figure", figure)));
	if (!func.brief.includes(func.name)) {
		head.append(element("details", "",
			element("summary", "", "Whole name"), element("code", "", func.name)));
	}
}
