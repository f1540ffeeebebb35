#!/bin/bash
# SPDX-License-Identifier: MIT
# report data and report layout, on ticks that are put where the test wants them.
. tests/lib/fields.sh

gcc -O2 -g -o cases "$CASES/cases.c"
assert_cases gcc cases "$CASES/cases.c"
for type in node flags message; do
	assert_as_pahole gcc cases $type
done
clang++ -O2 -g -o classes "$CASES/cases.cc"
assert_cases clang++ classes "$CASES/cases.cc"

profctl report data cases.pprof -q -o data.csv
profctl report functions cases.pprof -q -o functions.csv
assert_equal 'the rows add up to all ticks' "$(csv_sum data.csv self)" "$(csv_sum functions.csv self)"
assert_equal 'storage is told' "$(for field in total 'table[]' corner; do
	csv_cell data.csv storage "field=$field"
done | xargs)" 'global stack pointer'
profctl report layout 'struct node' cases.pprof -q -o layout.csv
assert_equal "a layout has each field's ticks, its cache line and its type" \
	"$(for column in self cache_line field_type; do
		csv_cell layout.csv $column field=weight
	done | xargs)" "$(csv_sum data.csv self type=node field=weight) 1 long int"
profctl report layout point cases.pprof --function nested -q -o layout.csv
assert_equal 'also where the struct is a part of another' "$(csv_column layout.csv self | xargs)" '0 1'
profctl report layout Massive classes.pprof --function inherited -q -o layout.csv
assert_equal 'or a base class, which needs no namespace' "$(csv_cell layout.csv self field=mass)" 1
run profctl report layout seven cases.pprof
assert_matches 'a typedef will do' "$out" '^seven: 56 bytes in 1 cache line,'
run profctl report layout nothing cases.pprof
assert_failed 'an unknown type is an error' 1 "no struct, class or union is called 'nothing'"

# The loop of chase() reads two fields.
head=$(objdump --disassemble=chase cases | sed -nE 's/.*\tjne +([0-9a-f]+) .*/\1/p')
ticks_at emulated.pprof cases --emulated <<<"$head"
assert_equal 'under emulation a loop gets all the fields that it may have waited for' \
	"$(fields_of emulated.pprof chase)" 'node:next|weight'
profctl report layout node emulated.pprof -q -o layout.csv
assert_equal 'which the layout keeps apart' \
	"$(csv_sum layout.csv self kind=field) $(csv_sum layout.csv self kind=several)" '0 1'

profctl diff emulated.pprof cases.pprof --rows field --function chase -q -o diff.csv
assert_equal 'a diff by field, with a filter' "$(csv_cell diff.csv after 'function=node weight')" 1000000

objcopy --only-keep-debug cases cases.debug
strip -g cases
run profctl report data cases.pprof
assert_matches 'without debug information, it says what to do' "$out" \
	'^Warning +cases has no types for .*build it with -g'
assert_matches 'and the ticks have a row' "$out" '\[no debug information\]'
run profctl report layout node cases.pprof
assert_failed 'a layout says so too' 1 'build it with -g'
profctl report data cases.pprof --debug cases.debug -q -o again.csv
check 'a debug file gives the same as before' cmp data.csv again.csv
rm cases cases.debug
run profctl report data cases.pprof
assert_failed 'a missing binary is an error' 1 'cannot read the code of cases: .*--debug PATH'
finish
