# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2154 # "run" sets them
# Each kind of wait, for either engine. Source it after stacks.sh.

WAITER=$WORKLOADS/waiter

# waited_ms COLUMN=VALUE...: of the rows of waits.csv that match.
waited_ms() {
	calc "$(csv_sum waits.csv ns "$@") / 1e6"
}

# assert_wait FUNCTION CALL REASON: it was blocked so for one scene of 200 ms. A loaded machine makes
# a scene longer, or starts its wait late.
assert_wait() {
	assert_between "$1 waits in $2, for $3" \
		"$(waited_ms state=blocked "function=$1" "call=$2" "reason=$3")" 150 "$((elapsed_ns / 1000000))"
}

# assert_adds_up NAME PROFILE: the three states against the clock.
assert_adds_up() {
	view ledger "$2"
	assert_near "$1" "$(($(ledger running) + $(ledger runnable) + $(ledger blocked)))" \
		"$(ledger thread_time)" 2
}

# start_scene SCENE: one of those that never end. Sets $scene to its pid.
start_scene() {
	rm -f ready
	"$WAITER" 20 "$1" &
	scene=$!
	eventually test -e ready
}

end_scene() {
	kill "$scene"
	wait "$scene" 2>/dev/null
}

run_timed profctl record --wall -o scenes.pprof -- "$WAITER" 200 nap lock pipe socket child poll
assert_status 'a program that waits in many ways' 0
assert_matches 'its waits are on the first screen' "$err" 'blocked +lock +futex .* contend'
view waits scenes.pprof
assert_wait take_a_nap clock_nanosleep sleep
assert_wait contend futex lock
assert_wait read_pipe read pipe
assert_wait read_socket read network
assert_wait await_child wait4 child
# arm64 has only the newer call.
assert_wait poll_nothing "$([ "$HOSTTYPE" = x86_64 ] || printf p)poll" poll
assert_equal 'the holder of the lock ended the wait for it' \
	"$(csv_cell waits.csv waker function=contend reason=lock)" holder
assert_equal 'in the function that let go' \
	"$(csv_cell waits.csv waker_function function=contend reason=lock)" hold_for_a_while
assert_adds_up 'the states add up to the time of the threads' scenes.pprof
assert_balanced 'and the ledger balances'
read_stacks scenes.pprof
assert_stack 'a wait has its whole stack' "$MAIN;contend;.*futex.*" 150
