// SPDX-License-Identifier: MIT
// Usage: node page_timing.js BROWSER PAGE
//
// Prints the milliseconds and the name of each action: the median of several rounds, each on a
// fresh page. An action lasts from its last event until the frame that shows it has been drawn.
"use strict";

const { Browser } = require("./browser.js");

const ROUNDS = 5;
const SCREEN = { width: 1600, height: 1000 };

const ACTIONS = {
	"choose a function": page => page.click("#functions tbody tr:nth-child(2) button"),
	"sort by name": page => page.click("#functions th button", "Function"),
	"show more rows": page => page.click("#functions .omitted button"),
	"search": page => page.press("/", "e"),
	"next match": page => page.press("Enter"),
	"reset": page => page.press("Escape"),
	"zoom": page => page.click(".box", "main"),
	"bottom-up": page => page.click("#bottom-up"),
	"top-down": page => page.click("#top-down"),
	"choose a thread": page => page.click(".lane button"),
	"drag across a span": page => page.drag(".track", 0.05, 0.95),
	"back": page => page.back(),
};

// These two run in the page. A task that a frame's callback starts runs once the frame is drawn.
function watchEvents() {
	for (const type of ["pointerup", "keydown", "popstate"]) {
		addEventListener(type, ({ timeStamp }) => {
			document.body.lastAction = new Promise(resolve =>
				requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp))));
		}, true);
	}
}

function timeSinceNavigation() {
	return new Promise(resolve => requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))));
}

async function main(browserName, file) {
	const page = await Browser.launch(browserName);
	const times = Object.fromEntries(["load", ...Object.keys(ACTIONS)].map(name => [name, []]));

	try {
		for (let round = 0; round < ROUNDS; round++) {
			await page.open(file, SCREEN);
			times.load.push(await page.run(timeSinceNavigation));
			await page.run(watchEvents);
			for (const [name, action] of Object.entries(ACTIONS)) {
				await action(page);
				times[name].push(await page.run(() => document.body.lastAction));
			}
		}
	} finally {
		await page.close();
	}
	for (const [name, all] of Object.entries(times))
		console.log(all.sort((a, b) => a - b)[ROUNDS >> 1].toFixed(1), name);
}

main(...process.argv.slice(2));
