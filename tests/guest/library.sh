#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# A program profiles a phase of itself through libprofctl.
. tests/lib/recording.sh

SELF=$WORKLOADS/self_profile

# assert_only_phase NAME: from functions.csv.
assert_only_phase() {
	assert_spun "$1 has the phase" spin_during 300
	assert_equal 'and nothing before or after' "$(grep -cE 'spin_(before|after)' functions.csv)" 0
}

check 'the example runs, linked through pkg-config' "$WORKLOADS/installed_phase"
assert_matches 'it writes tick tables' "$(<phase.txt)" '^ +0x[0-9a-f]+ +[0-9,]+ .*% +random(_r)?$'

run "$SELF" dump first.pprof second.pprof
assert_refused 'the verbs keep their promises, and a failed dump gives its cause' 0 'No space left'
view functions first.pprof
assert_only_phase 'the dump after the failed one'
assert_between 'its stacks reach main' "$(csv_sum functions.csv total function=main)" \
	"$(self_ticks spin_during)" "$(csv_sum functions.csv self)"
view ledger second.pprof
assert_between 'clearing worked, and the dump did not profile itself' "$(ledger taken)" 0 100
check 'the session ends with the program' eventually no_session
check 'so does its loader' eventually no_loader

# It also checks what happens without profctl, so one that this machine has installed is hidden.
# shellcheck disable=SC2016 # the inner shell expands it
check 'a named session is closed, opened and freed' \
	unshare --mount sh -c '{ [ ! -d /usr/local/bin ] || mount -t tmpfs tmpfs /usr/local/bin; } && exec "$0" named' "$SELF"

run profctl record --paused -o functions.csv -- "$SELF"
assert_status "under record --paused the program's own calls work" 0
assert_only_phase 'that recording'
finish
