#!/bin/bash
# SPDX-License-Identifier: MIT
# The cost of a flat tick and of a context switch in process scope.
# guest: icount
# shellcheck disable=SC2317 # tick_cost calls the recorders
. tests/lib/cost.sh

SWITCHES=("$WORKLOADS/fixed-work" switch 100000)

# in_session OPTION... -- COMMAND...
in_session() {
	local options=()

	while [ "$1" != -- ]; do options+=("$1") && shift; done
	profctl init "${options[@]}" && profctl on && "${@:2}" && profctl free
}

in_own_session() {
	in_session --pid $BASHPID "$@"
}

# Both ends of each switch are profiled, and ticks are too rare to matter.
switch_cost() {
	elapsed "$@" "${SWITCHES[@]:0:2}" 100 >/dev/null
	calc "($(elapsed "$@" "${SWITCHES[@]}") - $(elapsed "${SWITCHES[@]}")) / ${SWITCHES[2]}"
}

perf_tick=$(tick_cost "${PERF_RECORD[@]}" -a -F $COST_RATE --)
compare 'flat tick' instructions "$(tick_cost in_session --system --rate $COST_RATE --)" \
	'perf record -a' "$perf_tick" 0.7
compare 'flat tick, process scope' instructions \
	"$(tick_cost in_own_session --rate $COST_RATE --)" 'perf record -a' "$perf_tick"
figure 'tick without tables' instructions \
	"$(tick_cost in_session --system --no-tables --rate $COST_RATE --)"
compare 'context switch, process scope' instructions \
	"$(switch_cost profctl record --no-stacks --rate 10 -o "$TMP/x.pprof" --)" \
	'perf record' "$(switch_cost "${PERF_RECORD[@]}" -F 10 --)"
