#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# How a flat profile of the same work grows with the length of the recording.
. tests/lib/bench.sh

export PROFCTL_ENGINE=module
cd "$TMP" || exit

# xz compresses the same bytes over and over, in one process.
head -c 4M "$(gcc -print-prog-name=cc1)" >input
(while cat input; do :; done) | xz -3 >/dev/null &
target=$!
at_exit "kill $target"

# Side by side, to take 100 s and not 110.
recorders=()
for length in 10 100; do
	/usr/bin/time -f %M -o $length.peak \
		profctl record --no-stacks --pid $target --for ${length}s -o $length.pprof 2>/dev/null &
	recorders+=($!)
done
for recorder in "${recorders[@]}"; do
	wait "$recorder" || bench_abort 'record failed'
done

compare 'flat profile of xz, 100 s: file' bytes "$(stat -c %s 100.pprof)" '10 s' \
	"$(stat -c %s 10.pprof)" 2
compare 'flat profile of xz, 100 s: peak of record' KiB "$(<100.peak)" '10 s' "$(<10.peak)" 2
