// SPDX-License-Identifier: MIT
// Uses a page in a headless browser, with real mouse and key events. chromium.js and firefox.js
// add what differs:
//
//   run(action, ...values)     runs the function in the page; arguments and result travel as JSON
//   mouse(type, x, y, held)    the type is Moved, Pressed or Released
//   key(key, shift), type(text)
//   navigate(url), reload()    both wait for the page
//   takeFaults()               what has gone wrong since then, such as errors and refused fetches
//   setScreen(width, height, scheme), screenshot(), close()
"use strict";

const { pathToFileURL } = require("url");

class Browser {
	// @name is chromium or firefox, and also the folder that gets its files.
	static launch(name) {
		const [Driver] = Object.values(require(`./${name}.js`));

		return Driver.start(name);
	}

	// The path may have a fragment.
	async open(path, { width = 1200, height = 1000, scheme = "light" } = {}) {
		const [file, fragment] = path.split("#");

		await this.setScreen(width, height, scheme);
		// From the same file, a browser would not load it anew.
		if (fragment !== undefined)
			await this.navigate("about:blank");
		await this.navigate(pathToFileURL(file).href + (fragment ? `#${fragment}` : ""));
	}

	back() {
		return this.run(() => new Promise(resolve => {
			addEventListener("popstate", () => resolve(), { once: true });
			history.back();
		}));
	}

	texts(selector) {
		return this.run(s => Array.from(document.querySelectorAll(s), e => e.textContent), selector);
	}

	async text(selector) {
		return (await this.texts(selector)).join("|");
	}

	// The text of each cell, for each row of a table's body.
	rows(selector) {
		return this.run(s => Array.from(document.querySelectorAll(`${s} tbody tr`),
			row => Array.from(row.cells, cell => cell.textContent)), selector);
	}

	// Where the first such element is, once it is in sight; with a text, the first that has it.
	place(selector, text = null) {
		return this.run(async (s, t) => {
			const find = () => Array.from(document.querySelectorAll(s))
				.find(e => t === null || e.textContent === t);

			if (!find())
				throw new Error(`there is no ${s} ${t ?? ""}`);
			find().scrollIntoView({ block: "nearest", inline: "nearest" });
			// Scrolling may make the page draw the element anew.
			await new Promise(requestAnimationFrame);
			return find().getBoundingClientRect().toJSON();
		}, selector, text);
	}

	// @along is a part of the place's width.
	point(type, { x, y, width, height }, along = 0.5, held = type !== "Moved") {
		return this.mouse(type, x + along * width, y + height / 2, held);
	}

	async hover(selector, text, along) {
		await this.point("Moved", await this.place(selector, text), along);
	}

	async click(selector, text) {
		const place = await this.place(selector, text);

		await this.point("Pressed", place);
		await this.point("Released", place);
	}

	async drag(selector, from, to) {
		const place = await this.place(selector);

		await this.point("Pressed", place, from);
		await this.point("Moved", place, to, true);
		await this.point("Released", place, to);
	}

	// A key may start with "Shift+".
	async press(...keys) {
		for (const key of keys)
			await this.key(key.replace("Shift+", ""), key.startsWith("Shift+"));
	}
}

module.exports = { Browser };
