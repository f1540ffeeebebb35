#!/bin/bash
# SPDX-License-Identifier: MIT
# Several events in one profile, and their ratios. The saved file is of cycles and instructions on arm64.
. tests/lib/tap.sh

SAVED=$ROOT/tests/data/cycles-1.pprof
cd "$TMP" || exit

run profctl report functions "$SAVED"
assert_matches 'the head has the totals' "$out" '^Events +[0-9,]+ cycles, [0-9,]+ instructions \([0-9.]+ IPC\)'
assert_matches 'and a function its ratio, with a margin' "$out" ' (1\.0[0-9]|0\.9[0-9]{2}) ±0\.[0-9]+ +fixed-work +execute'
profctl report functions "$SAVED" -o one.csv
profctl report "$SAVED" "$SAVED" "$SAVED" "$SAVED" -o four.pprof
profctl report functions four.pprof -o four.csv
width() {
	calc "$(csv_cell "$1" instructions_per_cycles_high function=execute) - $(csv_cell "$1" instructions_per_cycles_low function=execute)"
}
assert_equal 'a merge keeps the ratio' "$(csv_cell four.csv instructions_per_cycles function=execute)" \
	"$(csv_cell one.csv instructions_per_cycles function=execute)"
assert_near 'and four times the ticks halve its interval' "$(width four.csv)" "$(calc "$(width one.csv) / 2")" 5
assert_equal 'JSON has the same' \
	"$(profctl report functions "$SAVED" --format json | jq '.functions[0].instructions_per_cycles')" \
	"$(csv_cell one.csv instructions_per_cycles function=execute)"
assert_matches '--value gives shares of the second event, with intervals' \
	"$(profctl report functions --value instructions "$SAVED")" '^Shares +of [0-9,]+ instructions, with 95%'
assert_matches 'pprof sees it as a value' "$(go tool pprof -raw "$SAVED" 2>&1)" 'cycles/count.* instructions/count'

run profctl record --paused -e cpu-time,page-faults -- true
assert_refused '--paused with several' 2 'one event'
run profctl top -e cpu-time,page-faults
assert_refused 'top with several' 2 'one event'

may_count user || skip_all "$refusal"
run profctl record --engine perf -e cpu-time -e page-faults --period 10 --no-stacks -o both.pprof -- \
	"$WORKLOADS/lifetime" spin=200 touch=5000
assert_status 'time and a counted event go together' 0
profctl report functions both.pprof -o functions.csv
profctl report stats both.pprof -o stats.csv
assert_between 'the ticks are of the first' "$(csv_sum functions.csv self function=spin_main)" 100 1000
assert_equal 'and the second has none there' "$(csv_sum functions.csv self_page_faults function=spin_main)" 0
assert_near 'but where it came' "$(csv_sum functions.csv self_page_faults function=touch_pages)" 5000 1
assert_near "its total is the kernel's" "$(csv_cell stats.csv total_page_faults level=total)" \
	"$(csv_cell stats.csv minor_faults level=total)" 3
assert_between 'a total of time is named for its unit' "$(csv_cell stats.csv total_cpu_ns level=total)" \
	100000000 1000000000
finish
