// SPDX-License-Identifier: MIT
// Runs checks of pages in a browser, and prints TAP.
"use strict";

const { deepStrictEqual: equal } = require("assert");
const { Browser } = require("./browser.js");

const checks = [];

// Each check gets its file afresh, and fails if that fetched anything or had an error.
function check(name, file, action, screen) {
	checks.push({ name, file, action, screen });
}

async function runCheck(browser, { file, action, screen }) {
	await browser.open(file, screen);
	await action();
	equal(await browser.takeFaults(), []);
}

// @browsers are names, with commas between them. @started gets each browser before its checks.
async function runChecks(browsers, started) {
	const names = browsers.split(",");
	let number = 0;

	console.log(`1..${names.length * checks.length}`);
	for (const name of names) {
		const browser = await Browser.launch(name);

		started(browser);
		for (const each of checks) {
			const title = `${++number} - ${name}: ${each.name}`;

			try {
				await runCheck(browser, each);
				console.log(`ok ${title}`);
			} catch (error) {
				console.log(`not ok ${title}\n${error.stack.replace(/^/gm, "# ")}`);
				process.exitCode = 1;
			}
		}
		await browser.close();
	}
}

module.exports = { check, runChecks };
