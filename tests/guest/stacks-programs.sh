#!/bin/bash
# SPDX-License-Identifier: MIT
# The share of ticks that reach their thread's entry in real programs, with no flags.
# guest: newest
. tests/lib/stacks.sh

DATA=$ROOT/tests/data/stacks

# assert_reaches PERCENT SECONDS COMMAND...: the command is killed after so much CPU time.
assert_reaches() {
	local name=${3##*/}

	rm -f profctl.pprof
	profctl record -- prlimit --cpu="$2" "${@:3}" >/dev/null 2>record.log
	assert_complete "$name: percent of stacks that are complete" profctl.pprof "$1"
	assert_between "$name: it ran for its time" "$(ledger taken)" $(($2 * 700)) $(($2 * 4000))
}

assert_reaches 99 1 xz -T2 </dev/urandom
assert_reaches 99 2 sqlite3 :memory: <"$DATA/work.sql"
assert_reaches 99 2 /usr/bin/python3 "$DATA/work.py"
assert_reaches 99 3 gcc -x c -O2 -S -o - "$DATA/work.i"
assert_reaches 95 7 node "$DATA/work.js"
read_stacks profctl.pprof
assert_stack 'node got as far as compiled JavaScript' '_start;.*;\[anon:node\].*' 20
finish
