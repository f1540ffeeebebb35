#!/bin/bash
# SPDX-License-Identifier: MIT
# profctl diff, on profiles whose numbers are known.
. tests/lib/tap.sh

cd "$TMP" || exit

# sketch NAME LINE...
sketch() {
	printf '%s\n' "${@:2}" | "$WORKLOADS/sketch" >"$1.pprof"
}

# table ARGUMENT...: writes diff.csv, and sets status and err.
table() {
	rm -f diff.csv
	run profctl diff "$@" -o diff.csv
}

# row KEY=VALUE COLUMN...: those cells of diff.csv.
row() {
	local column

	for column in "${@:2}"; do
		csv_cell diff.csv "$column" "$1"
	done | paste -sd ' '
}

# listed LEVEL COLUMN: sorted.
listed() {
	csv_column diff.csv "$2" "level=$1" | sort | paste -sd ,
}

for i in 1 2 3 4 5; do
	jitter=$((i - 3))
	sketch "old-$i" '@command old/app' "/old/app#aa!main;/old/app#aa!parse $((400 + jitter))" \
		"/old/app#aa!main;/old/app#aa!sort $((300 - 2 * jitter))" \
		"/old/app#aa!main;/lib/libc.so.6!memcpy $((300 + 5 * jitter))"
	sketch "new-$i" '@command new/app' "/new/app#bb!main;/new/app#bb!parse $((550 - jitter))" \
		"/new/app#bb!main;/new/app#bb!sort $((250 + jitter))" \
		"/new/app#bb!main;/lib/libc.so.6!memcpy $((300 + 3 * jitter))"
done
both=(old-?.pprof --vs new-?.pprof)

table "${both[@]}"
assert_status 'a diff succeeds, whatever it finds' 0
assert_equal 'the columns' "$(head -1 diff.csv)" \
	level,before,after,delta,delta_low,delta_high,ratio,ratio_low,ratio_high,verdict,unit,module,file,function
assert_equal 'the total is time per run' "$(row level=total before after delta ratio verdict unit)" \
	'1000000000 1100000000 100000000 1.1000 slower nanoseconds'
assert_between 'its interval is close below' "$(row level=total delta_low)" 85e6 99e6
assert_between 'and above' "$(row level=total ratio_high)" 1.101 1.115
assert_equal 'a slower function' "$(row function=parse delta verdict)" '150000000 slower'
assert_equal 'a faster one' "$(row function=sort delta verdict)" '-50000000 faster'
assert_equal 'a smaller share of the same time is no change' \
	"$(row function=memcpy delta verdict)" '0 inconclusive'
assert_equal 'modules match across paths and builds' "$(listed module module)" app,libc.so.6
assert_equal 'verdicts come first' "$(csv_column diff.csv function level=function | xargs)" \
	'parse sort memcpy'
table "${both[@]}" --inclusive
assert_equal '--inclusive counts callees' "$(row function=main before delta)" '1000000000 100000000'
table "${both[@]}" --function sort
assert_equal 'a filter narrows the total' "$(row level=total delta verdict)" '-50000000 faster'
table "${both[@]}" --hide libc
assert_equal 'a hidden module is one function' "$(listed function function)" '[libc.so.6],parse,sort'

run profctl diff "${both[@]}" --width 80
assert_matches 'text opens with the ledgers' "${out%%$'\n'*}" '^Ledger +before, 5,000 ticks'
assert_contains 'names its evidence' "$out" 'variance between runs'
assert_matches 'and has signed deltas' "$out" '\+150 ms .* slower .* parse$'
run profctl diff "${both[@]}" --ratio
assert_matches 'or ratios' "$out" '300 ms +250 ms +0\.83 +0\.8. +0\.8. +faster .* sort$'
run profctl diff "${both[@]}" --format json --fail-over 20
assert_equal 'JSON has the same, and the runs' \
	"$(jq -c '[.profile.verdict, .profile.intervals, .profile.gate, .functions[0].delta,
		(.runs | length)]' <<<"$out")" '["slower","runs","passed",150000000,10]'

