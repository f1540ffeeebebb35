#!/bin/bash
# SPDX-License-Identifier: MIT
# What --wall adds to two processes that pass a byte through pipes, and its memory as waits add up.
# guest: icount
. tests/lib/cost.sh

PASSES=200000
PERF_SWITCHES=("${PERF_RECORD[@]/#cpu-clock/sched:sched_switch}" -g --)

cd "$TMP" || exit
cp "$WORKLOADS/fixed-work" .

# pass_ns PASSES [RECORDER...]
pass_ns() {
	[ $# = 1 ] || elapsed "${@:2}" ./fixed-work context-switches 1000 10 >/dev/null
	elapsed "${@:2}" ./fixed-work context-switches "$1" 10 | awk -v passes="$1" '{ print $1 / passes }'
}

measure_cost() {
	local alone

	alone=$(pass_ns $PASSES)
	figure 'a pass alone' instructions "$alone"
	compare '  added by --wall' instructions "$(calc "$(pass_ns $PASSES "${RECORD[@]}" --wall --) - $alone")" \
		'perf -e sched:sched_switch -g' "$(calc "$(pass_ns $PASSES "${PERF_SWITCHES[@]}") - $alone")" 0.5
	require_complete 99
}

measure_memory() {
	local passes kib

	profctl init --wall --name fixed-work 2>/dev/null && profctl on
	for passes in $PASSES $((9 * PASSES)); do
		pass_ns "$passes" >/dev/null
		kib=$(calc "$(profctl status --format csv | csv_cell - memory_used) / 1024")
		pass_ns "$passes" "${PERF_SWITCHES[@]}" >/dev/null
		compare "memory after $passes more waits" KiB "$kib" "perf's file" \
			"$(calc "$(stat -c %s perf.data) / 1024")"
	done
	profctl free
}

run_parts cost memory
