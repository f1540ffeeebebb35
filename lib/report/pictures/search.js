// SPDX-License-Identifier: MIT
// The search field, and what it has found.

class SearchField {
	/**
	 * @param {Address} address
	 * @param {Functions} functions
	 * @param {() => void} visitMatch
	 */
	constructor(address, functions, visitMatch) {
		const input = /** @type {HTMLInputElement} */ (byId("search"));

		this.address = address;
		this.input = input;
		/** @type {Uint8Array | null} 1 for each function that matches; null without a search */
		this.matches = null;
		this.find = remember((/** @type {string} */ query, /** @type {boolean} */ isPattern) =>
			query ? functions.search(query, isPattern) : null);
		this.describe = remember((/** @type {FlameTree} */ tree, /** @type {Uint8Array} */ matches) =>
			tree.describeMatches(matches));

		// Back takes away a whole search, not its last letter.
		input.addEventListener("input", () => address.set({ search: input.value },
			address.get("search") ? "replaceState" : "pushState"));
		bindKeys(input, {
			Enter: visitMatch,
			Escape: () => {
				address.set({ search: "" });
				byId("graph").focus({ preventScroll: true });
			},
		});
		byId("pattern").addEventListener("click",
			() => address.set({ pattern: address.get("pattern") ? "" : "on" }));
		document.addEventListener("keydown", event => {
			if (event.key === "/" && event.target !== input) {
				event.preventDefault();
				input.focus();
				input.select();
			}
		});
	}

	/** @param {FlameTree} tree */
	update(tree) {
		const query = this.address.get("search"), isPattern = Boolean(this.address.get("pattern"));

		if (this.input.value !== query)
			this.input.value = query;
		this.matches = this.find(query, isPattern);
		setPressed(byId("pattern"), isPattern);
		byId("matched").textContent = this.matches ? this.describe(tree, this.matches) :
			query && "Not a regular expression";
	}
}
