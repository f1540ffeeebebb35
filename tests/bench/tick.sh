#!/bin/bash
# SPDX-License-Identifier: MIT
# The cost of a flat tick and of a context switch in process scope.
# guest: icount
# shellcheck disable=SC2317 # called by name
. tests/lib/cost.sh

# Instructions of one CPU say nothing of another's, where only the ratios to perf are targets.
FLAT_TARGET=1350
[ "$HOSTTYPE" = x86_64 ] || FLAT_TARGET=''
SWITCHES=("$WORKLOADS/fixed-work" switch 100000)

in_own_session() {
	in_session --pid $BASHPID "$@"
}

# Both ends of each switch are profiled, and ticks are too rare to matter.
switch_cost() {
	elapsed "$@" "${SWITCHES[@]:0:2}" 100 >/dev/null
	calc "($(elapsed "$@" "${SWITCHES[@]}") - $(elapsed "${SWITCHES[@]}")) / ${SWITCHES[2]}"
}

perf_tick() {
	tick_cost "${PERF_RECORD[@]}" -a -F $COST_RATE --
}

measure_flat() {
	local ours

	ours=$(tick_cost in_session --system --rate $COST_RATE --)
	figure 'flat tick' instructions "$ours" "$FLAT_TARGET"
	compare 'flat tick' instructions "$ours" 'perf record -a' "$(perf_tick)" 0.7
}

measure_history() {
	figure 'flat tick, with history' instructions \
		"$(tick_cost in_session --system --history 10m --rate $COST_RATE --)" "$FLAT_TARGET"
}

measure_process() {
	compare 'flat tick, process scope' instructions \
		"$(tick_cost in_own_session --rate $COST_RATE --)" 'perf record -a' "$(perf_tick)"
}

measure_floor() {
	figure 'tick without tables' instructions \
		"$(tick_cost in_session --system --no-tables --rate $COST_RATE --)"
}

measure_switch() {
	compare 'context switch, process scope' instructions \
		"$(switch_cost "${RECORD[@]}" --no-stacks --rate 10 --)" \
		'perf record' "$(switch_cost "${PERF_RECORD[@]}" -F 10 --)"
}

run_parts flat history process floor switch
