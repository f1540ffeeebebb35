#!/bin/bash
# SPDX-License-Identifier: MIT
# Wall time with the module, in harder cases and without privilege.
# guest: newest
# suite: long
. tests/lib/stacks.sh
. "$ROOT/tests/lib/waits.sh"
. "$ROOT/tests/lib/waits-more.sh"

admit_users "$WAITER"
paranoid=$(sysctl -n kernel.perf_event_paranoid)
at_exit "sysctl -q kernel.perf_event_paranoid=$paranoid"
sysctl -q kernel.perf_event_paranoid=2
# The perf engine must read the stack while the wait lasts, and on the debug kernel it lags.
for engine in module perf; do
	run_timed as_member profctl record --engine $engine --wall -o "own-$engine.pprof" -- waiter 3000 lock
	view waits "own-$engine.pprof"
	assert_between "without privilege, the $engine engine finds a wait" \
		"$(waited_ms state=blocked function=contend call=futex)" 2800 $((elapsed_ns / 1000000))
	assert_adds_up 'and accounts for all time' "own-$engine.pprof"
done
finish
