// SPDX-License-Identifier: MIT
// Usage: node import_trace.js SCRATCH TRACE...
//
// Loads each trace with the importer of Chromium's Performance panel, and writes the call trees
// that it builds to TRACE.csv: a row for each slice or instant.
"use strict";

const fs = require("fs");
const { Chromium } = require("./chromium.js");

async function importTrace(text) {
	const { TraceModel } = await import("devtools://devtools/bundled/models/trace/trace.js");
	const model = TraceModel.Model.createWithAllHandlers();
	const rows = [];

	await model.parse(JSON.parse(text).traceEvents);
	const parsed = model.parsedTrace();
	const { Meta, Renderer } = parsed.data ?? parsed;

	for (const [pid, { threads }] of Renderer.processes) {
		for (const [tid, thread] of threads) {
			const visit = (node, callers) => {
				const { name, cat, ts, dur = 0, args } = node.entry;
				const path = [...callers, name];

				rows.push([pid, Meta.processNames.get(pid)?.args.name, tid, thread.name, cat, name,
					path.join(";"), args?.detail, Math.round(ts * 1e3), Math.round(dur * 1e3), 1]);
				node.children.forEach(child => visit(child, path));
			};

			thread.tree?.roots.forEach(root => visit(root, []));
		}
	}
	return rows;
}

async function main(scratch, ...traces) {
	const browser = await Chromium.start(scratch);
	const loaded = new Promise(resolve => { browser.loaded = resolve; });
	const quote = cell => `"${String(cell ?? "").replaceAll('"', '""')}"`;

	try {
		await browser.call("Page.navigate", { url: "devtools://devtools/bundled/trace_app.html" });
		await loaded;
		for (const trace of traces) {
			const rows = await browser.run(importTrace, fs.readFileSync(trace, "utf8"));

			fs.writeFileSync(`${trace}.csv`,
				"pid,process,tid,thread,category,name,path,detail,start_ns,duration_ns,count\n" +
				rows.map(row => `${row.map(quote).join()}\n`).join(""));
		}
	} finally {
		await browser.close();
	}
}

main(...process.argv.slice(2));
