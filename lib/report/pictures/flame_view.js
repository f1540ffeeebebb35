// SPDX-License-Identifier: MIT
// Draws the flame graph and answers mouse and keys. Only the boxes in sight are elements, so the
// cost of a redraw follows the size of the window rather than of the profile.

// In pixels.
const ROW_HEIGHT = 20;
const MIN_BOX_WIDTH = 1;
const MIN_NAMED_WIDTH = 24;

const SPARE_ROWS = 10;

class FlameView {
	/** @param {FlameTree} tree */
	constructor(tree) {
		this.tree = tree;
		this.graph = byId("graph");
		this.input = /** @type {HTMLInputElement} */ (byId("search"));
		this.zoomed = 0;
		this.cursor = 0;
		this.pixelsAcross = 0;
		/** @type {Matches | null} */
		this.matches = null;
		this.nextMatch = 0;

		for (const { meaning, color } of tree.data.legend) {
			const swatch = element("i", "");

			swatch.style.background = color;
			byId("legend").append(element("span", "", swatch, meaning));
		}
		this.listenToMouse();
		this.listenToKeys();
		this.moveTo(0);
		window.addEventListener("resize", () => this.draw());
		this.graph.addEventListener("scroll", () => this.draw());
	}

	/**
	 * @param {Event} event
	 * @returns {number | undefined}
	 */
	boxAt(event) {
		const { box } = /** @type {HTMLElement} */ (event.target).dataset;

		return box === undefined ? undefined : Number(box);
	}

	listenToMouse() {
		this.graph.addEventListener("click", event => {
			const box = this.boxAt(event);

			hideTooltip();
			if (box !== undefined)
				this.zoom(box);
		});
		this.graph.addEventListener("mousemove", event => {
			const box = this.boxAt(event);

			if (box === undefined)
				hideTooltip();
			else
				showTooltip(event, this.tree.describe(box));
		});
		this.graph.addEventListener("mouseleave", hideTooltip);
		byId("reset").addEventListener("click", () => {
			this.zoom(0);
			this.graph.focus();
		});
	}

	listenToKeys() {
		const { tree, input } = this;
		const reset = () => {
			this.search("");
			this.zoom(0);
		};

		bindKeys(this.graph, {
			ArrowUp: () => this.moveTo(tree.parent[this.cursor]),
			ArrowDown: () => this.moveTo(this.childTowardZoom()),
			ArrowLeft: () => this.moveTo(tree.sibling(this.cursor, -1)),
			ArrowRight: () => this.moveTo(tree.sibling(this.cursor, 1)),
			Enter: () => this.zoom(this.cursor),
			Backspace: () => this.zoom(Math.max(tree.parent[this.zoomed], 0)),
			Escape: reset,
			n: () => this.visitMatch(),
		});
		bindKeys(input, {
			Enter: () => this.visitMatch(),
			Escape: () => {
				this.search("");
				this.graph.focus();
			},
		});
		input.addEventListener("input", () => this.search(input.value));
		document.addEventListener("keydown", event => {
			if (event.key === "/" && event.target !== input) {
				event.preventDefault();
				input.focus();
				input.select();
			}
		});
	}

	/** @returns {number | undefined} the child on the way to the zoomed box, or the widest */
	childTowardZoom() {
		const { tree, zoomed, cursor } = this;

		return [zoomed, ...tree.ancestors(zoomed)].find(box => tree.parent[box] === cursor) ??
			tree.children[cursor][0];
	}

	/** @returns {number} how much of the profile a pixel stands for */
	pixel() {
		return this.tree.width[this.zoomed] / Math.max(this.graph.clientWidth, 1);
	}

	/** @param {number} box */
	zoom(box) {
		this.zoomed = box;
		this.moveTo(box);
	}

	/**
	 * Moves the cursor, and zooms if the box cannot be seen otherwise.
	 * @param {number | undefined} box
	 */
	moveTo(box) {
		const { tree, graph } = this;

		if (box === undefined || box < 0)
			return;
		if (box !== this.zoomed && !tree.ancestors(this.zoomed).includes(box)) {
			if (!tree.ancestors(box).includes(this.zoomed))
				this.zoomed = tree.parent[box];
			if (tree.width[box] < MIN_BOX_WIDTH * this.pixel())
				this.zoomed = box;
		}
		this.cursor = box;
		byId("current").replaceChildren(
			...tree.describe(box).map(part => element("span", "", part, " ")));
		byId("reset").toggleAttribute("disabled", this.zoomed === 0);
		this.draw();

		const top = tree.depth[box] * ROW_HEIGHT;

		if (top < graph.scrollTop || top + ROW_HEIGHT > graph.scrollTop + graph.clientHeight) {
			graph.scrollTop = top - graph.clientHeight / 2;
			this.draw();
		}
	}

	/** @param {string} query */
	search(query) {
		if (this.input.value !== query)
			this.input.value = query;
		this.matches = query ? this.tree.search(query) : null;
		this.nextMatch = 0;
		byId("matched").textContent = this.matches && this.tree.describeMatches(this.matches);
		this.draw();
	}

	visitMatch() {
		const boxes = this.matches?.outermost;

		if (!boxes?.length)
			return;
		this.graph.focus();
		this.moveTo(boxes[this.nextMatch++ % boxes.length]);
	}

	/**
	 * @param {number} box
	 * @returns {HTMLElement}
	 */
	drawBox(box) {
		const { tree, zoomed, matches } = this;
		const above = tree.depth[box] < tree.depth[zoomed];
		const left = above ? 0 : (tree.left[box] - tree.left[zoomed]) / tree.width[zoomed];
		const share = above ? 1 : tree.width[box] / tree.width[zoomed];
		const named = share * this.pixelsAcross >= MIN_NAMED_WIDTH;
		const drawn = element("div", "box", named ? tree.label(box)[0] : "");

		drawn.dataset.box = String(box);
		drawn.classList.toggle("above", above);
		drawn.classList.toggle("thin", !named);
		drawn.classList.toggle("cursor", box === this.cursor);
		if (matches)
			drawn.classList.add(matches.boxes[box] ? "match" : "other");
		drawn.style.top = `${tree.depth[box] * ROW_HEIGHT}px`;
		drawn.style.left = `${100 * left}%`;
		drawn.style.width = `${100 * share}%`;
		drawn.style.setProperty("--fill", tree.data.boxes.color[box]);
		return drawn;
	}

	draw() {
		const { tree, graph, zoomed } = this;
		const below = tree.subtree(zoomed, MIN_BOX_WIDTH * this.pixel());
		const rows = tree.depth[below[below.length - 1]] + 1;

		byId("boxes").style.height = `${rows * ROW_HEIGHT}px`;
		this.pixelsAcross = graph.clientWidth;

		const first = graph.scrollTop / ROW_HEIGHT - SPARE_ROWS;
		const last = (graph.scrollTop + graph.clientHeight) / ROW_HEIGHT + SPARE_ROWS;
		const drawn = document.createDocumentFragment();

		for (const box of tree.ancestors(zoomed).reverse().concat(below)) {
			if (tree.depth[box] >= first && tree.depth[box] <= last)
				drawn.append(this.drawBox(box));
		}
		byId("boxes").replaceChildren(drawn);
	}
}

/**
 * @param {HTMLElement} target
 * @param {Record<string, () => void>} actions by key
 */
function bindKeys(target, actions) {
	target.addEventListener("keydown", event => {
		if (!(event.key in actions) || event.ctrlKey || event.altKey || event.metaKey)
			return;
		event.preventDefault();
		actions[event.key]();
	});
}
