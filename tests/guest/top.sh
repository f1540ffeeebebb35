#!/bin/bash
# SPDX-License-Identifier: MIT
# profctl top with the module: its own session ends with it, and another's stays as it is.
# guest: quick
. tests/lib/recording.sh
. "$ROOT/tests/lib/terminal.sh"

"$LIFETIME" spin=600000 &
spinner=$!
at_exit "kill -KILL $spinner"
look_delay=0.2
open_terminal 80 24

type_command 'profctl top --every 200ms --rate 200 --no-stacks'
assert_screen 'without a target it shows the system' 'Live  system' spin_main
kill -KILL "$(foreground_pid)"
check 'its session does not outlast SIGKILL' eventually no_session

profctl init --session kept --pid $spinner --rate 200
profctl on --session kept
type_command 'profctl top --session kept --every 200ms --last 400ms'
assert_screen "it shows a session's ticks" Live spin_main
kill -STOP $spinner
assert_screen 'only those of the last intervals' ' 0 ticks' '!spin_main'
check 'while the session keeps the others' test "$(status_of kept taken)" -gt 0
profctl clear --session kept
kill -CONT $spinner
assert_screen 'it goes on after a clear' Live spin_main
profctl off --session kept
before=$(status_of kept taken)
assert_screen 'it tells that the session is off' ' Off '
run profctl top --session kept --every 100ms
assert_matches 'it shows no ticks from before its start' "$out" '^Ledger +0 ticks'
kill -KILL "$(foreground_pid)"
profctl dump --session kept -o kept.pprof
view ledger kept.pprof
assert_equal 'the session is as it was' "$(status_of kept state) $(ledger taken)" "off $before"

type_command 'profctl top --session kept --every 200ms'
await ' Off '
profctl free --session kept
assert_screen 'the screen outlasts a session that is freed' Ended
press q
assert_screen 'which is a failure' status=1

# The module would let a member follow only what top itself started.
paranoia=/proc/sys/kernel/perf_event_paranoid
at_exit "echo $(<$paranoia) >$paranoia"
echo 2 >$paranoia
admit_users "$LIFETIME"
PROFCTL_ENGINE=auto run as_member sh -c 'lifetime await=done & profctl top --every 100ms; touch done'
assert_contains 'a user gets their own processes' "$out" 'scope: your processes'
finish
