#!/bin/bash
# SPDX-License-Identifier: MIT
# What record --mpi adds to a call, in one rank that talks to itself so that nothing waits; and the
# time to merge and report 1,000 ranks.
# needs: build/tests/workloads/mpi-patterns.openmpi build/tests/workloads/mpi-patterns.mpich
# needs: build/tests/workloads/mpi-ranks
. tests/lib/mpi.sh
. tests/lib/bench.sh

cd "$TMP" || exit

# time_calls KIND COUNT [RECORD...]: prints a line of "NAME NANOSECONDS" for each kind of call.
time_calls() {
	"${@:3}" "mpirun.$1" -n 1 "$WORKLOADS/mpi-patterns.$1" cost "$2" 2>errors.txt ||
		bench_abort "failed: $(<errors.txt)"
}

measure_calls() {
	local name alone recorded traced

	time_calls "$1" 100000 >alone.txt
	time_calls "$1" 100000 profctl record --mpi --no-ticks -- >recorded.txt
	time_calls "$1" 5000 profctl record --mpi --no-ticks --trace trace.json -- >traced.txt
	while read -r name alone _ recorded _ traced; do
		figure "$1, $name: added to a call" ns "$(calc "$recorded - $alone")" 500
		figure "$1, $name: with a timeline" ns "$(calc "$traced - $alone")" 500
	done < <(paste alone.txt recorded.txt traced.txt)
}

measure_merge() {
	"$WORKLOADS/mpi-ranks" 1000 617
	measure profctl report mpi r*.pprof -o report.txt
	figure 'merging and reporting 1,000 ranks' s "$seconds"
}

run_parts calls-openmpi calls-mpich merge
