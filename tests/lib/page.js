// SPDX-License-Identifier: MIT
// Usage: node page.js BROWSER
//
// The checks of tests/host/page.sh, on the files that it has left in the current folder.
"use strict";

const { deepStrictEqual: equal, match, ok } = require("assert");
const { check, runChecks } = require("./page_checks.js");

const ODD = '</script></title>"><img src=x onerror=alert(1)>&amp;\\n\\x1b\ufffd';
const NARROW = { width: 480, height: 700, scheme: "dark" };
let page;

// In whole percent of the widest.
function widths(selector, names) {
	return page.run((s, wanted) => {
		const boxes = Array.from(document.querySelectorAll(s));
		const width = box => (box.querySelector("rect") ?? box).getBoundingClientRect().width;

		return wanted.map(name => boxes.find(box => (box.querySelector("text") ?? box).textContent === name))
			.map(box => box ? Math.round(100 * width(box) / width(boxes[0])) : null);
	}, selector, names);
}

const shares = (...names) => widths(".box", names);
const cursor = () => page.text("#current > :first-child");
const functions = () => page.texts("#functions td:first-child");
const counts = table => page.rows(table).then(rows => rows.map(([name, , count]) => `${name} ${count}`));
const focused = () => page.run(() => document.activeElement.id || document.activeElement.textContent);
const focus = selector => page.run(s => document.querySelector(s).focus({ preventScroll: true }), selector);
const fragment = () => page.run(() => location.hash);
const tags = () => page.run(() => Array.from(document.querySelectorAll("*"), e => e.localName));

function style(selector, property) {
	return page.run((s, p) => getComputedStyle(document.querySelector(s))[p], selector, property);
}

// Whether nothing hides its middle, neither the edge of the window nor that of a scrolling frame.
function isInSight(selector) {
	return page.run(s => {
		const wanted = document.querySelector(s), { x, y, width, height } = wanted.getBoundingClientRect();

		return wanted.contains(document.elementFromPoint(x + width / 2, y + height / 2));
	}, selector);
}

async function search(query) {
	await page.press("/");
	await page.type(query);
	return page.text("#matched");
}

