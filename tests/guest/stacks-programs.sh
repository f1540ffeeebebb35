#!/bin/bash
# SPDX-License-Identifier: MIT
# The share of ticks that reach their thread's entry in real programs, with no flags.
# guest: newest
. tests/lib/stacks.sh

DATA=$ROOT/tests/data/stacks

# assert_complete_for SECONDS COMMAND...: the command is killed after so much CPU time.
assert_complete_for() {
	local name=${2##*/}

	rm -f profctl.pprof
	profctl record -- "$WORKLOADS/cpu-time" cpu.ms prlimit --cpu="$1" "${@:2}" >/dev/null 2>record.log
	assert_complete "$name: percent of stacks that are complete" profctl.pprof 99
	assert_near "$name: its ticks are its CPU time" "$(ledger taken)" "$(<cpu.ms)" 10 50
	check "$name: it ran for its time" test "$(<cpu.ms)" -ge $(($1 * 700))
}

assert_complete_for 1 xz -T2 </dev/urandom
assert_complete_for 2 sqlite3 :memory: <"$DATA/work.sql"
assert_complete_for 2 /usr/bin/python3 "$DATA/work.py"
assert_complete_for 3 gcc -x c -O2 -S -o - "$DATA/work.i"

# The debug kernel is so slow to compile node's table that ticks would overflow the room for waiting.
if [ "$STRESS" = full ]; then
	profctl record -- node -e 0 2>record.log
fi
# How long node takes to start depends on the kernel, so it gets work rather than time.
profctl record -- node "$DATA/work.js" 3 2>record.log
assert_complete 'node: percent of stacks that are complete' profctl.pprof 95
profctl report profctl.pprof --unfold --format folded >"$TMP/stacks.folded" 2>>report.log
assert_stack 'node got as far as compiled JavaScript' '_start;.*;\[anon:node\].*' 20
finish
