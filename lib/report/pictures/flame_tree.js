// SPDX-License-Identifier: MIT
// The flame graph's boxes. Bottom-up, a compiler's profile has hundreds of thousands, so a box
// finds its children only when they are asked for. Stacks are thousands deep: nothing recurses.

/**
 * A distinct way down the graph, and the amount that took it.
 * @typedef {object} Path
 * @property {number} node
 * @property {number[]} marks the functions that stand for its root and state
 * @property {number[]} frames the outermost first
 * @property {number} weight
 * @property {number} ticks
 */

/**
 * @typedef {object} Box
 * @property {Func} func
 * @property {Box | null} parent
 * @property {number} depth
 * @property {number} left
 * @property {number} width
 * @property {Path[]} paths those that pass through it
 * @property {Box[]} [children] the widest first
 */

/**
 * What the boxes of a graph mean.
 * @typedef {object} Reading
 * @property {Path[]} paths
 * @property {boolean} bottomUp the paths are to be taken from their innermost frames on
 * @property {boolean} partial not every frame is in them
 * @property {string} caption
 * @property {LegendKey[]} legend
 * @property {(box: Box) => string} colorOf
 * @property {(paths: Path[]) => string} describeTotal
 * @property {(box: Box) => string} describeSelf
 */

/** @type {Func} */
const EVERYTHING = {
	index: -1, key: "", hash: 0, name: "all", brief: "all",
	data: { scope: "", method: "all", module: "" },
};

class FlameTree {
	/**
	 * @param {Functions} functions
	 * @param {Reading} reading
	 */
	constructor(functions, reading) {
		const { paths } = reading, width = sumAmounts(paths).weight;

		this.functions = functions;
		this.reading = reading;
		/** @type {Box} */
		this.root = { func: EVERYTHING, parent: null, depth: 0, left: 0, width, paths };
	}

	/**
	 * @param {Path} path
	 * @param {number} step from 0, under the root
	 * @returns {number | undefined} a function
	 */
	functionAt({ marks, frames }, step) {
		const level = step - marks.length;

		if (level < 0)
			return marks[step];
		if (level >= frames.length)
			return undefined;
		return frames[this.reading.bottomUp ? frames.length - 1 - level : level];
	}

	/**
	 * @param {Box} box
	 * @returns {Box[]}
	 */
	childrenOf(box) {
		if (box.children)
			return box.children;
		/** @type {Map<number, Box>} */
		const byFunction = new Map();
		let left = box.left;

		for (const path of box.paths) {
			const index = this.functionAt(path, box.depth);

			if (index === undefined)
				continue;
			const child = obtain(byFunction, index, () => ({
				func: this.functions.all[index], parent: box, depth: box.depth + 1,
				left, width: 0, paths: [],
			}));

			child.width += path.weight;
			child.paths.push(path);
		}
		box.children = [...byFunction.values()].filter(child => child.width > 0)
			.sort((a, b) => b.width - a.width || (a.func.name < b.func.name ? -1 : 1));
		for (const child of box.children) {
			child.left = left;
			left += child.width;
		}
		return box.children;
	}

	/**
	 * @param {Box} box
	 * @param {number} minWidth
	 * @returns {Box[]} the box and those below it that are wide enough, the deepest last
	 */
	subtree(box, minWidth) {
		const found = [box];

		for (const next of found) {
			for (const child of this.childrenOf(next)) {
				if (child.width < minWidth)
					break;
				found.push(child);
			}
		}
		return found;
	}

	/**
	 * @param {Box} box
	 * @param {number} step -1 for the left, 1 for the right
	 * @returns {Box | undefined}
	 */
	sibling(box, step) {
		const siblings = box.parent ? this.childrenOf(box.parent) : [];

		return siblings[siblings.indexOf(box) + step];
	}

	/**
	 * @param {string} route from routeTo(), perhaps in another graph
	 * @returns {Box} as far as it leads in this one
	 */
	follow(route) {
		let box = this.root;

		for (const key of route.split(".")) {
			const child = this.childrenOf(box).find(({ func }) => func.key === key);

			if (!child)
				break;
			box = child;
		}
		return box;
	}

	/**
	 * @param {Uint8Array} wanted by function
	 * @returns {Path[]} those that pass through any
	 */
	pathsThrough(wanted) {
		/** @type {(index: number) => number} */
		const isWanted = index => wanted[index];

		return this.root.paths.filter(path => path.marks.some(isWanted) || path.frames.some(isWanted));
	}

	/**
	 * @param {Uint8Array} wanted by function
	 * @returns {Generator<Box, void>} their boxes that have no other above them, the widest first
	 */
	* boxesOf(wanted) {
		const leading = new Set(this.pathsThrough(wanted));
		const waiting = [this.root];

		for (let box; (box = waiting.pop());) {
			if (wanted[box.func.index]) {
				yield box;
				continue;
			}
			for (const child of this.childrenOf(box)) {
				if (child.paths.some(path => leading.has(path)))
					insertByWidth(waiting, child);
			}
		}
	}

	/**
	 * @param {Uint8Array} wanted by function
	 * @returns {string}
	 */
	describeMatches(wanted) {
		const { partial } = this.reading, paths = this.pathsThrough(wanted);
		const present = new Uint8Array(wanted.length);

		if (!paths.length)
			return partial ? "No match among the frames kept" : "No match";
		for (const { marks, frames } of paths) {
			for (const index of marks)
				present[index] = wanted[index];
			for (const index of frames)
				present[index] = wanted[index];
		}
		return `${formatCount(present.filter(Boolean).length, "function")}: ` +
			`${partial ? "at least " : ""}${this.reading.describeTotal(paths)}`;
	}

	/**
	 * @param {Box} box
	 * @returns {string[]} its module, if it has one, and its figures
	 */
	describe(box) {
		return [
			box.func.data.module,
			`Total ${this.reading.describeTotal(box.paths)}`,
			`Self ${this.reading.describeSelf(box)}`,
		].filter(Boolean);
	}
}

/**
 * @param {Box} box
 * @returns {Box[]} from the root down to the box itself
 */
function lineage(box) {
	const found = [box];

	for (let above = box.parent; above; above = above.parent)
		found.push(above);
	return found.reverse();
}

/**
 * @param {Box} box
 * @returns {string} "" for the root
 */
function routeTo(box) {
	return lineage(box).slice(1).map(({ func }) => func.key).join(".");
}

/**
 * @param {Box[]} boxes the narrowest first
 * @param {Box} box
 */
function insertByWidth(boxes, box) {
	let low = 0, high = boxes.length;

	while (low < high) {
		const middle = (low + high) >> 1;

		if (boxes[middle].width <= box.width)
			low = middle + 1;
		else
			high = middle;
	}
	boxes.splice(low, 0, box);
}
