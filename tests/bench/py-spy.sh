#!/bin/bash
# SPDX-License-Identifier: MIT
# What it costs to profile a running Python on the perf engine: the profiler's CPU time, and the delay
# of the program. py-spy comes from conda-forge.
. tests/lib/bench.sh
. tests/lib/runtimes.sh

use_runtime py-spy 0.4
export PROFCTL_ENGINE=perf
cd "$TMP" || exit

# run_with [PROFILER...]: sets elapsed and cpu, in seconds. The profiler's last word is the process.
run_with() {
	local target

	rm -f elapsed
	/usr/bin/python3 -c 'import runpy, sys, time
time.sleep(0.5)
start = time.monotonic()
runpy.run_path(sys.argv.pop(1))
print(time.monotonic() - start)' "$ROOT/tests/workloads/fixed-depth.py" 50000000 >elapsed &
	target=$!
	sleep 0.1
	echo 0 >cpu
	[ $# = 0 ] || /usr/bin/time -q -f '%U + %S' -o cpu "$@" $target &>profiler.log
	wait $target || bench_abort 'the program failed'
	elapsed=$(<elapsed) cpu=$(calc "$(<cpu)")
}

# cost_of FILE PROFILER...: prints ms a second, if that file is written and names the loop.
cost_of() {
	local alone

	rm -f "$1"
	run_with
	alone=$elapsed
	run_with "${@:2}"
	grep -q innermost_loop "$1" || bench_abort "$2 did not find the loop: $(<profiler.log)"
	calc "1000 * ($cpu + $elapsed - $alone) / $alone"
}

measure_rate() {
	local ours=() theirs=()

	for _ in {1..5}; do
		ours+=("$(cost_of ours.folded profctl record --rate "$1" -o ours.folded --pid)") || exit
		theirs+=("$(cost_of theirs.txt py-spy record --rate "$1" -f raw -o theirs.txt --pid)") || exit
	done
	compare "CPU time and delay at $1 Hz" 'ms a second' "$(median "${ours[@]}")" py-spy \
		"$(median "${theirs[@]}")" 0.5
}

run_parts rate-999 rate-100
