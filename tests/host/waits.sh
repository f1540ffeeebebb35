#!/bin/bash
# SPDX-License-Identifier: MIT
# Wall time on the perf engine, and a saved profile of it.
. tests/lib/perf.sh

view waits "$ROOT/tests/data/wall-1.pprof"
assert_equal 'a saved profile has its waits, and who ended them' \
	"$(csv_cell waits.csv waker_function function=contend call=futex reason=lock)" hold_for_a_while
view stats "$ROOT/tests/data/wall-1.pprof"
assert_equal 'and its stats' "$(csv_column stats.csv level | xargs)" 'total process process'

may_count system || skip_all "$refusal"
. "$ROOT/tests/lib/waits.sh"
. "$ROOT/tests/lib/waits-more.sh"

run profctl compare --wall --runs 3 --warmup 0 --fail-over 20% --inclusive -o diff.csv \
	"$WAITER 50 nap" "$WAITER 250 nap"
assert_status 'compare --wall fails the gate for a longer wait' 3
assert_equal 'and finds where it is' "$(csv_cell diff.csv verdict function=take_a_nap)" slower

profctl watch --wall --every 200ms -o watched -- "$WAITER" 700 nap 2>watch.log
assert_between 'watch --wall writes a wait in parts' "$(find watched -name '*Z.pprof' | wc -l)" 2 100
profctl report waits watched/*Z.pprof -o waits.csv
assert_near 'which add up to the whole of it' "$(waited_ms state=blocked function=take_a_nap)" 700 10
finish
