#!/bin/bash
# SPDX-License-Identifier: MIT
# The rarer files that perf writes, and the rarer ways to a wrong name.
# suite: long
. tests/lib/perf-data.sh

SOME=20

cp "$WORKLOADS/names-spin" app
perf_record overwritten.data -B -N -e cpu-clock -- ./app 60
perf_record in-maps.data -N --buildid-mmap -e cpu-clock -- ./app 60
assert_as_perf 'build IDs may be in the mappings' in-maps.data spin_original
cat "$WORKLOADS/names-decoy" >app
assert_unnamed 'overwritten in place' overwritten.data 'has changed'
assert_unnamed 'overwritten, with --buildid-mmap' in-maps.data 'No symbols were found for app'

# perf reads build IDs when the recording has ended, and here finds that of the wrong program.
cp "$WORKLOADS/names-spin" app
cp "$WORKLOADS/names-decoy" next
perf_record replaced.data -N -e cpu-clock -- sh -c './app 60; mv next app'
assert_unnamed 'replaced while perf ran' replaced.data 'is another now'

cp "$WORKLOADS/names-spin" app
cp "$WORKLOADS/names-decoy" next
perf_record both.data -N -e cpu-clock -- sh -c './app 60; mv next app; ./app 60'
views both.data
assert_between 'of two programs at one path, the first has no names' "$(self_ticks '[app]')" $SOME 100000
assert_between 'and the second only its own ticks' "$(self_ticks spin_impostor)" $SOME \
	$(($(ledger user) - $(self_ticks '[app]')))

perf_record vdso.data -N -e cpu-clock --call-graph dwarf,2048 -F 200 -- "$WORKLOADS/names-clock"
read_stacks vdso.data
assert_stack 'stacks lead out of the vDSO' "$MAIN;read_clock;[^;]*clock_gettime;.+" $SOME

map=$(perf_record jit.data -N -e cpu-clock -- "$WORKLOADS/names-jit" generated)
at_exit "rm -f $map"
assert_as_perf 'a perf map names generated code' jit.data generated
touch -d '1 hour ago' "$map"
run profctl report functions jit.data
assert_contains 'but not one that is older than its process' "$out $err" "$map was not used"

perf_record group.data -N -e '{cpu-clock,page-faults}:S' -- "$WORKLOADS/callers" 50
assert_equal "a group's members are counted at its leader's samples" \
	"$(total group.data "$(perf evlist -i group.data | sed -n 2p)")" \
	"$(perf script -i group.data -F event,period | awk '/page-faults/ { sum += $1 } END { print sum }')"

# The workload ends perf, which is its parent.
# shellcheck disable=SC2016
perf_record killed.data -N -e cpu-clock --call-graph dwarf -- \
	sh -c 'until [ $(wc -c <killed.data) -gt 2000000 ]; do "$0" 20; done; kill -KILL $PPID' \
	"$WORKLOADS/callers" 2>>perf.log
read_stacks killed.data
assert_stack 'a recording that was killed has its stacks' "$MAIN;outer;inner;framed" $SOME
run profctl report killed.data
assert_contains 'and a warning' "$out $err" 'perf did not finish'

# shellcheck disable=SC2016
perf_record lost.data -N -m 8 -e cpu-clock --call-graph dwarf -- \
	sh -c 'kill -STOP $PPID; "$0" 30; kill -CONT $PPID; "$0" 30' "$WORKLOADS/callers"
view ledger lost.data
assert_between 'samples that found no room are dropped' "$(ledger dropped)" $SOME 100000
assert_equal 'as many as perf says' "$(ledger dropped)" \
	"$(perf report -i lost.data --stdio -g none 2>>perf.log | sed -n 's/^# Total Lost Samples: //p')"
assert_balanced 'and the ledger balances'

perf_record threads.data -N --threads -e cpu-clock -- true
for path in threads.data threads.data/data; do
	run profctl report $path
	assert_refused "$path is refused by name" 1 'perf record --threads'
done
perf stat record -o stat.data -e task-clock -- true 2>>perf.log
run profctl report stat.data
assert_refused 'so are the totals of perf stat' 1 'perf stat report'

may_count system || skip_all "$refusal"

dd if=/dev/zero of=/dev/null bs=1M status=none &
at_exit "kill $!"
perf_record system.data -N -a -g -e cpu-clock -- sleep 0.3
busiest=$(perf report -i system.data --stdio --quiet --no-children -g none --comms dd -F overhead,sym \
	2>>perf.log | awk '$2 == "[k]" { print $3; exit }')
assert_as_perf 'the whole system, with the kernel' system.data "$busiest"
assert_balanced 'has a ledger'
view modules system.data
view processes system.data
assert_equal 'a process that was there first has its samples' \
	"$(csv_sum processes.csv self process=dd)" "$(perf_sum system.data samples comm dd)"
assert_equal 'the idle task is idle, but for its interrupts' \
	$(($(ledger idle) + $(csv_sum processes.csv self process=swapper))) \
	"$(perf_sum system.data samples comm swapper)"
read_stacks system.data
assert_stack 'and its mappings' "(.*;)?read;.*$busiest" 1
finish
