// SPDX-License-Identifier: MIT
// Draws the rows of the flame graph that are in sight, so the cost follows the size of the window
// rather than of the profile. Boxes with room for a name are elements. The others are twenty times
// as many, and go on a canvas.

// In pixels.
const ROW_HEIGHT = 20;
const MIN_BOX_WIDTH = 1;
const MIN_REST_WIDTH = 4;
const MIN_NAMED_WIDTH = 24;
const MIN_SCOPE_WIDTH = 36;
const MEAN_LETTER_WIDTH = 6.5;

const SPARE_ROWS = 4;
// As the style sheet has it for elements.
const DIMMED = 0.55;

/**
 * @typedef {object} Scene
 * @property {FlameTree} tree
 * @property {Box} zoomed
 * @property {Box} cursor
 * @property {Func | undefined} chosen
 * @property {Uint8Array | null} matches
 */

class FlamePainter {
	/** @param {HTMLElement} graph */
	constructor(graph) {
		this.graph = graph;
		this.canvas = document.createElement("canvas");
		this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
		/** @type {Scene | undefined} */
		this.scene = undefined;
		this.show = remember(this.showAnew.bind(this));
		window.addEventListener("resize", () => this.draw());
		graph.addEventListener("scroll", () => this.draw());
	}

	/**
	 * A cursor that has moved is brought into sight.
	 * @param {FlameTree} tree
	 * @param {Box} zoomed
	 * @param {Box} cursor
	 * @param {Func | undefined} chosen
	 * @param {Uint8Array | null} matches
	 */
	showAnew(tree, zoomed, cursor, chosen, matches) {
		const isMoved = cursor !== this.scene?.cursor;

		this.scene = { tree, zoomed, cursor, chosen, matches };
		this.draw(isMoved);
	}

	/**
	 * @param {Box} zoomed
	 * @returns {number} the least width that is drawn under it
	 */
	leastWidth(zoomed) {
		return MIN_BOX_WIDTH * zoomed.width / Math.max(this.graph.clientWidth, 1);
	}

	/**
	 * @param {MouseEvent} event
	 * @returns {Box | undefined}
	 */
	boxAt({ clientX, clientY }) {
		const { left, top, width } = byId("boxes").getBoundingClientRect();

		if (!this.scene || clientX >= left + width)
			return undefined;
		const { tree, zoomed } = this.scene, depth = Math.floor((clientY - top) / ROW_HEIGHT);
		const along = zoomed.left + zoomed.width * (clientX - left) / width;
		/** @type {Box | undefined} */
		let box = lineage(zoomed)[Math.min(depth, zoomed.depth)];

		while (box && box.depth < depth)
			box = tree.childrenOf(box).find(child => along < child.left + child.width);
		return box && box.width >= this.leastWidth(zoomed) ? box : undefined;
	}

