#!/bin/bash
# SPDX-License-Identifier: MIT
# From a perf.data of a g++ compile, with DWARF stacks, to a flame graph. The peer is "perf script"
# alone, without the scripts that would still have to fold and draw what it prints.
. tests/lib/bench.sh

# How many times as long as profctl the slower peer may take before it is stopped.
PATIENCE=12

cd "$TMP" || exit
export HOME=$TMP

record() {
	perf record --quiet --no-bpf-event -e cpu-clock -F 999 --call-graph dwarf -o "$@" ||
		bench_abort 'perf cannot record'
}

# ledger FILE NAME
ledger() {
	profctl report ledger "$1" --format csv 2>/dev/null | csv_cell - ticks "name=$2"
}

measure_compile() {
	local first again ours_mib start peer whole perf_whole

	printf '#include <regex>\n%s\n' \
		'bool find(std::string s) { return regex_search(s, std::regex(s)); }' >unit.cc
	record perf.data -- g++ -O2 -c unit.cc
	figure 'g++: samples' '' "$(perf script -i perf.data -G -F tid | wc -l)"
	figure 'g++: perf.data' MiB "$(calc "$(stat -c %s perf.data) / 2^20")"

	measure profctl report perf.data -o flame.svg 2>/dev/null
	first=$seconds
	measure profctl report perf.data -o flame.svg 2>/dev/null
	again=$seconds ours_mib=$peak_mib
	measure perf script -i perf.data --no-inline >/dev/null 2>&1
	compare 'g++: flame graph, first time' s "$first" 'perf script --no-inline' "$seconds" 0.1
	compare 'g++: flame graph, with tables cached' s "$again" 'perf script --no-inline' \
		"$seconds" 0.1
	compare 'g++: peak memory' MiB "$ours_mib" 'perf script --no-inline' "$peak_mib"
	# By default perf asks addr2line for inline frames, which takes many minutes over cc1plus.
	start=$EPOCHREALTIME
	timeout "$(calc "$PATIENCE * $first")" perf script -i perf.data >/dev/null 2>&1
	case $? in
	0) peer='perf script' ;;
	124) peer='perf script, stopped unfinished' ;;
	*) bench_abort 'perf script failed' ;;
	esac
	compare 'g++: flame graph, first time' s "$first" "$peer" "$(calc "$EPOCHREALTIME - $start")" 0.1

	whole=$(calc "100 * $(ledger perf.data complete_stacks) / $(ledger perf.data taken)")
	perf_whole=$(perf script -i perf.data --no-inline --max-stack 512 -F ip,dso 2>/dev/null |
		"$WORKLOADS/stack-roots")
	compare 'g++: stacks that are not whole' % "$(calc "100 - $whole")" 'perf script' \
		"$(calc "100 - $perf_whole")" 1
}

# The same few stacks, for ten times as long.
measure_memory() {
	local short

	record short.data -- "$WORKLOADS/callers" 250
	record long.data -- "$WORKLOADS/callers" 2500
	profctl report short.data -o flame.svg 2>/dev/null
	PROFCTL_DEBUG_DIRS=$TMP measure profctl report short.data -o flame.svg 2>/dev/null
	short=$peak_mib
	PROFCTL_DEBUG_DIRS=$TMP measure profctl report long.data -o flame.svg 2>/dev/null
	compare 'peak memory, ten times the samples' MiB "$peak_mib" 'a tenth of them' "$short" 1.2
}

run_parts compile memory
