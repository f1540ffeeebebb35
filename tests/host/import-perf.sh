#!/bin/bash
# SPDX-License-Identifier: MIT
# Files that the real perf writes, beside what its own reports say of them.
. tests/lib/perf-data.sh

CALLERS=("$WORKLOADS/callers" 50)
SOME=20
# All samples fit into perf's ring, so that a busy machine loses none.
DWARF=(-e cpu-clock -F 1000 --call-graph 'dwarf,2048')

# Flat, and what the header says

perf_record flat.data -e cpu-clock -k monotonic --sample-cpu -- "$WORKLOADS/callers" 120
assert_as_perf 'a flat recording has the samples that perf reports' flat.data framed
assert_balanced 'and a ledger'
assert_equal 'and its time' "$(total flat.data cpu)" "$(perf_sum flat.data period sym)"
run profctl report ledger flat.data
assert_contains 'the command is known' "$out" "$WORKLOADS/callers 120"
assert_contains 'so are the host and its kernel' "$out" "$(uname -n), Linux $(uname -r), perf "
assert_matches 'and, with a clock, the start' "$out" "^Started +$(date -u +%Y)-"
view threads flat.data
assert_equal 'threads have their names' "$(csv_sum threads.csv self thread=callers)" \
	"$(perf_sum flat.data samples comm callers)"
view cpus flat.data
assert_equal 'each sample has its CPU' "$(csv_sum cpus.csv self)" "$(ledger taken)"
profctl report functions flat.data --to 100ms -o functions.csv 2>>report.log
assert_equal 'a span leaves out what came later' "$(self_ticks frameless)" 0
assert_between 'and keeps the rest' "$(csv_sum functions.csv self)" 1 $(($(ledger taken) - SOME))

# Stacks

perf_record chain.data -N -e cpu-clock -g -- "${CALLERS[@]}"
assert_as_perf '-g has the samples that perf reports' chain.data frameless
read_stacks chain.data
assert_stack 'and callers' '.*;main;outer;inner;framed' $SOME
assert_stack 'a caller that the chain passes over is marked' \
	'.*;main;outer;\[missing callers\];frameless' $SOME
assert_no_stack 'and the next does not pass for it' '.*outer;frameless.*'

perf_record dwarf.data -N "${DWARF[@]}" -- sh -c "${CALLERS[*]}; true"
assert_as_perf 'so has --call-graph dwarf, of a child' dwarf.data frameless
read_stacks dwarf.data
assert_stack 'its stacks are whole' "$MAIN;outer;inner;frameless" $SOME

perf_record packed.data -N -z "${DWARF[@]}" -- "${CALLERS[@]}"
assert_as_perf 'a compressed one is read' packed.data frameless
read_stacks packed.data
assert_stack 'with its stacks' "$MAIN;outer;inner;frameless" $SOME

# Several MiB, since the first is read at once, and needs no seeking.
perf_record large.data -N -e cpu-clock --call-graph dwarf,32768 -- "${CALLERS[@]}"
read_stacks large.data
assert_stack 'so is one with long copies' "$MAIN;outer;inner;framed" 1
wanted=$(<stacks.folded)
gzip -1 <large.data >large.gz
read_stacks large.gz
assert_equal 'gzipped, it is the same' "$(<stacks.folded)" "$wanted"
read_stacks - < <(cat large.data)
assert_equal 'and through a pipe' "$(<stacks.folded)" "$wanted"

perf_record - "${DWARF[@]}" -- "${CALLERS[@]}" | tee pipe.data |
	profctl report - -o pipe.pprof 2>>report.log
assert_as_perf 'perf can write straight into profctl' pipe.pprof frameless pipe.data
read_stacks pipe.pprof
assert_stack 'with stacks too' "$MAIN;outer;inner;frameless" $SOME

# Several events, at periods that vary

perf_record events.data -N -e page-faults,cpu-clock -- "${CALLERS[@]}"
periods=$(perf script -i events.data -F event,period 2>>perf.log)
for event in page-faults cpu-clock; do
	value=$(awk -v name=$event '$2 ~ name { sub(/:$/, "", $2); print $2; exit }' <<<"$periods")
	assert_equal "$event is a value" "$(total events.data "$value")" \
		"$(awk -v name=$event '$2 ~ name { sum += $1 } END { printf "%.0f", sum }' <<<"$periods")"
done

# Which files give names

cp "$WORKLOADS/names-spin" app
perf_record cached.data -e cpu-clock -- ./app 60
perf_record bare.data -B -N -e cpu-clock -- ./app 60
assert_as_perf 'without build IDs, the inode that ran gives names' bare.data spin_original
rm app
cp "$WORKLOADS/names-decoy" app
assert_as_perf "a replaced program is named from perf's cache" cached.data spin_original
assert_unnamed 'replaced, without a build ID' bare.data 'is another now'
mv .debug moved
assert_unnamed 'replaced, without the cache' cached.data 'No symbols were found for app'
PERF_BUILDID_DIR=moved view functions cached.data
assert_between 'PERF_BUILDID_DIR names the cache' "$(self_ticks spin_original)" $SOME 100000

# Other commands

cp cached.data before.data
run profctl symbolize cached.data --debug "$WORKLOADS/names-spin"
assert_refused 'symbolize does not write over a perf.data' 2 'give -o'
check 'which stays as it was' cmp cached.data before.data
run profctl symbolize cached.data --debug "$WORKLOADS/names-spin" -o named.pprof
view functions named.pprof
assert_between 'it writes a new file' "$(self_ticks spin_original)" $SOME 100000
run profctl diff chain.data dwarf.data
assert_contains 'diff takes two' "$out" frameless

# Damage

for size in 8 200 5000 -1; do
	head -c $size flat.data >short.data
	run profctl report short.data
	assert_refused "head -c $size is refused" 1 'short.data: the file is cut short'
done

run profctl report ledger "$ROOT/tests/data/perf-6.1.data" -o ledger.csv
assert_equal 'a saved file of perf 6.1 is read' "$(ledger taken)" 11
finish
