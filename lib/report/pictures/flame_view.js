// SPDX-License-Identifier: MIT
// Draws the flame graph and answers mouse and keys. Only the boxes in sight are elements, so the
// cost of a redraw follows the size of the window rather than of the profile.

// In pixels.
const ROW_HEIGHT = 20;
const MIN_BOX_WIDTH = 1;
const MIN_REST_WIDTH = 4;
const MIN_NAMED_WIDTH = 24;
const MIN_SCOPE_WIDTH = 36;
const MEAN_LETTER_WIDTH = 6.5;

const SPARE_ROWS = 4;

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
		/** @type {WeakMap<Element, Box>} */
		this.boxOf = new WeakMap();

		this.listenToMouse();
		this.listenToKeys();
		window.addEventListener("resize", () => this.draw());
		this.graph.addEventListener("scroll", () => this.draw());
	}

	/**
	 * Catches up with the address.
	 * @param {FlameTree} tree
	 */
	update(tree) {
		const zoomed = tree.follow(this.address.get("zoom"));
		const chosen = tree.functions.byKey.get(this.address.get("function"));
		const isMoved = zoomed !== this.zoomed;

		this.search.update(tree);
		Object.assign(this, { tree, zoomed, chosen });
		if (isMoved)
			this.cursor = zoomed;

		byId("legend").replaceChildren(...tree.reading.legend.map(drawLegendKey));
		byId("caption").textContent = tree.root.width > 0 ? tree.reading.caption :
			"There are no samples to draw.";
		byId("reset").toggleAttribute("disabled", zoomed === tree.root);
		byId("current").hidden = !(tree.root.width > 0);
		this.describeCursor();
		this.draw();
		if (isMoved)
			this.scrollToCursor();
	}

	/**
	 * @param {Event} event
	 * @returns {Box | undefined}
	 */
	boxAt(event) {
		return this.boxOf.get(/** @type {Element} */ (event.target).closest(".box") ?? this.graph);
	}

	listenToMouse() {
		this.graph.addEventListener("click", event => {
			hideTooltip();
			this.choose(this.boxAt(event));
		});
		this.graph.addEventListener("mousemove", event => {
			const box = this.boxAt(event);

			if (box)
				showTooltip(event, [box.func.brief, ...this.tree.describe(box)]);
			else
				hideTooltip();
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
	 * @param {Box} zoomed
	 * @returns {number} the least width that is drawn under it
	 */
	leastWidth(zoomed) {
		return MIN_BOX_WIDTH * zoomed.width / Math.max(this.graph.clientWidth, 1);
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
			if (box.width < this.leastWidth(zoomed))
				zoomed = box;
		}
		this.zoomed = zoomed;
		this.cursor = box;
		this.address.set({ zoom: routeTo(zoomed) }, "replaceState");
		this.scrollToCursor();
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

	scrollToCursor() {
		const { graph } = this, top = this.cursor.depth * ROW_HEIGHT;

		if (top < graph.scrollTop || top + ROW_HEIGHT > graph.scrollTop + graph.clientHeight) {
			graph.scrollTop = top - graph.clientHeight / 2;
			this.draw();
		}
	}

	describeCursor() {
		byId("current").replaceChildren(element("b", "name", ...drawName(this.cursor.func)),
			...this.tree.describe(this.cursor).map(part => element("span", "", part)));
	}

	/**
	 * @param {Box} box
	 * @param {number} pixelsAcross
	 * @returns {HTMLElement}
	 */
	drawBox(box, pixelsAcross) {
		const { zoomed, search: { matches } } = this;
		const above = box.depth < zoomed.depth;
		const { left, width } = above ? zoomed : box;
		const name = fitName(box.func, pixelsAcross * width / zoomed.width);
		const drawn = element("div", name.length ? "box name" : "box", ...name);

		this.boxOf.set(drawn, box);
		drawn.classList.toggle("above", above);
		drawn.classList.toggle("cursor", box === this.cursor);
		drawn.classList.toggle("chosen", box.func === this.chosen);
		if (matches)
			drawn.classList.add(matches[box.func.index] ? "match" : "other");
		drawn.style.backgroundColor = this.tree.reading.colorOf(box);
		return this.place(drawn, box.depth, left, width);
	}

	/**
	 * Were its narrow children just left out, their room would look like the box's own code.
	 * @param {Box} box
	 * @param {number} leastWidth
	 * @returns {HTMLElement[]} one that stands for them all, if that is wide enough
	 */
	drawRest(box, leastWidth) {
		const narrow = this.tree.childrenOf(box).filter(child => child.width < leastWidth);
		const width = sum(narrow.map(child => child.width));

		if (width < MIN_REST_WIDTH / MIN_BOX_WIDTH * leastWidth)
			return [];
		const drawn = element("div", "rest");

		drawn.title = `${formatCount(narrow.length, "function")}, each too narrow to draw`;
		return [this.place(drawn, box.depth + 1, narrow[0].left, width)];
	}

	/**
	 * @param {HTMLElement} drawn
	 * @param {number} depth
	 * @param {number} left
	 * @param {number} width
	 * @returns {HTMLElement} the same
	 */
	place(drawn, depth, left, width) {
		drawn.style.top = `${depth * ROW_HEIGHT}px`;
		drawn.style.left = `${100 * (left - this.zoomed.left) / this.zoomed.width}%`;
		drawn.style.width = `${100 * width / this.zoomed.width}%`;
		return drawn;
	}

	draw() {
		const { tree, graph, zoomed } = this;
		const leastWidth = this.leastWidth(zoomed);
		const below = zoomed.width > 0 ? tree.subtree(zoomed, leastWidth) : [];
		const deepest = below[below.length - 1];
		const rows = deepest ? deepest.depth + 1 + Math.sign(tree.childrenOf(deepest).length) : 0;

		byId("boxes").style.height = `${rows * ROW_HEIGHT}px`;

		const { scrollTop, clientHeight, clientWidth } = graph;
		const first = scrollTop / ROW_HEIGHT - SPARE_ROWS;
		const last = (scrollTop + clientHeight) / ROW_HEIGHT + SPARE_ROWS;
		const drawn = document.createDocumentFragment();

		for (const box of lineage(zoomed).slice(0, -1).concat(below)) {
			if (box.depth < first || box.depth > last)
				continue;
			drawn.append(this.drawBox(box, clientWidth));
			if (box.depth >= zoomed.depth)
				drawn.append(...this.drawRest(box, leastWidth));
		}
		byId("boxes").replaceChildren(drawn);
	}
}

/**
 * @param {Func} func
 * @param {number} pixels
 * @returns {HTMLElement[]} the parts of its name that are worth drawing in so many
 */
function fitName(func, pixels) {
	const hasRoomForScope = pixels >= MEAN_LETTER_WIDTH * func.data.method.length + MIN_SCOPE_WIDTH;

	return pixels < MIN_NAMED_WIDTH ? [] : drawName(func).slice(hasRoomForScope ? 0 : -1);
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
