#!/bin/bash
# SPDX-License-Identifier: MIT
# The time and memory that reports take, beside go tool pprof, and those of diffs and pages.
. tests/lib/bench.sh

# The go command would add its own start-up to the peer's figures.
PPROF=$(go env GOTOOLDIR)/pprof

# generate SAMPLES [SEED]: stacks of 5 to 44 frames among 20,000 functions in 20 modules, with lines.
generate() {
	awk -v samples="$1" -v seed="${2:-1}" 'BEGIN {
		srand(seed)
		for (i = 0; i < samples; i++) {
			printf "/bin/app!main:1"
			for (depth = 4 + int(40 * rand()); depth; depth--) {
				f = int(20000 * rand() ^ 2)
				printf ";/lib/lib%d.so!function_%d:%d", f % 20, f, 1 + int(3 * rand())
			}
			print "", 1 + int(5 * rand())
		}
	}' | "$WORKLOADS/sketch" >"$TMP/$1${2:+-$2}.pprof"
}

# measure_median COMMAND...: as measure, over five runs.
measure_median() {
	local times=()

	for _ in 1 2 3 4 5; do
		measure "$@" >/dev/null
		times+=("$seconds")
	done
	seconds=$(median "${times[@]}")
}

compare_functions() {
	local peer_seconds peer_mib

	measure_median "$PPROF" -top -symbolize=none "$2"
	peer_seconds=$seconds peer_mib=$peak_mib
	measure_median profctl report functions "$2"
	compare "report functions, $1: time" s "$seconds" 'pprof -top' "$peer_seconds" 0.5
	compare "report functions, $1: memory" MiB "$peak_mib" 'pprof -top' "$peer_mib" 1
}

measure_functions() {
	local file small_seconds small_mib

	generate 30000
	generate 300000
	if [ -n "${PROFCTL_SAMPLES:-}" ]; then
		for file in "$PROFCTL_SAMPLES"/*.pprof; do
			compare_functions "${file##*/}" "$file"
		done
	fi
	compare_functions '30,000 stacks' "$TMP/30000.pprof"
	small_seconds=$seconds small_mib=$peak_mib

	measure_median profctl report functions "$TMP/300000.pprof"
	compare 'report functions, 300,000 stacks: time' s "$seconds" '30,000 stacks' "$small_seconds" 12
	compare 'report functions, 300,000 stacks: memory' MiB "$peak_mib" '30,000 stacks' "$small_mib" 12
	measure_median profctl report lines "$TMP/300000.pprof"
	figure 'report lines, 20,000 functions' s "$seconds"
}

# Each file has other stacks, and nearly all of the functions.
measure_diff() {
	local seed few_mib

	for seed in {1..100}; do generate 5000 "$seed"; done
	measure profctl diff "$TMP"/5000-{1..5}.pprof --vs "$TMP"/5000-{6..10}.pprof >/dev/null
	few_mib=$peak_mib
	measure profctl diff "$TMP"/5000-{1..50}.pprof --vs "$TMP"/5000-{51..100}.pprof >/dev/null
	compare 'diff of 100 files: memory' MiB "$peak_mib" '10 files' "$few_mib" 1.25
	figure 'diff of 100 files: time' s "$seconds"
}

measure_page() {
	generate 1000000
	measure profctl report "$TMP/1000000.pprof" -o "$TMP/page.html"
	figure 'a page of a million stacks: time' s "$seconds" 10
	figure 'a page of a million stacks: memory' MiB "$peak_mib" 600
}

run_parts functions diff page
