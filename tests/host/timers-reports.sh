#!/bin/bash
# SPDX-License-Identifier: MIT
# Reports and diffs of timers. The saved files must stay readable by every release.
. tests/lib/timers.sh

saved=$ROOT/tests/data/timers

run profctl report "$saved/release-1.pprof" --width 140
assert_matches 'timers are the default view of their file' "$out" '^Thread 0 of rank 1 \(timers, tid'
assert_matches 'people see the columns' "$out" \
	'Timer +Calls +Recursions +Wall +Self +Max +Min +User +System'
assert_matches 'and an indented tree' "$out" '^ +step +3 '
for file in release-1.pprof release-1.raw; do
	assert_equal "$file reads as it did" \
		"$(profctl report timers "$saved/$file" --format csv --quiet)" "$(<"$saved/${file/./-}.csv")"
done
head -c 500 "$saved/release-1.raw" >cut.raw
run profctl report timers cut.raw
assert_contains 'a snapshot that is cut short is refused' "$status $err" '1 profctl: cannot read cut.raw'

profctl report timers "$saved/release-1.pprof" -o timers.csv --quiet
assert_contains 'folded stacks are self times' \
	"$(profctl report timers "$saved/release-1.pprof" --format folded --quiet)" \
	"all;solve;step $(cell self_ns step)"
assert_matches 'go tool pprof reads the file' \
	"$(go tool pprof -top -sample_index=calls "$saved/release-1.pprof" 2>&1)" '^ +5 .* recur$'
profctl report timers "$saved/release-1.pprof" --region solve -o part.csv --quiet
assert_equal '--region keeps a branch' "$(outline part.csv)" '.solve:1 ..step:3'

PROFCTL_TIMERS=threads.pprof "$TIMERS" threads
profctl report timers threads.pprof -o timers.csv
profctl report imbalance threads.pprof -o summary.csv
summary() { csv_cell summary.csv "$1" "timer=$2" "across=$3"; }
most=$(csv_column timers.csv wall_ns timer=work | sort -n | tail -n 1)
mean=$(calc "$(csv_sum timers.csv wall_ns timer=work) / 3")
assert_equal 'threads keep their names' "$(csv_column timers.csv thread_name | xargs)" \
	'timers worker worker worker'
assert_equal 'the summary counts those that ran a timer' "$(summary members work threads)" 3
assert_between 'their mean' "$(summary mean work threads)" "$(calc "$mean - 9")" "$(calc "$mean + 9")"
assert_equal 'the maximum, and who had it' "$(summary max work threads) $(summary max_in work threads)" \
	"$most thread $(csv_cell timers.csv thread timer=work "wall_ns=$most")"
imbalance=$(calc "100 * ($most / $mean - 1)")
assert_between 'the imbalance' "$(summary imbalance_percent work threads)" \
	"$(calc "$imbalance - 0.01")" "$(calc "$imbalance + 0.01")"
assert_contains 'the summary follows the trees' "$(profctl report timers threads.pprof)" \
	'Across 4 threads'
profctl report timers threads.pprof --thread worker -o part.csv
assert_equal '--thread chooses trees' "$(outline part.csv)" 'work:1 work:1 work:1'

for rank in 0 1 2; do
	PMI_RANK=$rank PROFCTL_TIMERS_OPTIONS=cpu PROFCTL_TIMERS=rank-%r.pprof \
		"$TIMERS" tree $((rank == 1 ? 20 : 1)) >/dev/null
done
profctl report imbalance rank-?.pprof --value user -o summary.csv
assert_equal 'many files are compared by rank' \
	"$(summary members solve processes) $(summary max_in solve processes)" '3 rank 1'
profctl report rank-?.pprof threads.pprof -o merged.pprof
profctl report imbalance merged.pprof -o summary.csv
assert_equal 'a merged file keeps processes and threads apart' \
	"$(summary members all processes) $(summary members work threads)" '4 3'
run profctl report imbalance merged.pprof --value user
assert_contains 'a value that some thread lacks is refused' "$status $err" \
	"1 profctl: the timers have no value 'user'"

for run in 1 2 3 4 5; do
	PROFCTL_TIMERS_OPTIONS=cpu PROFCTL_TIMERS=old-$run.pprof "$TIMERS" tree 1 >/dev/null
	PROFCTL_TIMERS_OPTIONS=cpu PROFCTL_TIMERS=new-$run.pprof "$TIMERS" tree 15 >/dev/null
done
run profctl diff old-?.pprof --vs new-?.pprof --value user --fail-over 50% -o diff.csv
assert_status 'diff gates on timers' 3
assert_equal 'and names the one that got slower' "$(csv_cell diff.csv verdict function=step)" slower
profctl diff old-1.pprof --vs new-1.pprof --inclusive -o diff.csv 2>/dev/null
profctl report timers new-1.pprof -o timers.csv
assert_equal 'by default it compares wall time' "$(csv_cell diff.csv after function=solve)" \
	"$(cell wall_ns solve)"
if may_count user; then
	rm diff.csv
	profctl compare --engine perf --no-stacks --timers --value calls -n 1 --warmup 0 -o diff.csv \
		"$TIMERS many-threads 2" "$TIMERS many-threads 5" 2>/dev/null
	assert_equal 'compare has timers too' "$(csv_cell diff.csv delta function=work)" 3
else
	skip 'compare has timers too' "$refusal"
fi
run profctl diff --timers "$saved/../release-1.pprof" --vs new-1.pprof
assert_contains 'a profile without timers is refused' "$status $err" 'has no timers'
run profctl report functions "$saved/../release-1.pprof" --region solve
assert_contains 'so is --region without regions' "$status $err" '1 profctl: the profile has no regions'

PROFCTL_TIMERS=odd.pprof "$TIMERS" odd-names
assert_equal 'names stay text in JSON' \
	"$(profctl report timers odd.pprof --format json | jq -r '.timers[0].timer')" '<b>&";'
assert_lacks 'in HTML' "$(profctl report timers odd.pprof --format html)" '<b>&'
assert_contains 'in CSV' "$(profctl report timers odd.pprof --format csv)" $'\n\'=cmd,'
assert_lacks 'and on the terminal' "$(profctl report timers odd.pprof)" $'\033'
finish
