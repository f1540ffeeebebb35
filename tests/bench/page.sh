#!/bin/bash
# SPDX-License-Identifier: MIT
# How long the page of a g++ compile takes to load, and to answer each action.
. tests/lib/bench.sh
. tests/lib/page_profiles.sh

measure_browser() {
	local action ms

	cd "$TMP" || exit
	if [ ! -e g++.html ]; then
		record_regex_compiler 2>record.log || bench_abort "no profile: $(<record.log)"
		profctl report g++.pprof -o g++.html || bench_abort 'no page'
		figure 'the page of g++: ticks' '' "$(profctl report ledger g++.pprof --format csv 2>/dev/null |
			csv_cell - ticks name=taken)"
		figure 'the page of g++: size' MiB "$(calc "$(stat -c %s g++.html) / 1048576")"
	fi
	HOME=$TMP node "$ROOT/tests/lib/page_timing.js" "$1" g++.html >times.txt || bench_abort "$1 failed"
	while read -r ms action; do
		figure "$1: $action" ms "$ms" "$([ "$action" = load ] && echo 1000 || echo 200)"
	done <times.txt
}

run_parts browser-{chromium,firefox}
