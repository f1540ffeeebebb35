// SPDX-License-Identifier: MIT
// The checks of tests/host/page.sh, on the files that it has left in the current folder.
"use strict";

const { deepStrictEqual: equal, match, ok } = require("assert");
const { Browser } = require("./browser.js");

const ODD = '</script></title>"><img src=x onerror=alert(1)>&amp;\\n\\x1b\ufffd';
const checks = [];
let page;

// Each check gets its file afresh, and fails if that fetched anything or had an error.
function check(name, file, action, screen) {
	checks.push([name, async () => {
		await page.open(file, screen);
		await action();
		equal(page.faults, []);
		equal(page.requests.length, 1, `it fetched ${page.requests}`);
	}]);
}

// In whole percent of the widest.
function widths(selector, names) {
	return page.run((s, wanted) => {
		const boxes = Array.from(document.querySelectorAll(s));
		const width = box => (box.querySelector("rect") ?? box).getBoundingClientRect().width;

		return wanted.map(name => boxes.find(box => box.lastChild?.textContent === name))
			.map(box => box ? Math.round(100 * width(box) / width(boxes[0])) : null);
	}, selector, names);
}

const shares = (...names) => widths(".box", names);
const cursor = () => page.text("#current > :first-child").then(text => text.trim());
const functions = () => page.texts("#functions td:last-child");
const tags = () => page.run(() => Array.from(document.querySelectorAll("*"), e => e.localName));

function style(selector, property) {
	return page.run((s, p) => getComputedStyle(document.querySelector(s))[p], selector, property);
}

async function search(query) {
	await page.press("/");
	await page.type(query);
	return page.text("#matched");
}

check("the overview has the ledger and the command", "app.html", async () => {
	match(await page.text("#overview .ledger"), /user909.*kernel91.*idle500/s);
	match(await page.text(".facts"), /app --fast.*100.*% complete/s);
	equal(await page.texts("nav a"), ["Timeline", "Flame graph", "Functions", "Modules", "Threads"]);
});

check("boxes are as wide as their shares", "app.html", async () => {
	equal(await shares("main", "sort", "compare", "fib", "[kernel]"), [100, 50, 30, 40, 9]);
	equal(await page.texts("#legend span"), ["program", "library", "kernel"]);
});

check("a tooltip gives total and self", "app.html", async () => {
	await page.hover(".box", "qsort");
	equal(await page.texts("#tooltip div"),
		["qsort", "libc.so.6", "Total 50.0%, 500 ticks, 500 ms", "Self 20.0%, 200 ms"]);
	await page.hover("h1");
	equal(await style("#tooltip", "display"), "none");
});

check("a click zooms, and the button resets", "app.html", async () => {
	await page.click(".box", "sort");
	equal(await shares("main", "sort", "compare", "fib"), [100, 100, 60, null]);
	await page.click("#reset");
	equal(await shares("sort", "fib"), [50, 40]);
});

check("keys move and zoom", "app.html", async () => {
	await page.click(".box", "all");
	await page.press("ArrowDown", "ArrowDown", "ArrowRight");
	equal(await cursor(), "fib");
	await page.press("Enter");
	equal(await shares("fib", "sort"), [100, null]);
	await page.press("Backspace");
	equal([await cursor(), await shares("sort")], ["main", [50]]);
});

check("a search marks its matches, and counts recursion once", "app.html", async () => {
	equal(await search("FIB"), "1 function: 40.0%, 400 ticks, 400 ms");
	equal(await page.texts(".match"), ["fib", "fib"]);
	ok(await style(".match", "backgroundColor") !== await style(".other", "backgroundColor"));
	await page.press("Escape");
	equal([await page.texts(".match"), await page.text("#matched")], [[], ""]);
});

check("a search is text or a regular expression", "app.html", async () => {
	match(await search("^(compare|write)$"), /^2 functions: 39.1%/);
	await page.press("Escape");
	match(await search("operator["), /^1 function: 25.0%/);
	await page.press("Escape");
	equal(await search("nowhere"), "No match");
});

check("tables sort by number and by name, both ways", "app.html", async () => {
	equal((await functions()).slice(0, 2), ["compare", "operator[]"]);
	await page.click("#functions th button", "Total");
	equal((await functions())[0], "main");
	await page.click("#functions th button", "Total");
	equal((await functions()).slice(0, 1), ["tiny"]);
	await page.click("#functions th button", "Function");
	equal((await functions()).slice(1, 4), ["compare", "fib", "main"]);
});