# fill FUNCTION: the colour of its box in diff.svg.
fill() {
	python3 - "$1" <<-'END'
		import sys, xml.etree.ElementTree as tree
		for group in tree.parse("diff.svg").iterfind(".//{*}title/.."):
		    if group.find("{*}title").text.startswith(sys.argv[1] + " ("):
		        red, _, blue = bytes.fromhex(group.find("{*}rect").get("fill")[1:])
		        print("red" if red > blue + 16 else "blue" if blue > red + 16 else "grey")
	END
}
profctl diff "${both[@]}" -o diff.svg
assert_equal 'the flame graph has the same verdicts' "$(fill parse) $(fill sort) $(fill memcpy)" \
	'red blue grey'
profctl diff "${both[@]}" -o diff.html
assert_contains 'the page has a flame graph' "$(<diff.html)" 'id="graph"'
assert_contains 'and the verdicts' "$(<diff.html)" '<td>faster</td>'

table "${both[@]}" --fail-over 5%
assert_status 'the gate fails over its limit' 3
assert_contains 'says so' "$err" 'the gate failed'
check 'and leaves the diff' test -s diff.csv
table "${both[@]}" --fail-over 9.9%
assert_status 'it passes where the excess is not sure' 0
table new-?.pprof --vs old-?.pprof --fail-over 0
assert_status 'and where the total is faster' 0
table "${both[@]}" --fail-over 5% --function misspelt
assert_status 'a gate on nothing is an error' 1

sketch first '/first!add 200' '/first!address 800'
sketch second '/second!address 2000'
table first.pprof second.pprof --fail-over 5% --function add
assert_equal 'a function that is gone is not taken for one with a longer name' \
	"$status $(row level=total after)" '0 0'
assert_contains 'which is said' "$err" "after: no function matches 'add'"
table first.pprof second.pprof --fail-over 5% --module first
assert_matches 'a gate on a module of one side is an error' "$status $err" \
	"^1 .*after, no module matches 'first'.*repeat the filter"
table first.pprof second.pprof --fail-over 5% --module first --module second
assert_status 'with both names it judges' 3

table old-3.pprof new-3.pprof --fail-over 5%
assert_status 'a thousand ticks in one run do not show 5%' 0
assert_contains 'one run a side is said to be less' "$err" 'only the sampling error'
assert_equal 'but it shows a large change' "$(row function=parse verdict)" slower
table old-3.pprof new-3.pprof --value cpu
assert_equal 'also under the name of its time' "$(row function=parse verdict)" slower
table old-1.pprof old-1.pprof --vs new-?.pprof
assert_contains 'a repeated file is noticed' "$err" 'given twice'
profctl report old-?.pprof -o sum.pprof
table sum.pprof new-1.pprof
assert_contains 'and so is a merged one' "$err" 'sums of 5 and 1 recordings'

sketch fast '@period 100000' '/app!f 8000' '/app!g 2000'
sketch slow '@period 10000000' '/app!f 80' '/app!g 60'
table fast.pprof slow.pprof
assert_equal 'rates may differ' "$(row function=f delta verdict), $(row function=g ratio verdict)" \
	'0 inconclusive, 3.0000 slower'

sketch a '/app#aa!fn%400x10 500' '/app#aa!fn%400x20 100' '/app#aa!+0x40 300' '/app#aa!named 100' \
	'/libz.so#cc!fn%400x30 100'
sketch b '/app#bb!fn%400x10 100' '/app#bb!fn%400x20 500' '/app#bb!+0x40 900' '/app#bb!named 100' \
	'/libz.so#cc!fn%400x30 400'
table a.pprof b.pprof
assert_equal 'offsets match within one build only' "$(listed function function)" fn@0x30,named
assert_equal 'the rest is listed apart' "$(listed unmatched function)" \
	'[app],fn@0x10 (build aa),fn@0x10 (build bb),fn@0x20 (build aa),fn@0x20 (build bb)'
assert_equal 'with no change' "$(listed unmatched delta | tr -d ,)" ''
assert_equal 'it counts for its module' "$(row module=app delta verdict)" '600000000 slower'
assert_equal 'and nothing is lost' \
	"$(($(csv_sum diff.csv after level=function) + $(csv_sum diff.csv after level=unmatched)))" \
	"$(row level=total after)"
