#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# Measuring something other than CPU time, or less than the whole system.
. tests/lib/recording.sh

run profctl record --event page-faults --period 10 -o functions.csv -- "$LIFETIME" touch=5000
assert_between 'page faults are charged to the code that touches' \
	"$(csv_sum functions.csv self_events function=touch_pages)" 4950 5050
assert_matches 'the report gives them as events' "$err" '\([0-9,]+ page-faults\)'
assert_lacks 'and not as time' "$(head -n 1 functions.csv)" _ns

# On a busy host a shorter nap can be over before it has begun.
run profctl record --event context-switches --period 1 -o functions.csv -- "$LIFETIME" nap={21..40}
assert_between 'context switches are charged to the stack that sleeps' \
	"$(csv_sum functions.csv total_events function=nap)" 20 "$(awk '{ sum += $2 } END { print sum }' <<<"$out")"

run profctl record --event cycles -- touch ran
if has_pmu && [ "$status" = 0 ]; then
	skip 'a hardware event without a PMU' 'this guest has one'
else
	assert_refused 'a hardware event without a PMU' 1 'no PMU' 'the timer'
	check 'is refused before the command runs' test ! -e ran
fi

run profctl record --off-cpu -o functions.csv -- "$LIFETIME" spin=200 nap=500
assert_between '--off-cpu charges blocked time to the stack that blocked' \
	"$(($(csv_sum functions.csv total_ns function=nap) / 1000000))" 490 $((${out% *} + 2))
assert_between 'and none to the code that ran' "$(csv_sum functions.csv total function=spin_main)" 0 20
assert_contains 'the report says what it measured' "$err" off-cpu

# Each session must leave out one of two programs.
group=/sys/fs/cgroup/measured
mkdir -p $group/below
at_exit "rmdir $group/below $group"
profctl init -s cgroup --cgroup measured
profctl init -s cpus --cpus 1 --by cpu
profctl on -s cgroup
profctl on -s cpus
(echo $BASHPID >$group/below/cgroup.procs && exec taskset -c 0 "$LIFETIME" spin=300) &
taskset -c 1 "$WORKLOADS/names-spin" 300
wait

profctl dump -s cgroup -o cgroup.pprof
view functions cgroup.pprof
assert_spun '--cgroup has the processes below it' spin_main 300
assert_equal 'and no others' "$(self_ticks spin_original)" 0

profctl dump -s cpus -o cpus.pprof
view functions cpus.pprof
view cpus cpus.pprof
assert_spun '--cpus has what ran there' spin_original 300
assert_equal 'and nothing else' "$(self_ticks spin_main)" 0
assert_equal 'on no other CPU' "$(csv_column cpus.csv cpu)" 1
finish
