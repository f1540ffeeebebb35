#!/bin/bash
# SPDX-License-Identifier: MIT
. tests/lib/events.sh

program=$WORKLOADS/events-heap

collect --heap -- "$program" leak
assert_status 'a program runs under --heap' 0
assert_equal 'its output is written once' "$out" 'stdio keeps a buffer'
assert_matches 'record ends with the heap' "$err" '^Heap +allocated'
assert_matches 'every stack is complete' "$err" '^Stacks +100.0% complete$'
assert_lacks 'nothing is missing' "$err" Warning
view leaks
view heap
for expected in malloc=1000 calloc=2100 realloc=3000 aligned=1546 new=4122; do
	assert_equal "leak_$expected" "$(csv_cell leaks.csv bytes "function=leak_${expected%=*}")" \
		"${expected#*=}"
done
assert_equal 'nothing else leaks' "$(csv_column leaks.csv function | wc -l)" 5
assert_equal 'freed blocks are counted' \
	"$(for column in bytes allocations frees leaked_bytes; do
		csv_cell heap.csv $column function=tidy
	done | xargs)" '64000 1000 1000 0'

valgrind "$program" leak 2>&1 | tr -d , >valgrind.txt
assert_contains 'leaks agree with valgrind' "$(<valgrind.txt)" \
	"in use at exit: $(csv_sum leaks.csv bytes) bytes in $(csv_sum leaks.csv blocks) blocks"
assert_contains 'and so do allocations' "$(<valgrind.txt)" \
	"$(csv_sum heap.csv allocations) allocs $(csv_sum heap.csv frees) frees $(
		csv_sum heap.csv bytes) bytes"

view functions
assert_equal 'other views show bytes allocated' "$(csv_cell functions.csv self function=tidy)" 64000
view functions --value alloc_objects
assert_equal 'or any other value' "$(csv_cell functions.csv self function=tidy)" 1000
assert_matches 'stacks have lines' "$(profctl report leaks)" 'events-heap.cc:[0-9]+ .* leak_new$'
for format in svg html json; do
	assert_contains "leaks as $format" "$(profctl report leaks --format $format)" leak_calloc
done
assert_lacks 'a flame graph of leaks has only those' "$(profctl report leaks --format svg)" tidy
run profctl report io
assert_contains 'a view of what was not recorded says how to' "$err" 'record with --io'
mv profctl.pprof leak.pprof
view leaks leak.pprof leak.pprof
assert_equal 'profiles merge' "$(csv_cell leaks.csv bytes function=leak_malloc)" 2000

collect --heap -- "$program" peak
view heap
assert_equal 'the peak is what was live together' \
	"$(for function in before_peak take at_peak after_peak; do
		csv_cell heap.csv peak_bytes function=$function
	done | xargs)" '0 1000000 4000000 0'
run profctl diff leak.pprof --vs profctl.pprof --format csv
assert_matches 'diff compares bytes' "$out" 'at_peak.*,4000000,|,4000000,.*at_peak'
run profctl diff profctl.pprof --vs leak.pprof --value inuse_space --format csv
assert_matches 'or leaks' "$out" 'leak_calloc.*,2100,|,2100,.*leak_calloc'

collect --heap -- "$program" fail
view leaks
assert_equal 'new still throws' "$out" bad_alloc
assert_equal 'a failed realloc keeps its block' "$(csv_cell leaks.csv bytes function=fail_to_grow)" 77

collect --heap --by thread -- "$program" churn 4 100000 20000
view heap
view threads --value alloc_objects
assert_equal 'threads lose no block' \
	"$(for column in allocations frees bytes; do
		csv_cell heap.csv $column function=take
	done | xargs)" '400000 400000 12800000'
assert_equal 'and each has its own' "$(csv_column threads.csv self | grep -c '^10000[0-9]$')" 4

# 8,000 samples are expected, so 10% is nine standard deviations.
collect --heap-sample 4K -- "$program" churn 2 500000 1000
view heap
assert_between 'sampled bytes' "$(csv_cell heap.csv bytes function=take)" 28800000 35200000
assert_between 'sampled blocks' "$(csv_cell heap.csv allocations function=take)" 900000 1100000
assert_equal 'sampled blocks are all seen freed' "$(csv_cell heap.csv leaked_bytes function=take)" 0
assert_contains 'reports say that they are estimates' "$(<heap.warnings)" estimates

strip -o stripped "$program"
collect --heap -- ./stripped peak
assert_contains 'stripped code gets a hint' "$err" 'Stripped code in stripped'
collect --heap -- "$WORKLOADS/events-extra"
assert_contains 'an allocator of its own' "$err" 'events-extra has its own allocator'
collect --heap -- "$WORKLOADS/events-static"
assert_matches 'a static program' "$err" 'no events can be seen in .*events-static.* statically'
assert_status 'which runs all the same' 0
ASAN_OPTIONS=detect_leaks=0 collect --heap -- "$WORKLOADS/events-asan"
assert_status 'a program whose dlsym() fails before any constructor, as under ASan' 0

for wrong in '--heap-sample 0 true' '--heap-sample lots true' '--heap --pid 1' '--heap --system' \
	'--heap --paused true'; do
	read -ra words <<<"$wrong"
	run profctl record "${words[@]}"
	assert_status "record $wrong is wrong usage" 2
done
finish
