// SPDX-License-Identifier: MIT
// All that the reader has chosen is in the fragment of the page's address, and the page is drawn
// from that alone. So it outlasts a reload, Back undoes a step, and a link shows another the same.

class Address {
	constructor() {
		this.choices = new URLSearchParams(location.hash.slice(1));
		/** Draws the page anew. */
		this.onChange = () => {};
		window.addEventListener("popstate", () => {
			this.choices = new URLSearchParams(location.hash.slice(1));
			this.onChange();
		});
	}

	/**
	 * @param {string} key
	 * @returns {string} "" if nothing was chosen
	 */
	get(key) {
		return this.choices.get(key) ?? "";
	}

	/**
	 * @param {Record<string, string>} changes "" takes a choice back
	 * @param {"pushState" | "replaceState"} record whether Back should stop at the state before
	 */
	set(changes, record = "pushState") {
		const before = this.choices.toString();

		for (const [key, value] of Object.entries(changes)) {
			if (value)
				this.choices.set(key, value);
			else
				this.choices.delete(key);
		}
		this.onChange();
		if (this.choices.toString() !== before)
			history[record](null, "", `#${this.choices}`);
	}
}
