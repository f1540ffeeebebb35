#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# Sessions with different settings watch one run, and are dumped in every format.
. tests/lib/recording.sh

# Linked statically, so its addresses are known in advance.
program=$WORKLOADS/names-static
read -r low size < <(nm -S "$program" | awk '$4 == "spin_original" { print $1, $2 }')
range=$(printf '%x-%x' $((0x$low)) $((0x$low + 0x$size)))

mkfifo go
(read -r <go && "$program" 800 && exec "$LIFETIME" spin=400) &
target=$!

# Together the three take no more from the program than one at the default rate.
RATE=300
profctl init --pid $target --rate $RATE
profctl init --pid $target --rate $RATE -s only --only lifetime --bucket 0x40
profctl init --pid $target --rate $RATE -s range --only nothing --range "$range:16"
profctl init --pid $target -s unused --rate 1kHz --memory 1M --no-pin
profctl status --follow >events 2>follower.log &
follower=$!
eventually test -s follower.log
for name in default only range; do
	profctl on -s $name
done
run profctl on
assert_refused 'a second on is harmless' 0 'already on'
echo >go
wait $target
profctl off

profctl status -o status.csv
assert_equal 'status lists each session' "$(csv_column status.csv session | xargs)" \
	'default only range unused'
assert_equal 'each in its own state' "$(csv_column status.csv state | xargs)" 'off on on off'
assert_equal 'with its settings' \
	"$(csv_column status.csv memory session=unused rate=1000 flags=no-pin "pid=$target" taken=0)" \
	$((1 << 20))
run profctl status
assert_matches 'it lists the pinned files' "$out" "^ *default +$program\$"
assert_contains 'and says that the target has exited' "$out" 'session default has exited'

profctl dump -o ticks.csv
assert_ticks 'CSV has the buckets of a function' \
	"$(csv_sum ticks.csv ticks module=names-static function=spin_original)" spin_original 800 $RATE
assert_equal 'which are 4 bytes wide' \
	"$(csv_column ticks.csv offset module=lifetime | grep -c '[^048c]$')" 0
assert_equal 'without --kernel-verbose the kernel has a total only' \
	"$(csv_column ticks.csv offset 'module=[kernel]' | wc -l)" 1
taken=$(csv_cell status.csv taken session=default)
assert_equal 'every tick is in a row' "$(csv_sum ticks.csv ticks)" "$taken"

profctl dump -o ticks.json
assert_equal 'JSON has them too, and the ledger' \
	"$(jq -c '[([.ticks[].ticks] | add), (.ledger[] | select(.name == "taken").ticks)]' ticks.json)" \
	"[$taken,$taken]"

run profctl dump --histogram --width 72 --clear
assert_matches 'a histogram has bars' "$out" '^ +0x[0-9a-f]+ .*█.* spin_main$'
assert_equal 'and keeps to its width' "$(grep -cE '^.{73}' <<<"$out")" 0
assert_equal '--clear discards the ticks' "$(status_of default taken)" 0

profctl dump -s only -o only.csv
assert_equal '--only leaves one module, and misses' \
	"$(csv_column only.csv module | sort -u | xargs)" '[miss] lifetime'
assert_ticks 'that module has its ticks' "$(csv_sum only.csv ticks module=lifetime)" \
	spin_main 400 $RATE
assert_equal '--bucket widens the buckets' \
	"$(csv_column only.csv offset module=lifetime | grep -vc '[048c]0$')" 0
profctl clear -s only
profctl status -s only -o status.csv
assert_equal 'clear drops the ticks and pins of a session that is on' \
	"$(csv_cell status.csv taken state=on pins=0)" 0

run profctl dump -s range
assert_ticks '--range is a code module, with the ticks of its code and buckets of its own' \
	"$(sed -nE "s/^\[.*${range%-*}.*: ([0-9]+) ticks.* in buckets of 16 .*/\1/p" <<<"$out")" \
	spin_original 800 $RATE

eventually grep -q target-exited events
profctl free
wait $follower
assert_equal 'the follower of events ends with its session' $? 0
assert_contains 'it heard of new code' "$(<events)" "new-module $program"
assert_contains 'and of the end of the target' "$(<events)" target-exited
assert_equal 'the other sessions live on' \
	"$(profctl status --format csv | csv_column - session | xargs)" 'only range unused'
finish