check("the overview has the ledger and the command", "app.html", async () => {
	match(await page.text("#overview .ledger"), /user909.*kernel91.*idle500/s);
	match(await page.text(".facts"), /app --fast.*100.*% complete/s);
	equal(await page.texts("nav button"),
		["Timeline", "Flame graph", "Functions", "Modules", "Processes", "Threads"]);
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

check("a box too narrow for a name is drawn, and answers the mouse", "app.html", async () => {
	const { x, y, width } = await page.place("#boxes");

	equal(await page.run(() => {
		const canvas = document.querySelector("canvas");

		return canvas.getContext("2d").getImageData(0.995 * canvas.width, 50, 1, 1).data[3];
	}), 255);
	await page.mouse("Moved", x + 0.995 * width, y + 50, false);
	equal((await page.texts("#tooltip div"))[0], "tiny");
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

check("a search is text, and a pattern on request", "app.html", async () => {
	match(await search("[kernel]"), /^1 function: 9.1%/);
	equal(await functions(), ["[kernel]"]);
	await page.press("Escape");
	equal(await search("^(compare|write)$"), "No match");
	await page.click("#pattern");
	match(await page.text("#matched"), /^2 functions: 39.1%/);
	equal(await search("operator["), "Not a regular expression");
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

check("a function has its callers and callees, over all its boxes", "app.html", async () => {
	equal(await page.text("#subject h2"), "compare");
	await page.click("#functions td button", "fib");
	equal(await page.texts(".chosen"), ["fib", "fib"]);
	equal(await page.texts(".figure"), ["Total 40.0%, 400 ticks, 400 ms", "Self 15.0%, 150 ticks, 150 ms"]);
	equal(await counts("#callers"), ["main 400", "fib 250"]);
	equal(await counts("#callees"), ["fib 250", "operator[] 250"]);
	await page.click("#callers td button", "main");
	equal([await counts("#callers"), (await counts("#callees"))[0]], [[], "sort 500"]);
});

check("namesakes in two modules stay apart", "build.html", async () => {
	await page.click("#functions td button", "hash");
	equal(await page.texts("#subject p"), ["cc", "Total 50.0%, 50 ticks, 50.0 ms", "Self 50.0%, 50 ticks, 50.0 ms"]);
	equal(await counts("#callers"), ["parse 40", "emit 10"]);
	await page.click("#subject button");
	match(await page.text("#current"), /^hashccTotal 40.0%/);
	await page.press("n");
	match(await page.text("#current"), /^hashccTotal 10.0%/);
});

check("programs come first, and an unnamed function has its module", "build.html", async () => {
	equal(await shares("cc", "as", "fn@0x40 in as"), [50, 50, 30]);
	await page.click("#programs td button", "cc");
	equal([await shares("cc", "as"), await counts("#processes")], [[100, null], ["cc 40", "cc 10"]]);
	await page.click("#processes td button");
	equal(await counts("#functions"), ["hash 40", "main 0", "parse 0"]);
});

check("--root heads the graph, and tables have own functions and commands", "units.html", async () => {
	equal(await shares("build", "[unlabelled]", "cc"), [80, 20, null]);
	equal(await page.texts("#functions tbody tr:first-child td:last-child"), ["75.0% parse"]);
	equal(await page.texts("#programs td:last-child"), ["2", "1"]);
	equal(await page.texts("#processes td:last-child"), ["…slow.c", "…quick.c", `…${ODD.slice(ODD.indexOf("src="))}`]);
});

check("--own leaves only the user's functions", "own.html", async () => {
	equal(await shares("parse", "emit", "malloc"), [60, 20, null]);
});

check("the timeline shows when each thread ran", "app.html", async () => {
	equal(await page.texts(".lane"), ["main 770.9%", "worker 829.1%"]);
	equal(await page.run(() => Array.from(document.querySelectorAll(".track path"), path =>
		[0.5, 1.5, 2.5, 3.5].map(x => Number(path.isPointInFill({ x, y: 0.97 }))).join(""))),
	["1011", "0101"]);
	await page.hover(".track", null, 0.6);
	equal(await page.texts("#tooltip div"), ["main 7", "2s to 3s", "400 ms"]);
});

check("a drag narrows graph and tables, until that is taken back", "app.html", async () => {
	await page.drag(".track", 0.6, 0.3);
	equal(await shares("sort", "fib", "write"), [33, 67, null]);
	equal(await counts("#threads"), ["main 400", "worker 200"]);
	equal(await page.text("#narrowing code"), "--from 1s --to 3s");
	await page.click(".lane button", "worker 8");
	equal([await shares("sort", "fib"), await counts("#modules")], [[100, null], ["libc.so.6 200", "app 0"]]);
	await page.click(".chip", "1s to 3s");
	equal(await shares("sort", "write"), [69, 31]);
});

check("a page says with which filters it was made, and shares keep their base", "filtered.html", async () => {
	match(await page.text(".facts"), /Made with--function fib --from 1s --to 3s/);
	match(await page.text("#axis"), /^1s.*3s$/);
	match(await page.text("#current"), /Total 66.7%, 400 ticks/);
	equal(await functions(), ["fib"]);
});

check("--bottom-up, --sort and --top say how it opens; top-down is a click away", "options.html", async () => {
	equal(await shares("compare", "operator[]", "qsort"), [30, 25, 20]);
	equal(await functions(), ["main"]);
	await page.click("#top-down");
	equal(await shares("main", "sort"), [100, 50]);
});

check("Back, a reload and a link keep what was chosen", "app.html", async () => {
	const look = () => page.texts(".box, .match, .chip, #matched, #subject, #functions td");

	await page.click(".lane button", "main 7");
	await page.click("#bottom-up");
	await page.click(".box", "compare");
	await page.click("#functions th button", "Function");
	const unsearched = await look();

	await search("sort");
	const searched = await look(), link = await fragment();

	await page.reload();
	equal(await look(), searched);
	await page.back();
	equal([await look(), await page.run(() => document.getElementById("search").value)], [unsearched, ""]);
	await page.open(`app.html${link}`);
	equal(await look(), searched);
});

check("a link that fits no more is harmless", "app.html#zoom=x.y&function=z&value=v&from=x&sort-functions=q", async () => {
	equal([await shares("sort"), await page.text("#subject h2")], [[50], "compare"]);
});

check("the keyboard reaches everything in few steps", "app.html", async () => {
	const stops = [];

	while (stops.length < 12) {
		await page.press("Tab");
		stops.push(await focused());
	}
	equal(stops, ["Timeline", "main 7", "axis", "top-down", "bottom-up", "search", "pattern", "graph",
		"Next box", "Function", "Function", "Module"]);
	await page.press("Shift+Tab", "ArrowDown", "ArrowDown", "Enter");
	equal([await focused(), await page.text("#subject h2")], ["operator[]", "operator[]"]);
	await focus("#axis");
	await page.press("ArrowRight", "Shift+ArrowRight", "Enter");
	equal(await page.text(".chip"), "1s to 3s");
});

check("the cursor and its status line stay in sight, in the dark too", "large.html", async () => {
	await focus("#graph");
	await page.press(...Array(12).fill("ArrowDown"));
	equal([await isInSight(".cursor"), await isInSight("#current")], [true, true]);
	equal(await style(".cursor", "outlineColor"), await style("body", "color"));
}, NARROW);

check("a huge name is short, keeps its method, and is whole on request", "long.html", async () => {
	const brief = "std::_Rb_tree<…>::_M_insert(…)";

	equal(await shares(brief, "_M_erase(…)"), [80, 20]);
	await page.click("#functions td button", brief);
	equal([await page.texts(".chosen"), await page.text("#subject h2")], [[brief], brief]);
	await page.click("#subject summary");
	ok((await page.text("#subject code")).length > 38000);
	ok(await isInSight("#subject summary"));
	ok(await page.run(() => document.documentElement.scrollWidth <= innerWidth));
}, NARROW);

check("the hot line is in sight, and moved source has a hint", "source.html", async () => {
	await page.place(".source .scroller");
	ok(await isInSight(".source .strong td:last-child"));
	match(await page.text("#source .hint"), /cannot read .*gone.c.*--source-map/);
});

check("it opens on the value that was asked for, and the others are a click away", "events.html", async () => {
	match(await page.text("#values [aria-pressed=true]"), /^Allocated/);
	equal((await counts("#functions"))[0], "leak_realloc 491 KiB");
	await page.click("#values button", "Leaked 13.9 KiB");
	equal((await counts("#functions"))[0], "leak_new 4.03 KiB");
});

check("a script has its own frames, without the interpreter", "scripts.html", async () => {
	equal((await functions()).slice(0, 2), ["Worker.heavy", "Worker.light"]);
	equal(await page.texts("#callers td:first-child"), ["serve"]);
});

check("wall time has a root for each state, and its waits narrow too", "wall.html", async () => {
	equal(await shares("[blocked]", "[running]"), [80, 20]);
	equal(await page.texts("#legend span"), ["running", "blocked"]);
	equal((await page.rows("#waits")).map(row => row.join()), [
		"work,50.0 ms,50.0%,1,blocked,lock,futex,unlock in main,app",
		"load,30.0 ms,30.0%,1,blocked,disk,read,,app",
	]);
	await page.click("#threads td button", "main");
	equal(await counts("#waits"), ["load 60.0%"]);
});

check("a comparison has what matters first, and finds its functions", "diff.html", async () => {
	equal((await functions()).slice(0, 2), ["parse", "steady"]);
	match(await page.text(".facts"), /Made with--module app/);
	await page.click("#functions td button", "parse");
	equal(await page.texts(".figure"), ["Total 100 ms → 400 ms a run (+300.0%)"]);
	equal(await style(".chosen", "backgroundColor"), "rgb(240, 123, 104)");
});

check("a comparison without verdicts is grey", "unjudged.html", async () => {
	equal(await page.run(() => [...new Set(Array.from(document.querySelectorAll(".box"),
		box => box.style.backgroundColor))]), ["rgb(217, 220, 225)"]);
});

check("names stay text on the page", "odd.html", async () => {
	ok((await page.text("title")).includes(ODD));
	ok((await page.text(".facts")).includes(ODD));
	equal((await functions())[0], ODD);
	equal(await page.text(".lane button"), `${ODD} 1`);
	await page.hover(".box", ODD);
	equal((await page.texts("#tooltip div"))[0], ODD);
	await page.click("#functions td button", ODD);
	equal([await page.texts(".chosen"), await page.text("#subject h2")], [[ODD], ODD]);
	await page.click(".lane button");
	equal(await page.text(".chip"), `Thread ${ODD} 1`);
	equal((await tags()).filter(tag => /^(img|script)$/.test(tag)), ["script", "script", "script"]);
});

check("a stack 2,000 deep can be reached, with few elements", "large.html", async () => {
	await search("leaf");
	await page.press("Enter");
	equal(await page.text(".cursor"), "leaf");
	ok((await page.texts(".box")).length < 100);
});

check("a box narrower than a pixel can be reached", "large.html", async () => {
	equal(await page.run(() => document.querySelector(".rest").title), "2,000 functions, each too narrow to draw");
	await search("f1234");
	await page.press("Enter");
	equal(await shares("f1234"), [100]);
});

check("a long table grows on request, and sorts all of its rows", "large.html", async () => {
	match(await page.text("#functions .omitted"), /^and 1,953 more/);
	await page.click("#functions .omitted button");
	equal((await functions()).length, 150);
	await page.click("#functions th button", "Function");
	await page.click("#functions th button", "Function");
	equal((await functions()).slice(0, 4), ["recurse", "main", "leaf", "f2000"]);
});

check("an empty profile says so", "empty.html", async () => {
	match(await page.text("#flame"), /no samples to draw/);
});

check("a narrow, dark screen gets a dark page that fits", "app.html", async () => {
	equal(await style("body", "backgroundColor"), "rgb(14, 16, 20)");
	ok(await page.run(() => document.documentElement.scrollWidth <= innerWidth));
	await page.place("#functions .scroller");
	ok(await isInSight("#functions td button") && await isInSight("#functions .share"));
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

check("SVG: programs come first", "build.svg", async () => {
	equal(await shares("cc", "as", "fn@0x40 in as"), [50, 50, 30]);
});

check("SVG: long names keep their methods, and filters are named", "long.svg", async () => {
	equal(await shares("std::_Rb_tree<…>::_M_insert(…)"), [80]);
	match(await page.text(".ink"), /--module app/);
});

check("SVG: what is too narrow to draw is stated", "large.svg", async () => {
	match(await page.text(".faint"), /Left out: the narrowest 2,000 of 4,003 boxes/);
});

check("SVG: an empty profile says so", "empty.svg", async () => {
	match(await page.text(".faint"), /no samples to draw/);
});

runChecks(process.argv[2], browser => { page = browser; });
