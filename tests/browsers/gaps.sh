#!/bin/bash
# SPDX-License-Identifier: MIT
# A profile with more frames than the page has room for.
# timeout: 300
. tests/lib/common.sh
set -e

cd "$TMP"
# 14,000 light stacks that share only main, and last of all a heavy one.
awk 'BEGIN {
	for (i = 0; i < 100; i++) middle = middle ";app!deep"
	for (i = 0; i < 14000; i++) print "app!main;app!f" i middle ";app!parent;app!leaf 1"
	print "app!main;app!heavy;app!leaf 6000"
}' | "$WORKLOADS/sketch" >gaps.pprof
profctl report gaps.pprof -o gaps.html

HOME=$TMP NODE_PATH=$ROOT/tests/lib node - <<'END'
const { deepStrictEqual: equal, match } = require("assert");
const { check, runChecks } = require("page_checks.js");
let page;

check("it says so, and the tables are exact", "gaps.html", async () => {
	match(await page.text("#overview .warning"), /no room for every stack/);
	equal((await page.rows("#functions")).slice(0, 4).map(row => [row[0], row[2], row[5]].join(" ")),
		["leaf 20,000 20,000", "main 0 20,000", "deep 0 14,000", "parent 0 14,000"]);
});

check("heavy stacks are whole, and a gap makes no false caller", "gaps.html", async () => {
	const callers = new Map((await page.rows("#callers")).map(([name, , ticks]) => [name, ticks]));

	equal([...callers.keys()].sort(), ["[frames left out]", "heavy", "parent"]);
	equal(callers.get("heavy"), "6,000");
});

runChecks("chromium,firefox", browser => { page = browser; });
END
