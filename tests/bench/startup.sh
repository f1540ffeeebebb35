#!/bin/bash
# SPDX-License-Identifier: MIT
# What it costs to record nothing through perf events, beside perf. Medians of runs in turns.
. tests/lib/bench.sh

RUNS=21

cd "$TMP" || exit
# perf keeps a cache of build IDs there.
export HOME=$TMP
for ((run = 0; run < RUNS; run++)); do
	measure profctl record --engine perf -- true 2>log
	own_ms+=("$(calc "$seconds * 1000")") own_mb+=("$(calc "$peak_mib * 1.048576")")
	measure perf record --no-bpf-event -- true &>log
	perf_ms+=("$(calc "$seconds * 1000")") perf_mb+=("$(calc "$peak_mib * 1.048576")")
done
compare 'record -- true' ms "$(median "${own_ms[@]}")" perf "$(median "${perf_ms[@]}")" 0.5
compare 'its memory' MB "$(median "${own_mb[@]}")" perf "$(median "${perf_mb[@]}")"
figure 'its memory in the worst run' MB "$(printf '%s\n' "${own_mb[@]}" | sort -g | tail -n 1)" 15