	/** @param {boolean} toCursor scrolls there, if it is out of sight */
	draw(toCursor = false) {
		const { graph, scene } = this;

		if (!scene)
			return;
		const { tree, zoomed, cursor } = scene, top = cursor.depth * ROW_HEIGHT;
		const below = zoomed.width > 0 ? tree.subtree(zoomed, this.leastWidth(zoomed)) : [];
		const deepest = below[below.length - 1];
		const rows = deepest ? deepest.depth + 1 + Math.sign(tree.childrenOf(deepest).length) : 0;

		byId("boxes").style.height = `${rows * ROW_HEIGHT}px`;
		if (toCursor && (top < graph.scrollTop || top + ROW_HEIGHT > graph.scrollTop + graph.clientHeight))
			graph.scrollTop = top - graph.clientHeight / 2;

		const first = Math.max(Math.floor(graph.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
		const end = Math.min(first + Math.ceil(graph.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS, rows);

		this.clearCanvas(first, end);
		this.drawBoxes(scene, lineage(zoomed).slice(0, -1).concat(below)
			.filter(({ depth }) => depth >= first && depth < end));
	}

	/**
	 * Lays it over these rows. The pen then counts from the top of the graph.
	 * @param {number} first
	 * @param {number} end
	 */
	clearCanvas(first, end) {
		const { canvas, pen } = this, height = Math.max(end - first, 0) * ROW_HEIGHT;

		canvas.width = this.graph.clientWidth * devicePixelRatio;
		canvas.height = height * devicePixelRatio;
		canvas.style.top = `${first * ROW_HEIGHT}px`;
		canvas.style.height = `${height}px`;
		pen.scale(devicePixelRatio, devicePixelRatio);
		pen.translate(0, -first * ROW_HEIGHT);
	}

	/**
	 * @param {Scene} scene
	 * @param {Box[]} boxes
	 */
	drawBoxes(scene, boxes) {
		const { tree, zoomed, cursor, chosen, matches } = scene, { pen } = this;
		const scale = this.graph.clientWidth / zoomed.width, style = getComputedStyle(this.graph);
		const [matchColor, chosenColor] = ["--match", "--chosen"].map(name => style.getPropertyValue(name));
		const elements = [];

		for (const box of boxes) {
			const { left, width } = box.depth < zoomed.depth ? zoomed : box;
			const x = (left - zoomed.left) * scale, pixels = width * scale;
			const isMatch = matches?.[box.func.index];

			if (box.depth >= zoomed.depth)
				elements.push(...drawRest(tree.childrenOf(box), zoomed, scale));
			if (pixels >= MIN_NAMED_WIDTH || box === cursor) {
				elements.push(place(drawBox(scene, box, pixels), zoomed, box.depth, left, width));
				continue;
			}
			pen.globalAlpha = matches && !isMatch ? DIMMED : 1;
			pen.fillStyle = isMatch ? matchColor :
				box.func === chosen ? chosenColor : tree.reading.colorOf(box);
			// The gap between neighbours must not swallow a narrow box.
			pen.fillRect(x, box.depth * ROW_HEIGHT, pixels - Math.min(1, pixels / 4), ROW_HEIGHT - 1);
		}
		byId("boxes").replaceChildren(this.canvas, ...elements);
	}
}

/**
 * @param {Scene} scene
 * @param {Box} box
 * @param {number} pixels
 * @returns {HTMLElement}
 */
function drawBox({ tree, zoomed, cursor, chosen, matches }, box, pixels) {
	const hasRoomForScope = pixels >= MEAN_LETTER_WIDTH * box.func.data.method.length + MIN_SCOPE_WIDTH;
	const drawn = pixels < MIN_NAMED_WIDTH ? element("div", "box") :
		element("div", "box name", ...drawName(box.func).slice(hasRoomForScope ? 0 : -1));

	drawn.classList.toggle("above", box.depth < zoomed.depth);
	drawn.classList.toggle("cursor", box === cursor);
	drawn.classList.toggle("chosen", box.func === chosen);
	if (matches)
		drawn.classList.add(matches[box.func.index] ? "match" : "other");
	drawn.style.backgroundColor = tree.reading.colorOf(box);
	return drawn;
}

/**
 * Were narrow boxes just left out, their room would look like their parent's own code.
 * @param {Box[]} siblings
 * @param {Box} zoomed
 * @param {number} scale pixels for each unit of width
 * @returns {HTMLElement[]} one that stands for them all, if that is wide enough
 */
function drawRest(siblings, zoomed, scale) {
	const narrow = siblings.filter(box => box.width * scale < MIN_BOX_WIDTH);
	const width = sum(narrow.map(box => box.width));

	if (width * scale < MIN_REST_WIDTH)
		return [];
	const drawn = element("div", "rest");

	drawn.title = `${formatCount(narrow.length, "function")}, each too narrow to draw`;
	return [place(drawn, zoomed, narrow[0].depth, narrow[0].left, width)];
}

/**
 * In percent, which stays right when a scroll bar comes or goes.
 * @param {HTMLElement} drawn
 * @param {Box} zoomed
 * @param {number} depth
 * @param {number} left
 * @param {number} width
 * @returns {HTMLElement} the same
 */
function place(drawn, zoomed, depth, left, width) {
	drawn.style.top = `${depth * ROW_HEIGHT}px`;
	drawn.style.left = `${100 * (left - zoomed.left) / zoomed.width}%`;
	drawn.style.width = `${100 * width / zoomed.width}%`;
	return drawn;
}
