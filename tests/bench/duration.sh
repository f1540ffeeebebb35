#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# How a flat profile of the same work grows with the length of the recording. Its size follows the
# number of places that had a tick, and the kernel has a long tail of those that rarely do.
. tests/lib/bench.sh

export PROFCTL_ENGINE=module
cd "$TMP" || exit

# compare_files LABEL NAME
compare_files() {
	compare "$1, 100 s" bytes "$(stat -c %s "$2-100.pprof")" '10 s' "$(stat -c %s "$2-10.pprof")" 2
}

# record_for SECONDS: with kernel detail, and beside it a session without.
record_for() {
	profctl init -s "$1" --pid $target && profctl on -s "$1" &&
		/usr/bin/time -f %M -o "$1.peak" \
			profctl record --no-stacks --pid $target --for "$1s" -o "kernel-$1.pprof" 2>/dev/null &&
		profctl off -s "$1" && profctl dump -s "$1" -o "user-$1.pprof" && profctl free -s "$1"
}

# xz compresses the same bytes over and over, in one process.
head -c 4M "$(gcc -print-prog-name=cc1)" >input
(while cat input; do :; done) | xz -3 >/dev/null &
target=$!
at_exit "kill $target"

record_for 10 || bench_abort 'the short recording failed'
record_for 100 || bench_abort 'the long recording failed'

compare_files 'flat profile of xz' user
compare_files 'the same with kernel detail' kernel
compare 'peak memory of record, 100 s' KiB "$(<100.peak)" '10 s' "$(<10.peak)" 2
