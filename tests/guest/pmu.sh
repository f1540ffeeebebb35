#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: arm64
# suite: long
# needs: build/tests/workloads/fixed-work
# Hardware events on both engines, by any name, in sessions, and beside other users of the PMU.
. tests/lib/pmu.sh

limit_rate "$USUAL_RATE"
head -c 30k "$(type -P bash)" >input
record -e cycles --period 20k --system -- xz -c input
assert_equal 'stacks at a high rate leave the limit of the machine alone' "$(<$MAX_RATE)" "$USUAL_RATE"
assert_balanced 'and their ledger balances'
record --engine perf -e cycles --period 200k -- "${WORK[@]}"
assert_between 'which those of perf events do not' "$(<$MAX_RATE)" 1 $((USUAL_RATE - 1))
free_rate

count_work
assert_two_events perf
assert_throttling perf 2000
# Then each overflow is one too many.
assert_throttling module 250

record -e R11,INST_RETIRED,armv8_pmuv3/event=0x11,name=mine/ --no-stacks --period 500k -- "${WORK[@]}"
view functions profctl.pprof
assert_near 'a raw event' $((taken * 500000)) "$cycles" 3
assert_near "one of the PMU's own names" "$(csv_sum functions.csv self_inst_retired)" "$instructions" 3
assert_near 'one made of its fields' "$(csv_sum functions.csv self_mine)" "$cycles" 3

run profctl record -e cache-misses -- true
assert_refused 'an event that the PMU lacks' 1 'cannot sample cache-misses' 'it has cycles, instructions'
many=$(printf 'armv8_pmuv3/inst_retired,name=e%s/,' {1..8})
run profctl record -e "${many%,}" -- true
assert_refused 'too many at once' 1 'too many events' 'beside these'

profctl init --system --stacks --history 1h -e cycles,instructions --period 500k
assert_equal 'init makes a session for each event' "$(profctl status --format csv | csv_column - event | xargs)" \
	'cycles instructions'
# The loader shares the one CPU with the work, and each turn between them may shift a tick from one
# to the other. So a first run has it compile the tables.
profctl on
"${WORK[@]}" >/dev/null
sleep 1
profctl off
profctl dump --clear -o first.pprof
profctl on
"${WORK[@]}" >/dev/null
profctl off
profctl dump -o both.pprof
view functions both.pprof
assert_near 'the verbs reach the first' "$(csv_sum functions.csv self_events function=execute)" "$cycles" 3
assert_near 'and the second' "$(csv_sum functions.csv self_instructions function=execute)" "$instructions" 3
profctl dump --last 1h -o last.pprof
read_ticks last.pprof
assert_near 'the history has the count too' "$(ledger events)" $((taken * 500000)) 3
profctl free
check 'free ends both' no_session

group=/sys/fs/cgroup/counted
mkdir $group
at_exit "rmdir $group"
record -e instructions --no-stacks --cgroup counted -- sh -c "${WORK[*]}
	echo \$\$ >$group/cgroup.procs; exec ${WORK[*]}"
assert_near "a cgroup's total leaves out the rest" "$(ledger events)" "$instructions" 3

crowd=$(printf 'r8,%.0s' {1..12})
for engine in module perf; do
	# Events take turns among those of the CPU, or among those of a task.
	scope=$([ "$engine" = perf ] || echo -a)
	perf stat ${scope:+"$scope"} -o /dev/null -e "${crowd%,}" -- profctl record --engine "$engine" --no-stacks -e instructions \
		--period 200k -- "${WORK[@]}" >/dev/null 2>record.log
	read_ticks profctl.pprof
	check "$engine: taking turns leaves ticks unsampled" test "$unsampled" -gt $((taken / 2))
	assert_near "$engine: which make up the rest" $(((taken + unsampled) * 200000)) "$instructions" 10
	assert_matches "$engine: and it says why" "$(<record.log)" 'Warning.*unsampled.*share'
done

pinned=$(printf 'r8:D,%.0s' {1..8})
perf stat -a -o /dev/null -e "${pinned%,}" -- profctl record --engine module --no-stacks -e instructions \
	-- "${WORK[@]}" >/dev/null 2>record.log
assert_matches 'a counter that never comes is no silent zero' "$(<record.log)" 'Warning.*left no counter'
finish
