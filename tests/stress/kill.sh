#!/bin/bash
# SPDX-License-Identifier: MIT
# The CLI is killed at any point: no session is left behind, and no tick is lost.
# guest: newest
. tests/lib/recording.sh

rounds=5
[ "$STRESS" = short ] || rounds=25

# Prints how many microseconds a command takes.
duration_of() {
	local start=${EPOCHREALTIME/./}

	"$@" >&2
	echo $((${EPOCHREALTIME/./} - start))
}

# kill_during MICROSECONDS ROUND COMMAND...: a later round kills later in that span.
kill_during() {
	"${@:3}" &>/dev/null &
	sleep "$(($1 * $2 / rounds))e-6"
	kill -KILL $! 2>/dev/null
	wait $! 2>/dev/null
}

# shellcheck disable=SC2317 # eventually calls it
has_no_session() {
	[ "$(</sys/module/profctl/refcnt)" = 0 ]
}

span=$(duration_of profctl record -- "$LIFETIME" spin=100 2>/dev/null)
for ((round = 1; round <= rounds; round++)); do
	kill_during "$span" $round profctl record -- "$LIFETIME" spin=100
done
check 'a killed record leaves no session' eventually has_no_session

profctl init --system
profctl on
"$LIFETIME" spin=100
profctl off
taken=$(status_of default taken)
span=$(duration_of profctl dump -o probe.pprof)
for ((round = 1; round <= rounds; round++)); do
	kill_during "$span" $round profctl dump --clear -o saved.pprof
	[ ! -e saved.pprof ] || break
done
if [ -e saved.pprof ]; then
	view ledger saved.pprof
else
	profctl dump -o kept.pprof && view ledger kept.pprof
fi
assert_equal 'a killed dump --clear has saved the ticks or left them' "$(ledger taken)" "$taken"
check 'and holds no snapshot' profctl clear
profctl free

span=$(duration_of profctl init --system --stacks --memory 16M)
for ((round = 1; round <= rounds; round++)); do
	profctl free 2>/dev/null
	kill_during "$span" $round profctl init --system --stacks --memory 16M
done
profctl free 2>/dev/null
check 'what a killed init leaves can be freed' eventually has_no_session
check 'and its loader ends' eventually no_loader
finish
