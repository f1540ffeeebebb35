#!/bin/bash
# SPDX-License-Identifier: MIT
# The time and memory that reports take, beside go tool pprof.
. tests/lib/bench.sh

# The go command would add its own start-up to the peer's figures.
PPROF=$(go env GOTOOLDIR)/pprof

# generate SAMPLES: stacks of 5 to 44 frames among 20,000 functions in 20 modules, with lines.
generate() {
	awk -v samples="$1" 'BEGIN {
		srand(1)
		for (i = 0; i < samples; i++) {
			printf "/bin/app!main:1"
			for (depth = 4 + int(40 * rand()); depth; depth--) {
				f = int(20000 * rand() ^ 2)
				printf ";/lib/lib%d.so!function_%d:%d", f % 20, f, 1 + int(3 * rand())
			}
			print "", 1 + int(5 * rand())
		}
	}' | "$WORKLOADS/sketch" >"$TMP/$1.pprof"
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
