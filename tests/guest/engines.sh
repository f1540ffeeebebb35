#!/bin/bash
# SPDX-License-Identifier: MIT
# The two engines agree, and each user gets the one that is allowed.
# engines-counts.sh has how many ticks they take.
# guest: newest
# shellcheck disable=SC2317 # it takes the skip in perf.sh for the end
. tests/lib/perf.sh

share() {
	calc "100 * $(self_ticks "$1") / $(ledger user)"
}

# An emulated CPU takes interrupts late, and perf events then pass over ticks.
declare -A shares
for engine in module perf; do
	run profctl record --engine "$engine" --rate 499 -- "$LIFETIME" spin=600 threads=400
	assert_status "$engine records" 0
	views profctl.pprof
	for function in spin_main spin_alone spin_shared; do
		shares[$engine $function]=$(share "$function")
	done
	assert_between "$engine: stacks are complete" \
		"$(calc "100 * $(ledger complete_stacks) / $(ledger taken)")" 95 100
done
for function in spin_main spin_alone spin_shared; do
	assert_between "the share of $function differs by few points" \
		"$(calc "${shares[perf $function]} - ${shares[module $function]}")" -10 10
done

PROFCTL_ENGINE='' run profctl record --no-stacks --format json -- true
assert_contains 'the module is preferred' "$out" '"profctl.ko '

echo 2 >/proc/sys/kernel/perf_event_paranoid
admit_users "$LIFETIME"
chmod 600 /dev/profctl
PROFCTL_ENGINE='' run as_member profctl record -o member.pprof -- lifetime spin=200
assert_refused 'a user who may not use it gets perf events' 0 'using perf events: no permission' \
	'kernel was not sampled'
view functions member.pprof
assert_equal 'and names' "$(csv_cell functions.csv function)" spin_main
run as_member profctl record -o member.pprof --system --for 1s
assert_refused 'but not the system' 1 'perf_event_paranoid=0'
echo 3 >/proc/sys/kernel/perf_event_paranoid
PROFCTL_ENGINE='' run as_member profctl record -o member.pprof -- true
assert_refused 'with neither engine, both remedies are given' 1 'group profctl' 'perf_event_paranoid=2'
finish
