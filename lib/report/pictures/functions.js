// SPDX-License-Identifier: MIT
// The functions of a page: their names, the keys that links know them by, and searches among them.

/**
 * @typedef {object} Func
 * @property {number} index
 * @property {string} key the same in any page that has the function
 * @property {number} hash
 * @property {string} name whole
 * @property {string} brief
 * @property {FunctionData} data
 */

class Functions {
	/** @param {FunctionData[]} functions */
	constructor(functions) {
		/** @type {Func[]} */
		this.all = [];
		/** @type {Map<string, Func>} */
		this.byKey = new Map();
		functions.forEach(data => this.add(data));
	}

	/**
	 * @param {FunctionData} data
	 * @returns {Func}
	 */
	add(data) {
		const brief = data.scope + data.method, name = data.name ?? brief;
		let hash = hashText(`${data.module}\n${data.file}\n${name}`);

		while (this.byKey.has(hash.toString(36)))
			hash++;
		const added = { index: this.all.length, key: hash.toString(36), hash, name, brief, data };

		this.all.push(added);
		this.byKey.set(added.key, added);
		return added;
	}

	/**
	 * Case does not matter.
	 * @param {string} query
	 * @param {boolean} isPattern it is a regular expression, and else plain text
	 * @returns {Uint8Array | null} 1 for each function that matches; null if the pattern is wrong
	 */
	search(query, isPattern) {
		const text = query.toLowerCase(), pattern = isPattern ? parsePattern(query) : null;
		/** @type {(name: string) => boolean} */
		const matches = name => pattern ? pattern.test(name) : name.toLowerCase().includes(text);

		if (isPattern && !pattern)
			return null;
		return Uint8Array.from(this.all, ({ name, brief }) => Number(matches(name) || matches(brief)));
	}

	/**
	 * @param {Func} func
	 * @returns {Uint8Array} as from search(), for this function alone
	 */
	only(func) {
		return new Uint8Array(this.all.length).fill(1, func.index, func.index + 1);
	}
}

/**
 * Fowler, Noll and Vo's.
 * @param {string} text
 * @returns {number}
 */
function hashText(text) {
	let hash = 0x811c9dc5;

	for (let i = 0; i < text.length; i++)
		hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
	return hash >>> 0;
}

/**
 * @param {string} source
 * @returns {RegExp | null}
 */
function parsePattern(source) {
	try {
		return new RegExp(source, "i");
	} catch {
		return null;
	}
}

/**
 * Where room is short, the style sheet lets the scope give way to the method.
 * @param {Func} func
 * @returns {HTMLElement[]} the children for an element of the class "name"
 */
function drawName({ data: { scope, method } }) {
	return [...(scope ? [element("span", "scope", scope)] : []), element("span", "method", method)];
}
