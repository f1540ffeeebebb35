#!/bin/bash
# SPDX-License-Identifier: MIT
# The share of whole stacks and of named ticks in packaged programs, on the perf engine and in perf.
. tests/lib/survey.sh

SECONDS_EACH=3
FORMAT='%-8s %-9s %6s %7s %5s %7s %7s %7s  %-14s %s\n'

measure_program() {
	local perf_whole perf_named script=(perf script -i perf.data --no-inline)

	rm -f profile.pprof perf.data
	run_for $SECONDS_EACH "$2" profctl record --engine perf -o profile.pprof
	judge_profile profile.pprof
	run_for $SECONDS_EACH "$2" perf record -q -N -e cpu-clock -F 1000 --call-graph dwarf -o perf.data
	perf_whole=$("${script[@]}" --max-stack 512 -F ip,dso 2>>record.log | "$WORKLOADS/stack-roots")
	perf_named=$("${script[@]}" -G -F ip,sym 2>>record.log |
		awk '{ named += !/\[unknown\]$/ } END { print 100 * named / NR }')
	require_number "$2" "$perf_whole"
	# shellcheck disable=SC2046,SC2059 # five numbers
	printf "$FORMAT" "$1" "$2" "$ticks" \
		$(printf '%.1f ' "$whole" "$cut" "$perf_whole" "$named" "$perf_named") \
		">= 99: $(reaches "$whole" 99)" ">= perf: $(reaches "$whole" "$perf_whole")"
}

# shellcheck disable=SC2059
printf "$FORMAT" language program ticks 'whole %' cut "perf's" 'named %' "perf's" targets ''
run_parts "${PROGRAMS[@]/#/program-}"
