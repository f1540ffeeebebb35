#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# Ticks carry the timers that were open, in threads and children too.
. tests/lib/recording.sh

# inside REGION: the spinning functions that have ticks there.
inside() {
	profctl report functions regions.pprof --region "$1" --quiet -o functions.csv
	csv_column functions.csv function | grep '^spin_' | sort | xargs
}

for program in timers timers-shared; do
	run profctl record -o regions.pprof -- "$WORKLOADS/$program" regions 100
	assert_status "$program is recorded" 0
	assert_equal 'a region has its own ticks, and those of timers inside it' "$(inside solve)" \
		'spin_solve spin_step'
done
assert_contains 'record points to the timers' "$err" 'profctl report timers'
assert_spun 'it has all of them' spin_solve 100
assert_equal 'a name may hold a slash' "$(inside a/b)" spin_step
assert_equal 'each thread has its own region' "$(inside work)" spin_worker
assert_equal "a child goes on in its parent's" "$(inside forked/child)" spin_child

view regions regions.pprof
view ledger regions.pprof
assert_balanced 'the ledger balances'
assert_equal 'each tick is in one region or outside' "$(csv_sum regions.csv self)" "$(ledger taken)"
inside solve >/dev/null
assert_spun 'a timer inside has its ticks' spin_step 100
assert_equal 'and the total covers them' "$(csv_cell regions.csv total region=solve)" \
	"$(csv_sum functions.csv self)"
view timers regions.pprof
assert_equal 'the timers are in the same file' "$(csv_column timers.csv timer | xargs)" \
	'setup solve a/b forked work forked child'
run profctl diff --timers regions.pprof --vs regions.pprof
assert_matches 'and can be compared' "$out" ' solve$'
finish
