// SPDX-License-Identifier: MIT
// Usage: node mpi_page.js BROWSER
//
// The checks of tests/host/mpi-page.sh, on the files that it has left in the current folder.
"use strict";

const { deepStrictEqual: equal, match, notEqual, ok } = require("assert");
const { check, runChecks } = require("./page_checks.js");

let page;

const labels = selector => page.run(
	s => Array.from(document.querySelectorAll(s), e => e.getAttribute("aria-label")), selector);

// The share of a lane, out of 4, that has the colour of waits.
function waiting(lane) {
	return page.run(index => {
		const canvas = document.querySelector("#mpi canvas");
		const { data } = canvas.getContext("2d").getImageData(0, 34 * index + 8, canvas.width, 1);

		return data.filter((red, at) => at % 4 === 0 && red > 200 && data[at + 1] < 120).length / canvas.width;
	}, lane);
}

check("the slow rank is named, and its lane is the one without waits", "ring.html", async () => {
	match(await page.text("#mpi dd"), /for rank 2, .* ran refine_mesh/);
	ok(await waiting(1) > 0.7 && await waiting(2) < 0.2);
	match(await page.text("#mpi output"), /with 32 messages/);
});

check("a call shows its messages", "ring.html", async () => {
	const place = await page.place("#mpi canvas");

	await page.mouse("Moved", place.x + place.width * 0.4, place.y + 50, false);
	match(await page.text("#tooltip div"), /^MPI_Waitall\|rank 1 at .*4.00 KiB from rank 0/);
});

check("the timeline zooms in and out", "ring.html", async () => {
	const whole = await page.text("#mpi output");

	await page.drag("#mpi canvas", 0.4, 0.45);
	notEqual(await page.text("#mpi output"), whole);
	await page.press("Escape");
	equal(await page.text("#mpi output"), whole);
});

check("the charts have each pair of ranks, and each size", "ring.html", async () => {
	const pairs = await labels(".matrix i");

	equal([pairs.length, pairs[0]], [8, "From rank 0 to rank 1, 4 messages, 16.0 KiB"]);
	equal(await labels(".histogram i"),
		["Up to 128 B, 16 messages, 1.56 KiB", "Up to 4.00 KiB, 16 messages, 64.0 KiB"]);
});

check("the page narrows to a rank", "ring.html#value=samples", async () => {
	await page.click("#ranks td button", "2");
	match(await page.text("#narrowing code"), /--label rank=2/);
});

check("1,000 ranks fit", "many.html", async () => {
	match(await page.text("#mpi output"), /with 5,000 messages/);
	match((await labels(".matrix i"))[0], /^From ranks 0 to 15 to ranks 0 to 15, 75 messages/);
	ok(await page.run(() => document.documentElement.scrollWidth <= innerWidth));
}, { width: 480, height: 700, scheme: "dark" });

runChecks(process.argv[2], browser => page = browser);
