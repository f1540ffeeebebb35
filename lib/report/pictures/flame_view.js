// SPDX-License-Identifier: MIT
// The flame graph's zoom, cursor and chosen function, and the mouse and keys that change them.

class FlameView {
	/**
	 * @param {Address} address
	 * @param {FlameTree} tree
	 */
	constructor(address, tree) {
		this.address = address;
		this.tree = tree;
		this.graph = byId("graph");
		this.search = new SearchField(address, tree.functions, () => this.visitMatch());
		this.zoomed = this.cursor = tree.root;
		/** @type {Func | undefined} */
		this.chosen = undefined;
		/** @type {{tree: FlameTree, wanted: Uint8Array, rest: Generator<Box, void>} | null} */
		this.tour = null;
		this.only = remember((/** @type {Func} */ func) => tree.functions.only(func));
		this.painter = new FlamePainter(this.graph);

		this.listenToMouse();
		this.listenToKeys();
	}

	/**
	 * Catches up with the address.
	 * @param {FlameTree} tree
	 */
	update(tree) {
		const zoomed = tree.follow(this.address.get("zoom"));
		const chosen = tree.functions.byKey.get(this.address.get("function"));

		if (zoomed !== this.zoomed)
			this.cursor = zoomed;
		Object.assign(this, { tree, zoomed, chosen });
		this.search.update(tree);

		byId("legend").replaceChildren(...tree.reading.legend.map(drawLegendKey));
		byId("caption").textContent = tree.root.width > 0 ? tree.reading.caption :
			"There are no samples to draw.";
		byId("reset").toggleAttribute("disabled", zoomed === tree.root);
		byId("current").hidden = !(tree.root.width > 0);
		this.describeCursor();
		this.painter.show(tree, zoomed, this.cursor, chosen, this.search.matches);
	}

	listenToMouse() {
		this.graph.addEventListener("click", event => {
			hideTooltip();
			this.choose(this.painter.boxAt(event));
		});
		this.graph.addEventListener("mousemove", event => {
			const box = this.painter.boxAt(event);

			if (box)
				showTooltip(event, [box.func.brief, ...this.tree.describe(box)]);
			else
				hideTooltip();
			this.graph.style.cursor = box ? "pointer" : "";
		});
		this.graph.addEventListener("mouseleave", hideTooltip);
		byId("reset").addEventListener("click", () => {
			this.address.set({ zoom: "" });
			this.graph.focus({ preventScroll: true });
		});
	}

	listenToKeys() {
		bindKeys(this.graph, {
			ArrowUp: () => this.moveTo(this.cursor.parent),
			ArrowDown: () => this.moveTo(this.childTowardZoom()),
			ArrowLeft: () => this.moveTo(this.tree.sibling(this.cursor, -1)),
			ArrowRight: () => this.moveTo(this.tree.sibling(this.cursor, 1)),
			Enter: () => this.choose(this.cursor),
			Backspace: () => this.address.set({ zoom: routeTo(this.zoomed.parent ?? this.zoomed) }),
			Escape: () => this.address.set({ zoom: "", search: "", function: "" }),
			n: () => this.visitMatch(),
		});
	}

	/** @returns {Box | undefined} the child on the way to the zoomed box, or the widest */
	childTowardZoom() {
		return lineage(this.zoomed).find(box => box.parent === this.cursor) ??
			this.tree.childrenOf(this.cursor)[0];
	}

	/**
	 * Zooms to the box, and chooses its function.
	 * @param {Box | undefined} box
	 */
	choose(box) {
		if (!box)
			return;
		const isMark = !box.func.data.module;

		this.address.set({ zoom: routeTo(box), function: isMark ? "" : box.func.key });
	}

	/**
	 * Moves the cursor, and zooms if the box cannot be seen otherwise.
	 * @param {Box | null | void} box
	 */
	moveTo(box) {
		let { zoomed } = this;

		if (!box)
			return;
		if (!lineage(zoomed).includes(box)) {
			if (!lineage(box).includes(zoomed))
				zoomed = box.parent ?? box;
			if (box.width < this.painter.leastWidth(zoomed))
				zoomed = box;
		}
		this.zoomed = zoomed;
		this.cursor = box;
		this.address.set({ zoom: routeTo(zoomed) }, "replaceState");
		this.graph.querySelector(".cursor")?.scrollIntoView({ block: "nearest" });
	}

	/** Goes to the next box that the search has found, or else that the chosen function has. */
	visitMatch() {
		if (this.search.matches)
			this.visit(this.search.matches);
		else if (this.chosen)
			this.visitFunction(this.chosen);
	}

	/** @param {Func} func */
	visitFunction(func) {
		this.visit(this.only(func));
	}

	/**
	 * Goes to the widest of their boxes, and on each further call to the next.
	 * @param {Uint8Array} wanted by function
	 */
	visit(wanted) {
		const { tree, tour } = this;
		let box = tour?.tree === tree && tour.wanted === wanted ? tour.rest.next().value : undefined;

		if (!box) {
			this.tour = { tree, wanted, rest: tree.boxesOf(wanted) };
			box = this.tour.rest.next().value;
		}
		if (box)
			this.graph.focus({ preventScroll: true });
		this.moveTo(box);
	}

	describeCursor() {
		byId("current").replaceChildren(element("b", "name", ...drawName(this.cursor.func)),
			...this.tree.describe(this.cursor).map(part => element("span", "", part)));
	}
}

/**
 * @param {LegendKey} key
 * @returns {HTMLElement}
 */
function drawLegendKey({ meaning, color }) {
	const swatch = element("i", "");

	swatch.style.background = color;
	return element("span", "", swatch, meaning);
}
