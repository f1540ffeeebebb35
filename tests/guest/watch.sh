#!/bin/bash
# SPDX-License-Identifier: MIT
# profctl watch with the module, under process churn. tests/bench/watch.sh runs 1,000 intervals.
# guest: newest
. tests/lib/recording.sh
. "$ROOT/tests/lib/churn.sh"

watch_churn 80 || fail 'watch ends well' "$(<watch.log)"
note "$intervals intervals, $programs programs"
assert_balanced "the intervals' ledgers balance"
assert_equal 'their ticks are those that watch took' "$in_files" "$told"
assert_between 'and those that the clock gave' "$in_files" $((due - CHURN_SLACK)) $((due + CHURN_SLACK))
profctl report functions intervals/*.pprof -o functions.csv 2>>report.log
assert_between 'deleted programs are named' "$(self_ticks spin_original)" $((programs / 2)) "$in_files"
assert_between 'pinned files do not add up' "${pins[1]}" 1 $((pins[0] + 8))
assert_between "nor does the module's memory" "${kernel_kib[1]}" 1 $((kernel_kib[0] + 1024))
assert_between "nor watch's own" "${own_kib[1]}" 1 $((own_kib[0] + 2048))
check 'no session is left' no_session
finish
