#!/bin/bash
# SPDX-License-Identifier: MIT
# Processes of a few milliseconds keep their names and stacks, though each has a file that is new to
# the session and that is deleted as soon as it has run.
. tests/lib/stacks.sh

COUNT=30
MS=4

mkdir disk
mount -t tmpfs tmpfs disk
at_exit 'umount --lazy disk'
profctl init --pid $$ --stacks
profctl on
check 'they run, and the session lets go of their files' \
	"$WORKLOADS/copies" delete $COUNT disk "$WORKLOADS/names-spin" $MS
profctl off
profctl dump -o short.pprof 2>dump.log
profctl free

read_stacks short.pprof
view ledger short.pprof
assert_stack 'their time is named, under whole stacks' "$MAIN;(spin_for;)?spin_original(;.*)?" \
	$((COUNT * MS * 8 / 10))
assert_no_stack 'none of those is lost or broken' '\[stack .*;spin_original(;.*)?'
assert_no_stack 'no copy lacks the name of its entry' '\[copy-[0-9]+\];.*'
assert_balanced 'the ledger balances'
assert_between 'next to no tick is missed' "$(ledger miss)" 0 $(($(ledger taken) / 50))
finish
