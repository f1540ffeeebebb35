// SPDX-License-Identifier: MIT
// Usage: node page_figures.js BROWSER[,BROWSER] PROFILE...
//
// Holds the page of each profile to what the views of "profctl report" give for the same choices.
"use strict";

const { deepStrictEqual: equal, ok } = require("assert");
const { execFileSync } = require("child_process");
const { basename } = require("path");
const { check, runChecks } = require("./page_checks.js");

const SUBJECTS = 3;
let page;

function report(...words) {
	return execFileSync("profctl", ["report", ...words], { encoding: "utf8", maxBuffer: Infinity });
}

function view(name, profile, options, ...argument) {
	return JSON.parse(report(name, ...argument, profile, ...options, "--top", "all", "--format", "json"));
}

// The rows that are drawn, each with its cells by their headings, and how many there are in all.
function readTable(id) {
	return page.run(selector => {
		const section = document.querySelector(selector);
		const titles = Array.from(section.querySelectorAll("th"), heading => heading.textContent);
		const rows = Array.from(section.querySelectorAll("tbody tr"), row => Object.fromEntries(
			Array.from(row.cells, (cell, index) =>
				[titles[index], cell.querySelector(".name")?.title ?? cell.textContent])));
		const rest = Number(section.querySelector(".omitted").textContent.replace(/\D/g, ""));

		return { rows, count: rows.length + rest };
	}, `#${id}`);
}

function isSame(title, shown, row, key) {
	if (title.endsWith("%")) {
		const [share, margin] = shown.match(/[\d.]+/g).map(Number);
		const reach = Math.max(row[`${key}_high`] - row[key], row[key] - row[`${key}_low`]);

		// A share has one decimal, and its margin is rounded up to one.
		return Math.abs(share - row[key]) <= 0.1 && Math.abs(margin - 0.05 - reach) <= 0.06;
	}
	if (typeof row[key] === "number")
		return Number(shown.replaceAll(",", "")) === row[key];
	// A tooltip has no room for the longest names.
	return shown === (row[key] ?? "") || (row[key]?.length > 1000 && shown.includes("…"));
}

// @columns has the key of each heading. The first is the one by which the rows are in order.
async function assertTable(id, expected, columns) {
	const { rows, count } = await readTable(id), unused = new Set(expected);
	const [[mainTitle, mainKey]] = Object.entries(columns);

	equal(count, expected.length, `${id}: ${count} rows, not ${expected.length}`);
	equal(rows.map(row => Number(row[mainTitle].replaceAll(",", ""))),
		expected.map(row => row[mainKey]).sort((a, b) => b - a).slice(0, rows.length));
	for (const row of rows) {
		const twin = [...unused].find(other =>
			Object.entries(columns).every(([title, key]) => isSame(title, row[title], other, key)));

		ok(unused.delete(twin), `${id}: the report has no ${JSON.stringify(row)}`);
	}
}

async function assertCalls(profile, options, subject) {
	const calls = view("callers", profile, options, subject.function).calls
		.filter(call => call.of_function === subject.function && call.of_module === subject.module);
	const index = (await readTable("functions")).rows
		.findIndex(row => row.Function === subject.function && row.Module === subject.module);

	await page.click(`#functions tbody tr:nth-child(${index + 1}) button`);
	for (const relation of ["caller", "callee"]) {
		await assertTable(`${relation}s`, calls.filter(call => call.relation === relation),
			{ "Total": "total", "Total%": "total_percent", "Function": "function" });
	}
}

// With the options that the page itself gives for what it is narrowed to.
async function assertFigures(profile) {
	const options = (await page.text("#narrowing code")).split(" ").filter(Boolean);
	const { functions } = view("functions", profile, options);
	const tally = { "Self": "self", "Self%": "self_percent", "Total": "total", "Total%": "total_percent" };
	const subjects = functions.filter(row => row.function.length <= 1000 &&
		functions.findLast(other => other.function === row.function) ===
		functions.find(other => other.function === row.function));

	ok(functions.length, `there are no ticks for ${options}`);
	await assertTable("functions", functions, { ...tally, Function: "function", Module: "module" });
	await assertTable("modules", view("modules", profile, options).modules,
		{ ...tally, Module: "module", Names: "names" });
	await assertTable("processes", view("processes", profile, options).processes,
		{ Self: "self", Process: "process", PID: "pid" });
	await assertTable("threads", view("threads", profile, options).threads,
		{ Self: "self", Thread: "thread", TID: "tid" });

	const drawn = new Set((await readTable("functions")).rows.map(row => row.Function));

	for (const subject of subjects.filter(row => drawn.has(row.function)).slice(0, SUBJECTS))
		await assertCalls(profile, options, subject);
}

// The name and ticks of each box, on the way down through the widest.
async function descend() {
	const boxes = [];

	await page.run(() => document.getElementById("graph").focus());
	for (let last = 0; ;) {
		await page.press("ArrowDown");
		const [top, name, figures] = await page.run(() => [
			parseInt(document.querySelector(".cursor").style.top),
			document.querySelector("#current b").textContent,
			document.querySelector("#current > span:nth-last-child(2)").textContent,
		]);

		if (top === last)
			return boxes;
		last = top;
		boxes.push({ name, ticks: Number(/([\d,]+) tick/.exec(figures)[1].replaceAll(",", "")) });
	}
}

async function assertGraph(profile, ...direction) {
	const boxes = await descend(), options = [...direction];
	const { processes } = view("processes", profile, []);

	if (new Set(processes.map(row => row.process).filter(Boolean)).size > 1)
		options.push("--process", boxes.shift().name);
	if (/^\[(running|runnable|blocked)]$/.test(boxes[0].name))
		options.push("--label", `state=${boxes.shift().name.slice(1, -1)}`);

	const { tree } = view("tree", profile, options);
	// Of siblings that are equally wide, the page may have taken any.
	let reached = new Set([null]);

	for (const { name, ticks } of boxes) {
		const children = tree.filter(node => reached.has(node.parent));
		const widest = node => children.every(other => other.parent !== node.parent || other.total <= node.total);

		reached = new Set(children.filter(node => node.total === ticks && widest(node)).map(node => node.id));
		ok(reached.size, `the tree has no ${ticks} ticks in the place of ${name}`);
	}
	ok([...reached].some(id => tree.every(node => node.parent !== id)), "the graph ends early");
}

for (const profile of process.argv.slice(3)) {
	const name = basename(profile, ".pprof"), file = `${name}.html`;

	report(profile, "-o", file);
	check(`${name}: tables, callers and callees`, file, () => assertFigures(profile));
	check(`${name}: ... of a span, and of a thread in it`, file, async () => {
		await page.drag(".track", 0.25, 0.7);
		ok((await page.text("#narrowing code")).startsWith("--from"));
		await assertFigures(profile);
		await page.click("#threads td button");
		ok((await page.text("#narrowing code")).startsWith("--thread"));
		await assertFigures(profile);
	});
	check(`${name}: ... of the least process`, file, async () => {
		await page.click("#processes tbody tr:last-child button");
		ok((await page.text("#narrowing code")).startsWith("--process"));
		await assertFigures(profile);
	});
	check(`${name}: the graph, top-down`, file, () => assertGraph(profile));
	check(`${name}: ... and bottom-up`, file, async () => {
		await page.click("#bottom-up");
		await assertGraph(profile, "--bottom-up");
	});
}

runChecks(process.argv[2], browser => { page = browser; });
