#!/bin/bash
# SPDX-License-Identifier: MIT
# What a start and a stop cost, beside the two calls of clock_gettime() that one would write by hand.
. tests/lib/bench.sh

COST=$WORKLOADS/timers-cost

# cost COMMAND...: sets ns and clock_ns. They vary from process to process, so it takes medians.
cost() {
	local all_ns=() all_clock_ns=()

	for _ in 1 2 3 4 5; do
		read -r ns clock_ns < <("$@" 2>"$TMP/messages") ||
			bench_abort "failed: $*: $(<"$TMP/messages")"
		all_ns+=("$ns") all_clock_ns+=("$clock_ns")
	done
	ns=$(median "${all_ns[@]}") clock_ns=$(median "${all_clock_ns[@]}")
}

# against_clock LABEL MAXIMUM_RATIO COMMAND...
against_clock() {
	cost "${@:3}"
	compare "$1" ns "$ns" '2 clock_gettime' "$clock_ns" "$2"
}

against_clock 'start and stop by name' 0.9 "$COST" name 1 1
one=$ns one_clock=$clock_ns
against_clock 'by handle' '' "$COST" handle 1 1
against_clock 'by scope' '' "$COST" scope 1 1
against_clock 'by name, under record' 0.9 profctl record --no-ticks -o "$TMP/cost.pprof" -- \
	"$COST" name 1 1

cost "$COST" name 10000 1
compare '10,000 timers in turn' ns "$ns" 'one timer' "$one" 2
cost "$COST" shuffled 10000 1
compare '10,000 timers at random' ns "$ns" 'one timer' "$one" 2

# Two threads may share a core, which slows any code: the clock's own figure shows by how much.
cost "$COST" name 1 2
compare 'with a second thread' ns "$ns" 'one thread' "$one" 1.05
compare '2 clock_gettime, with a second thread' ns "$clock_ns" 'one thread' "$one_clock"

measure env PROFCTL_TIMERS="$TMP/many.pprof" "$WORKLOADS/timers" many-names 100000
figure '100,000 timers: run and save' s "$seconds"
measure "$WORKLOADS/timers" many-names 100000
figure '100,000 timers: memory of the program' MiB "$peak_mib"