check("a function in a table leads to its box", "app.html", async () => {
	await page.click("#functions td button", "operator[]");
	equal([await cursor(), await page.texts(".match")], ["operator[]", ["operator[]"]]);
});

check("the timeline shows when each thread ran", "app.html", async () => {
	equal(await page.texts(".lane"), ["main 770.9%", "worker 829.1%"]);
	equal(await page.run(() => Array.from(document.querySelectorAll(".track path"), path =>
		[0.5, 1.5, 2.5, 3.5].map(x => Number(path.isPointInFill({ x, y: 0.97 }))).join(""))),
	["1011", "0101"]);
	await page.hover(".track", null, 0.6);
	equal(await page.texts("#tooltip div"), ["main 7", "2s to 3s", "400 ms"]);
});

check("a drag gives the options for its span", "app.html", async () => {
	await page.drag(".track", 0.6, 0.3);
	match(await page.text("#span"), /holds 600 ms.* --from 1s --to 3s$/);
});

check("... and with them the page shows just that", "span.html", async () => {
	equal(await shares("sort", "fib", "write"), [33, 67, null]);
	match(await page.text("#axis"), /^1s.*3s$/);
});

check("--bottom-up starts from the hot code", "bottom-up.html", async () => {
	equal(await shares("compare", "operator[]", "qsort"), [30, 25, 20]);
});

check("names stay text on the page", "odd.html", async () => {
	ok((await page.text("title")).includes(ODD));
	ok((await page.text(".facts")).includes(ODD));
	equal((await functions())[0], ODD);
	equal(await page.text(".lane .name"), `${ODD} 1`);
	await page.hover(".box", ODD);
	equal((await page.texts("#tooltip div"))[0], ODD);
	await page.click("#functions td button", ODD);
	equal(await page.texts(".match"), [ODD]);
	equal((await tags()).filter(tag => /^(img|script)$/.test(tag)), ["script", "script"]);
});

check("a stack 2,000 deep can be reached, with few elements", "large.html", async () => {
	await search("leaf");
	await page.press("Enter");
	equal(await page.text(".cursor"), "leaf");
	ok((await page.texts(".box")).length < 100);
});

check("a box narrower than a pixel can be reached", "large.html", async () => {
	await search("^f1234$");
	await page.press("Enter");
	equal(await shares("f1234"), [100]);
	match(await page.text("#functions .omitted"), /^and 1,5\d\d more$/);
});

check("an empty profile says so", "empty.html", async () => {
	match(await page.text("#flame"), /no samples to draw/);
});

check("a narrow, dark screen gets a dark page that fits", "app.html", async () => {
	equal(await style("body", "backgroundColor"), "rgb(14, 16, 20)");
	ok(await page.run(() => document.documentElement.scrollWidth <= innerWidth));
}, { width: 360, scheme: "dark" });

check("SVG: boxes are as wide as their shares, and have tooltips", "app.svg", async () => {
	equal(await shares("main", "sort", "compare", "fib", "[kernel]"), [100, 50, 30, 40, 9]);
	ok((await page.texts(".box title"))
		.includes("qsort (libc.so.6)\n50.0%, 500 ticks, 500 ms; self 200 ms"));
});

check("SVG: names stay text, and inside their boxes", "odd.svg", async () => {
	ok((await page.texts(".box text")).includes(ODD));
	equal([...new Set(await tags())].sort(), ["g", "rect", "style", "svg", "text", "title"]);
	ok(await page.run(() => Array.from(document.querySelectorAll(".box text")).every(
		text => text.getBBox().width < text.previousSibling.getBBox().width)));
});

check("SVG: what is too narrow to draw is stated", "large.svg", async () => {
	match(await page.text(".faint"), /Left out: the narrowest 2,000 of 4,003 boxes/);
});

check("SVG: an empty profile says so", "empty.svg", async () => {
	match(await page.text(".faint"), /no samples to draw/);
});

async function main() {
	page = await Browser.start("chromium");
	console.log(`1..${checks.length}`);
	for (const [index, [name, action]] of checks.entries()) {
		try {
			await action();
			console.log(`ok ${index + 1} - ${name}`);
		} catch (error) {
			console.log(`not ok ${index + 1} - ${name}\n${error.stack.replace(/^/gm, "# ")}`);
			process.exitCode = 1;
		}
	}
	await page.close();
}

main();
