#!/bin/bash
# SPDX-License-Identifier: MIT
# A program that has been waited for can be overwritten at once, whatever ticks it has left behind.
# guest: newest
. tests/lib/recording.sh

OVERWRITE=("$WORKLOADS/copies" overwrite 40 . "$LIFETIME" touch=20)

# assert_never_busy NAME PROFILE: after a run of OVERWRITE.
assert_never_busy() {
	assert_equal "$1: times that the file was busy" "$status $out" '0 0'
	view ledger "$2"
	assert_between "$1: the programs had ticks" "$(ledger user)" 40 "$(ledger taken)"
}

profctl init --system --stacks --rate 10k
profctl on
run "${OVERWRITE[@]}"
profctl off
profctl dump -o session.pprof 2>dump.log
profctl free
assert_never_busy 'a session at 10 kHz' session.pprof

run profctl record --rate 10k -o record.pprof -- "${OVERWRITE[@]}"
assert_never_busy record record.pprof
finish
