#!/bin/bash
# SPDX-License-Identifier: MIT
# How far a profiler holds up programs at their worst: with much new code among many mappings, and
# with a tick for each event at the end of a deep stack.
# guest: icount
. tests/lib/cost.sh

ROUNDS=40
EVENTS=20000

cd "$TMP" || exit
cp "$WORKLOADS"/{neighbours,neighbours.so,fixed-work} .

# neighbours_ms MAPPINGS [RECORDER...]: the loader's time, and the bystander's worst turn.
neighbours_ms() {
	[ $# = 1 ] || warm_up "${@:2}"
	elapsed "${@:2}" ./neighbours neighbours.so "$1" $ROUNDS | awk '{ print $1 / 1e6, $2 / 1e6 }'
}

measure_mappings() {
	local alone ours dwarf

	read -ra alone < <(neighbours_ms "$1")
	read -ra ours < <(neighbours_ms "$1" in_session --system --stacks --)
	read -ra dwarf < <(neighbours_ms "$1" "${PERF_DWARF[@]}" -a -F 999 --)
	figure "$1 mappings: bystander's worst turn alone" ms "${alone[1]}"
	compare '  with stacks' ms "${ours[1]}" "$DWARF" "${dwarf[1]}"
	compare '  slowdown of the one that has them' times "$(calc "${ours[0]} / ${alone[0]}")" \
		"$DWARF" "$(calc "${dwarf[0]} / ${alone[0]}")"
}

# slowdown EVENT DEPTH RECORDER...
slowdown() {
	local work=(./fixed-work "$1" "$EVENTS" "$2") alone watched

	warm_up "${@:3}"
	alone=$(elapsed "${work[@]}") && watched=$(elapsed "${@:3}" "${work[@]}") &&
		calc "${watched% *} / ${alone% *}"
}

# perf follows frame pointers, which this build lacks, so it does not walk these stacks at all.
compare_slowdown() {
	local perf=("${PERF_RECORD[@]/#cpu-clock/$1}" -c 1 -g --)

	compare "$1, $2 frames deep: slowdown" times \
		"$(slowdown "$1" "$2" "${RECORD[@]}" --event "$1" --depth 4096 --)" \
		'perf -g, with broken stacks' "$(slowdown "$1" "$2" "${perf[@]}")"
}

measure_switches() {
	compare_slowdown context-switches "$1"
}

measure_faults() {
	compare_slowdown page-faults "$1"
}

run_parts mappings-{0,60000} {switches,faults}-{500,4000}