profctl diff a.pprof b.pprof -o diff.svg
assert_equal 'nor is it coloured' "$(fill 'fn@0x20 (build bb)') $(fill fn@0x30)" 'grey red'

sketch a '/app#aa!hot 900' '/app#aa!exported 100'
sketch b '@stripped /app#aa' '/app#aa!fn%400x10 900' '/app#aa!exported 100'
table a.pprof b.pprof
assert_equal 'stripping makes nothing faster' "$(listed function function)" exported
assert_contains 'and is pointed out' "$err" 'app has better names in some runs'

sketch a '@command ./old x' '/old!f.isra.0 100' '/libz.so.1.2!crc 100' '/v1.so!g 1' '/gone!h 1' \
	'/old!init@/1/a.c 100' '/old!init@/1/b.c 900' '/old!k()%20[clone%20.part.1] 5'
sketch b '@command ./new x' '/new!f.constprop.3 100' '/libz.so.1.3!adler 100' '/v2.so!g 1' \
	'/come!i 1' '/new!init@/2/b.c 900' '/new!k() 5'
table a.pprof b.pprof
assert_equal 'renamed modules are paired' "$(listed module module)" \
	'come,gone,libz.so.1.2 -> libz.so.1.3,old -> new,v1.so -> v2.so'
assert_equal "a compiler's copies are their function" \
	"$(row function=f delta) $(row 'function=k()' delta)" '0 0'
assert_equal 'static functions stay apart' "$(row file=a.c delta) $(row file=b.c delta)" \
	'-100000000 0'

sketch odd '/app!=<b>%1b"%ff.isra.0 900'
for format in text csv json html svg; do
	profctl diff a.pprof odd.pprof --format $format 2>/dev/null
done >odd.out
assert_lacks 'names stay text' "$(<odd.out)" $'\e'
sketch empty '@idle 5'
table empty.pprof empty.pprof --vs empty.pprof --fail-over 0
assert_equal 'no ticks are no change' "$status $(row level=total delta verdict)" '0 0 inconclusive'

# Files are read twice, but a pipe cannot be.
table old-?.pprof --vs new-?.pprof
mv diff.csv files.csv
table old-1.pprof - old-[345].pprof --vs new-[1234].pprof <(cat new-5.pprof) <old-2.pprof
check 'runs may come through pipes' cmp files.csv diff.csv
mkfifo last.pprof
cp old-2.pprof changing.pprof
{ cp new-2.pprof changing.pprof && cat new-1.pprof; } >last.pprof &
table old-1.pprof changing.pprof --vs last.pprof
assert_contains 'a file that changes in between is refused' "$status $err" '1 profctl: changing.pprof changed'

# refused NAME STATUS WORDS COMMAND...
refused() {
	run profctl "${@:4}"
	assert_matches "$1" "$status $err" "^$2 .*$3"
}
sketch cycles '@event cycles' '/app!f 10'
refused 'different events' 1 'old-1.pprof and cycles.pprof: .*different events.*cpu-time.*cycles' \
	diff old-1.pprof --vs cycles.pprof
refused 'a missing file' 1 'cannot read none' diff old-1.pprof --vs none
refused 'an unknown value' 1 "old-1.pprof: .*no value 'bytes'" diff "${both[@]}" --value bytes
refused 'no --vs' 2 'then --vs' diff old-?.pprof
refused 'an empty side' 2 'then --vs' diff old-?.pprof --vs
refused 'two of --vs' 2 'then --vs' diff a.pprof --vs b.pprof --vs a.pprof
refused '--vs=FILE' 2 'takes no value' diff a.pprof b.pprof --vs=a.pprof
refused 'a bad limit' 2 "fail-over: .*'much'" diff "${both[@]}" --fail-over much
refused 'a format of profiles' 2 'cannot be written as pprof' diff "${both[@]}" -o x.pprof
refused 'one command' 2 'two commands' compare true
refused 'no runs' 2 'runs: .*give 1 to 1000' compare true true --runs 0
refused 'a bad column, before any run' 2 "cannot sort by 'x'" compare true true --sort x
finish
