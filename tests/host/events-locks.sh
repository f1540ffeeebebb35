#!/bin/bash
# SPDX-License-Identifier: MIT
. tests/lib/events.sh

program=$WORKLOADS/events-locks

# The functions on the stacks of the cycles, a line for each step.
steps() {
	profctl report --value lock_cycle_steps --format folded 2>/dev/null | sed 's/.*;main;*//' | sort
}

started=$(date +%s%N)
collect --locks --by thread -- "$program" wait
elapsed=$(($(date +%s%N) - started))
assert_status 'a program runs under --locks' 0
view locks
for wait in wait_for_mutex=mutex wait_to_read=rwlock-read wait_for_ever=condition; do
	assert_between "${wait#*=} is waited for" \
		"$(csv_cell locks.csv ns "function=${wait%=*}" "lock=${wait#*=}")" 100000000 "$elapsed"
done
assert_equal 'locks that were free cost no wait' "$(csv_sum locks.csv waits)" 3
view locks --thread patient
assert_equal 'threads have their names' "$(csv_column locks.csv function)" wait_for_mutex
assert_lacks 'there is no cycle' "$err" cycle

collect --locks -- "$program" cycle
assert_contains 'two orders are a cycle, though nothing waited' "$err" 'can deadlock'
assert_equal 'both stacks are kept' "$(steps)" $'a_then_b;nest 1\nb_then_a;nest 1'
run profctl report locks
assert_matches 'the view shows one' "$out" 'events-locks.c:[0-9]+ .* a_then_b$'
assert_matches 'and the other' "$out" 'events-locks.c:[0-9]+ .* b_then_a$'

collect --locks -- "$program" ring
assert_equal 'a cycle of three' "$(steps)" 'nest 3'

collect --locks -- "$program" mislead
assert_status 'trylock, readers, recursion and a new lock at an old address' 0
assert_lacks 'are no cycle' "$err" cycle

collect --locks -- "$program" deadlock
assert_status 'a deadlocked program is killed' 142
assert_equal 'its cycle is there' "$(steps | wc -l)" 2
view locks
assert_between 'and the waits that never ended' "$(csv_sum locks.csv ns)" 200000000 120000000000

collect --locks -- "$program" errors
assert_equal 'errors are those of the program alone' "$out" "$("$program" errors)"
finish
