#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# Sessions that are left on: what was hot when, and room for what is hot now.
. tests/lib/stacks.sh

function_ticks() {
	view functions "$1"
	self_ticks "$2"
}

profctl init --system --history 10m --slice 100ms --stacks && profctl on
"$LIFETIME" spin=400
sleep 0.3
between=$(date +%FT%T.%N)
sleep 0.3
"$WORKLOADS/maze" 300
profctl off

profctl dump -o all.pprof && profctl dump --to "$between" -o early.pprof &&
	profctl dump --from "${between#*T}" -o late.pprof
view functions early.pprof
assert_spun 'a span has all of what ran in it' spin_main 400
assert_equal 'and none of what ran in another' "$(function_ticks late.pprof spin_main)" 0
view ledger late.pprof
assert_balanced 'its ledger balances'
taken=$(ledger taken)
view ledger early.pprof
taken=$((taken + $(ledger taken)))
view ledger all.pprof
assert_equal 'adjoining spans add up to the totals' "$(ledger taken)" $taken
# A row names only its hottest program, which on a slow kernel can be the loader of tables.
profctl report timeline all.pprof --process lifetime --process maze -q -o timeline.csv
assert_matches 'a saved dump has the times' "$(csv_column timeline.csv process | xargs)" \
	'^(lifetime )+maze( maze)*$'
profctl dump --last 200ms -o last.json
assert_between '--last counts back from where the session was turned off' \
	"$(jq .profile.duration_ns last.json)" 1 "$(calc "$(profctl report late.pprof --format json |
		jq .profile.duration_ns) - 1")"
profctl status -o status.csv
assert_equal 'status says how much is held' "$(csv_cell status.csv held_ns history_ns=600000000000)" \
	"$(csv_cell status.csv on_ns)"
run profctl dump --last 1m --clear
assert_refused 'a span cannot be cleared' 2 '--clear would also discard'
run profctl dump --from '2001-01-01 10:00' --to '2001-01-01 11:00'
assert_refused 'a span of another day is refused' 1 'choose one between'
profctl free

# Each tick in the maze brings at least 70 nodes that no other has.
profctl init --system --stacks --memory 4M && profctl on
run profctl dump --last 1m
assert_refused 'without history there are no spans' 1 --history
"$LIFETIME" spin=300
profctl status -o status.csv
wanted=$((50 * $(csv_cell status.csv max_nodes) / 70))
for ((ticks = 0; ticks < wanted; ticks = $(csv_sum processes.csv self process=maze))); do
	for _ in {1..8}; do
		"$WORKLOADS/maze" 250 &
		"$WORKLOADS/maze" 250
		wait
	done
	profctl dump -o all.pprof || break
	view processes all.pprof || break
done
cp "$LIFETIME" newcomer && ./newcomer spin=500
profctl off && profctl dump -o all.pprof
view processes all.pprof
assert_between 'fifty times its capacity has passed through a session' \
	"$(csv_sum processes.csv self process=maze)" $wanted 1e9
assert_between 'what has exited is folded into its name' \
	"$(csv_sum processes.csv self process=maze pid=0)" 1 1e9
view ledger all.pprof
assert_balanced 'the ledger still balances'
assert_equal 'and has dropped nothing' "$(ledger dropped)" 0
for name in lifetime newcomer; do
	profctl report all.pprof --process $name --format folded -q >"$TMP/stacks.folded"
	assert_stack "$name has its whole stacks" "$MAIN;(.*;)?spin_main$KERNEL_WORK" 200
done
run profctl status
assert_contains 'status says that detail has given way' "$out" 'coldest ticks lose detail'
profctl free
finish
