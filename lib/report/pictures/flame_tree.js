// SPDX-License-Identifier: MIT
// The flame graph's boxes, and what can be said of them. A box is its index; 0 is the root.
// Stacks are thousands deep, so nothing here recurses.

/**
 * @typedef {object} Matches
 * @property {Uint8Array} boxes 1 for each box that matches
 * @property {number[]} outermost those with no match above them, the widest first
 * @property {number} functions
 */

class FlameTree {
	/** @param {FlameData} data */
	constructor(data) {
		const { parent, width } = data.boxes;
		const filled = new Float64Array(parent.length);

		this.data = data;
		this.parent = parent;
		this.width = width;
		this.left = new Float64Array(parent.length);
		this.depth = new Uint32Array(parent.length);
		/** @type {number[][]} */
		this.children = parent.map(() => []);
		for (let box = 1; box < parent.length; box++) {
			this.left[box] = this.left[parent[box]] + filled[parent[box]];
			this.depth[box] = this.depth[parent[box]] + 1;
			filled[parent[box]] += width[box];
			this.children[parent[box]].push(box);
		}
	}

	/**
	 * @param {number} box
	 * @returns {[string, string]} function and module
	 */
	label(box) {
		return this.data.labels[this.data.boxes.label[box]];
	}

	/**
	 * @param {number} box
	 * @returns {number[]} the boxes above it, the nearest first
	 */
	ancestors(box) {
		const found = [];

		for (let above = this.parent[box]; above >= 0; above = this.parent[above])
			found.push(above);
		return found;
	}

	/**
	 * @param {number} box
	 * @param {number} minWidth
	 * @returns {number[]} the box and those below it that are wide enough, the deepest last
	 */
	subtree(box, minWidth) {
		const found = [box];

		for (const next of found) {
			for (const child of this.children[next]) {
				if (this.width[child] < minWidth)
					break;
				found.push(child);
			}
		}
		return found;
	}

	/**
	 * @param {number} box
	 * @param {number} step -1 for the left, 1 for the right
	 * @returns {number | undefined}
	 */
	sibling(box, step) {
		const siblings = box ? this.children[this.parent[box]] : [];

		return siblings[siblings.indexOf(box) + step];
	}

	/**
	 * A name matches if it holds the query as text or as a regular expression: "operator[]" and
	 * "^mem" both do what was meant.
	 * @param {string} query
	 * @returns {Matches}
	 */
	search(query) {
		const text = query.toLowerCase(), pattern = parsePattern(query);
		const labels = this.data.labels.map(([name], label) => label > 0 &&
			(name.toLowerCase().includes(text) || Boolean(pattern?.test(name))));
		const boxes = Uint8Array.from(this.data.boxes.label, label => Number(labels[label]));
		const covered = new Uint8Array(boxes.length), outermost = [];

		for (let box = 1; box < boxes.length; box++) {
			covered[box] = covered[this.parent[box]] | boxes[box];
			if (boxes[box] && !covered[this.parent[box]])
				outermost.push(box);
		}
		return { boxes, outermost, functions: labels.filter(Boolean).length };
	}

	/**
	 * @param {number} before
	 * @param {number} after
	 * @returns {string}
	 */
	describeChange(before, after) {
		const { unit } = this.data;
		const amounts = `${formatAmount(before, unit)} → ${formatAmount(after, unit)} a run`;

		if (!before || !after)
			return before === after ? amounts : `${amounts} (${before ? "gone" : "new"})`;
		const percent = (100 * (after / before - 1)).toFixed(1);

		return `${amounts} (${after >= before ? "+" : ""}${percent}%)`;
	}

	/**
	 * @param {number[]} boxes none of them below another
	 * @returns {string}
	 */
	describeTotal(boxes) {
		const { total, totalBefore, ticks } = this.data.boxes;
		/** @type {(column: number[]) => number} */
		const add = column => sum(boxes.map(box => column[box]));

		if (totalBefore)
			return this.describeChange(add(totalBefore), add(total));
		return [
			formatShare(add(total), this.data.base),
			...(ticks ? [formatCount(add(ticks), "tick")] : []),
			formatAmount(add(total), this.data.unit),
		].join(", ");
	}

	/**
	 * @param {number} box
	 * @returns {string[]}
	 */
	describe(box) {
		const { unit, base, boxes: { self, selfBefore } } = this.data;
		const [name, module] = this.label(box);
		const own = selfBefore ? this.describeChange(selfBefore[box], self[box]) :
			`${formatShare(self[box], base)}, ${formatAmount(self[box], unit)}`;

		return [name, module, `Total ${this.describeTotal([box])}`, `Self ${own}`]
			.filter(Boolean);
	}

	/**
	 * @param {Matches} matches
	 * @returns {string}
	 */
	describeMatches({ functions, outermost }) {
		const { partial } = this.data;

		if (!functions)
			return partial ? "No match among the boxes kept" : "No match";
		return `${formatCount(functions, "function")}: ${partial ? "at least " : ""}` +
			this.describeTotal(outermost);
	}
}

/**
 * @param {string} query
 * @returns {RegExp | null} null if it is no regular expression
 */
function parsePattern(query) {
	try {
		return new RegExp(query, "i");
	} catch {
		return null;
	}
}
