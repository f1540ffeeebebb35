#!/bin/bash
# SPDX-License-Identifier: MIT
# How much of a real program's time "report data" puts down to a field. Debian builds these with
# -O2 -g, and ships their debug information apart.
. tests/lib/bench.sh

export PROFCTL_ENGINE=perf
cd "$TMP" || exit

# survey LABEL ROUNDS COMMAND...
survey() {
	local label=$1 all accesses named

	# shellcheck disable=SC2016
	profctl record -o run.pprof -- bash -c 'for i in $(seq "$0"); do "$@" >/dev/null || exit; done' \
		"${@:2}" 2>record.log || bench_abort "$(<record.log)"
	measure profctl report data run.pprof -o data.json
	read -r all accesses named < <(jq -r \
		'"\([.data[] | select(.type != "[kernel]") | .self] | add) \(.profile.accesses) \(.profile.attributed)"' \
		data.json)
	figure "$label, accesses" '% of user ticks' "$(calc "100 * $accesses / $all")"
	figure "$label, with one field" '% of user ticks' "$(calc "100 * $named / $all")"
	figure "$label, with one field" '% of accesses' "$(calc "100 * $named / $accesses")"
	figure "$label, the report" s "$seconds"
}

LIBC=$(gcc -print-file-name=libc.a)

measure_ld() {
	survey 'ld (C)' 10 ld.bfd -r --whole-archive "$LIBC" -o linked.o
}

measure_gold() {
	survey 'gold (C++)' 20 ld.gold -r --whole-archive "$(g++ -print-file-name=libstdc++.a)" -o linked.o
}

measure_readelf() {
	survey 'readelf (C)' 5 readelf -aW "$LIBC"
}

run_parts ld gold readelf
