#!/bin/bash
# SPDX-License-Identifier: MIT
# What stacks cost without frame pointers: a tick, the file, the wait for the start, and memory.
# guest: icount
. tests/lib/cost.sh

DATA=$ROOT/tests/data/stacks
TRACING=/sys/kernel/tracing

kib() {
	calc "$(stat -c %s "$1") / 1024"
}

compare_files() {
	compare "file: $1" KiB "$(kib "$TMP/profile.pprof")" "$DWARF" "$(kib "$TMP/perf.data")" 0.01
}

loop_tick() {
	local cost

	cost=$(tick_cost "${RECORD[@]}" --system --rate $COST_RATE --)
	require_complete 99
	echo "$cost"
}

# perf follows rbp blindly, so only a build with frame pointers makes it walk as far.
measure_pointers() {
	compare 'tick, 15 frames deep' instructions "$(loop_tick)" \
		'perf -g, with frame pointers' "$(LOOP[0]=$WORKLOADS/fixed-work-fp
		tick_cost "${PERF_RECORD[@]}" -g -a -F $COST_RATE --)" 0.9
}

measure_dwarf() {
	compare 'tick, 15 frames deep' instructions "$(loop_tick)" "$DWARF" \
		"$(tick_cost "${PERF_DWARF[@]}" -a -F $COST_RATE --)" 0.3
	compare_files 'that loop'
}

# Hardly two of a compiler's ticks have the same stack, which is the worst case for counting them.
measure_file() {
	local compile=(prlimit --cpu=1 gcc -x c -O2 -S -o /dev/null "$DATA/work.i")

	# gcc fails when the limit ends it.
	"${PERF_DWARF[@]}" -F 999 -- "${compile[@]}" 2>/dev/null
	"${RECORD[@]}" -- "${compile[@]}" 2>/dev/null
	require_complete 99
	compare_files '1 s of gcc'
}

# start_cost COMMAND...: millions of instructions, of all tasks, until its last exec is done. Idle
# time is left out, because the clock leaps whenever the guest waits for the host.
start_cost() {
	elapsed "$@" >/dev/null
	: >$TRACING/trace
	echo 1 >$TRACING/tracing_on
	echo begin >$TRACING/trace_marker
	elapsed "$@" >/dev/null
	echo 0 >$TRACING/tracing_on
	awk '!match($0, /[0-9]+\.[0-9]+: /) { next }
		{ now = substr($0, RSTART, RLENGTH - 2) }
		began && !/ prev_pid=0 / { busy += now - before }
		{ before = now }
		/tracing_mark_write/ { began = 1 }
		began && /sched_process_exec/ { result = 1000 * busy }
		END { print result }' $TRACING/trace
}

measure_start() {
	local program

	echo sched_switch sched_process_exec >$TRACING/set_event
	for program in /bin/true "$(command -v node)"; do
		compare "record, to the start of ${program##*/}" 'million instructions' \
			"$(start_cost "${RECORD[@]}" -- "$program" --version)" "$DWARF" \
			"$(start_cost "${PERF_DWARF[@]}" -- "$program" --version)"
	done
	: >$TRACING/set_event
}

measure_memory() {
	elapsed profctl init --pid $$ --stacks
	elapsed profctl on
	elapsed node -e 'require("zlib").gzipSync("")'
	elapsed profctl dump -o "$TMP/profile.pprof"
	figure 'unwind tables for node and its libraries' MiB \
		"$(calc "$(profctl status --format csv | csv_cell - unwind_memory) / 2 ^ 20")"
	profctl free
}

run_parts pointers dwarf file start memory
