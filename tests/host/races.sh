#!/bin/bash
# SPDX-License-Identifier: MIT
# --races with both compilers, the view, and the gate. races-more.sh has the rarer cases.
. tests/lib/races.sh

for compiler in gcc clang; do
	sanitize $compiler $compiler "$racy"
	collect --races -- ./$compiler global heap stack memset descriptor inversion unlock plugin
	assert_status "$compiler: the sanitizer's exit status is passed on" 66
	assert_contains "$compiler: it still prints its reports" "$err" 'ThreadSanitizer: reported 7 warnings'
	assert_equal "$compiler: each race is there, and none in profctl's own code" "$(pairs)" \
		'audit/deposit close_descriptor/use_descriptor drain/copy drain/drain drain/fill'
	view races
	assert_equal "$compiler: a global" "$(cells 'variable storage size' function=audit)" 'balance global 4'
	assert_equal "$compiler: both accesses" \
		"$(cells 'line access bytes thread other_line other_access other_thread' function=audit)" \
		"$(line_of audit) read 4 main $(line_of deposit) write teller"
	assert_equal "$compiler: a block, and where it is from" \
		"$(cells 'storage size offset origin_function origin_line' other_function=fill)" \
		"heap 64 8 make_queue $(line_of make_queue)"
	assert_equal "$compiler: a stack" "$(cells variable other_function=drain)" 'stack of main'
	assert_equal "$compiler: the caller of memset is named" "$(cells other_call other_function=copy)" memset
	assert_equal "$compiler: a descriptor" "$(cells 'storage call' function=close_descriptor)" 'fd close'
	assert_contains "$compiler: other reports are named" "$(<races.warnings)" \
		'also reported: lock-order-inversion, mutex-bad-unlock'
done

text=$(profctl report races --width 80)
assert_matches 'the two lines are side by side' "$text" \
	"^  > $(line_of audit) +audits \+= balance;.* (│|\|) > $(line_of deposit) +balance = 100;"
assert_matches 'and so are the stacks' "$text" 'racy.c:[0-9]+  race +(│|\|)   racy.c:[0-9]+  worker$'
assert_between 'in 80 columns' "$(LC_ALL=C.UTF-8 wc -L <<<"$text")" 60 80
assert_equal 'JSON has every stack' "$(profctl report races --format json | jq -r '[.stacks[] |
	select(.race == 1 and .level == 0) | "\(.part)=\(.function)"] | join(" ")')" \
	'this=audit other=deposit other-thread=race'
for name in races overview; do
	assert_matches "the page of $name has both lines in a row" \
		"$(profctl report "$name" --format html)" \
		'^<tr class="strong"><td>&gt; .*audits \+= balance.*</td><td>&gt; .*balance = 100'
done
assert_lacks '--no-source leaves them out' "$(profctl report --format html --no-source)" 'audits +='
assert_equal 'a filter finds a race by either access, and keeps it whole' \
	"$(pairs --function deposit)" audit/deposit
profctl report --function deposit -o half.pprof
assert_contains 'a profile that was saved through one says what it lacks' \
	"$(profctl report races half.pprof)" 'some races lack an access'

collect --races -o old.pprof -- sh -c './gcc global element; ./gcc swapped; true'
assert_status 'a wrapper is followed' 0
view races old.pprof
assert_equal 'a race is listed once, whichever access came first' \
	"$(csv_column races.csv reports | xargs)" '2 1'
assert_equal 'an element of an array' "$(cells 'variable offset' function=drain)" 'table 16'
view races old.pprof old.pprof
assert_equal 'merged runs add up' "$(csv_column races.csv reports | xargs)" '4 2'

collect --races -- ./clang global kill
assert_equal 'a report outlasts SIGKILL' "$status $(pairs)" '137 audit/deposit'

collect --races -o clean.pprof -- ./gcc guarded
assert_matches 'a program without races is said to have none' "$status ${err//$'\n'/ }" \
	'^0 .*Checked +1 run of gcc Found +0 races'
collect --races -o plain.pprof -- true
assert_refused 'one without the sanitizer is told how to build' 1 -fsanitize=thread
assert_lacks 'and not that it has no races' "$err" '0 races'
run profctl report races plain.pprof --format csv
assert_refused 'also by the view' 1 -fsanitize=thread
collect --races --heap -- true
assert_refused '--heap cannot go with it' 2 '--races cannot go with --heap'

# Another compiler, another name, and every line in another place.
{ printf '\n%.0s' {1..7} && cat "$racy"; } >moved.c
sanitize clang moved moved.c
collect --races -o same.pprof -- ./moved swapped
collect --races -o new.pprof -- ./moved global heap
run profctl diff old.pprof --vs same.pprof --fail-on-new-race
assert_matches 'a race that has moved is not new' "$status ${out//$'\n'/ }" \
	'^0 .*0 new, 1 gone, 1 kept; the gate passed'
run profctl diff old.pprof --vs new.pprof --fail-on-new-race --format json
assert_refused 'the same functions on another variable are' 3 '1 race is new'
assert_equal 'and the diff says which' "$(jq -r '[.races[] | "\(.status) \(.variable)"] | join(", ")' <<<"$out")" \
	'new heap block from make_queue, gone table, kept balance'
run profctl diff old.pprof --vs plain.pprof --fail-on-new-race
assert_refused 'a run that was not checked cannot pass' 1 plain.pprof -fsanitize=thread
run profctl diff clean.pprof --vs new.pprof --fail-over 0%
assert_refused '--fail-over points to the gate for races' 1 --fail-on-new-race

assert_equal 'a saved profile opens' "$(pairs "$ROOT/tests/data/races-1.pprof")" \
	'audit/deposit drain/copy drain/drain drain/fill drain/null'
finish
