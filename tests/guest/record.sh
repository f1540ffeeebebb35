#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# What record profiles and for how long, and the file that it leaves.
. tests/lib/recording.sh

"$WORKLOADS/names-spin" 600000 &
spinner=$!
run profctl record --pid $spinner --for 500ms -o spinner.pprof
assert_status '--pid with --for' 0
check 'the process lives on' kill $spinner
assert_matches 'the summary names the hottest function' "$err" '%.* spin_original$'
assert_equal 'the file is private' "$(stat -c %a spinner.pprof)" 600
profctl report spinner.pprof -o spinner.json
assert_between 'it lasted that long' "$(jq '.profile.duration_ns / 1e6 | floor' spinner.json)" 500 1500
assert_contains 'it knows the command' "$(jq .profile.command spinner.json)" 'names-spin 600000'

# The go command is slow to start in a guest, and adds nothing.
view functions spinner.pprof
view ledger spinner.pprof
run "$(echo /usr/lib/go/pkg/tool/*/pprof)" -top -nodefraction=0 -sample_index=samples \
	-symbolize=none spinner.pprof
assert_contains 'go tool pprof finds every tick' "$out" "100% of $(ledger taken) total"
assert_matches 'and the same for a function' "$out" \
	"^ *$(self_ticks spin_original) .* $(csv_sum functions.csv total function=spin_original) .* spin_original\$"

"$LIFETIME" await=started spin=200 &
target=$!
profctl record --pid $target --no-stacks -s attached -o functions.csv 2>/dev/null &
recorder=$!
eventually is_on attached
touch started
wait $recorder
assert_equal '--pid ends with its process' $? 0
assert_spun 'and has all of its time' spin_main 200

run profctl record --paused --no-stacks -o functions.csv -- sh -c \
	"'$LIFETIME' brood=10; profctl on; '$LIFETIME' spin=200; profctl off; '$LIFETIME' brood=10"
assert_contains '--paused says how to start' "$err" "'profctl on'"
assert_spun 'it counts between on and off' spin_main 200
assert_equal 'and neither before nor after' "$(self_ticks spin_brief)" 0

run profctl record --for 200ms --no-stacks -o early.pprof -- "$LIFETIME" await=early.pprof exit=4
assert_refused 'a command that outlives --for is waited for' 4 'wrote early.pprof'

# The dump holds its snapshot for as long as nobody reads the FIFO.
mkfifo slow.txt
profctl record -s held --no-stacks -o functions.csv -- "$LIFETIME" spin=200 create=spun await=dumping \
	2>/dev/null &
recorder=$!
eventually test -e spun
profctl dump -s held --clear -o slow.txt 2>/dev/null &
dumper=$!
eventually grep -q nanosleep /proc/$dumper/wchan
touch dumping
sleep 6
kill $dumper
wait $recorder
assert_equal 'record waits for a slow dump of its session' $? 0
assert_spun 'and keeps its ticks' spin_main 200

run profctl record -o never.pprof -- ./missing
assert_refused 'a command that is not found' 127 'cannot run ./missing' PATH
check 'leaves no file' test ! -e never.pprof

profctl record --system --no-stacks -s doomed 2>/dev/null &
recorder=$!
eventually is_on doomed
kill -KILL $recorder
wait $recorder 2>/dev/null
check 'a killed record leaves no session' eventually no_session
finish
