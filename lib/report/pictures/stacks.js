// SPDX-License-Identifier: MIT
// Stacks come as the nodes of a tree, which is small, and are used as arrays, which are quick.

class Stacks {
	/**
	 * Node 0 is the root, and has no frame.
	 * @param {ArrayLike<number>} parents
	 * @param {ArrayLike<number>} functions
	 */
	constructor(parents, functions) {
		this.parents = parents;
		this.functions = functions;
		/** @type {Map<number, number[]>} */
		this.known = new Map();
	}

	/**
	 * @param {number} node
	 * @returns {number[]} the functions down to it, the outermost first
	 */
	framesOf(node) {
		let frames = this.known.get(node);

		if (!frames) {
			frames = [];
			for (let at = node; at; at = this.parents[at])
				frames.push(this.functions[at]);
			this.known.set(node, frames.reverse());
		}
		return frames;
	}
}
