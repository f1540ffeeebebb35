#!/bin/bash
# SPDX-License-Identifier: MIT
# Stacks at their limits, and in sessions, whose tables come from a loader that may die.
# guest: newest
. tests/lib/stacks.sh

SORTING="$MAIN;in_qsort;qsort.*;compare;spin$KERNEL_WORK"

profctl record --depth 2100 -- "$FRAMES" 0.1 2000 3000 2>record.log
read_stacks profctl.pprof
assert_stack '--depth makes 2,000 frames whole' "$MAIN(;recurse){2000};spin" 50
assert_stack 'and cuts 3,000 there' "\[stack cut\](;recurse){2099};spin" 50

run profctl record --memory 2M -- "$FRAMES" 0.5 maze qsort
assert_matches 'an overfull table says what it lost' "$err" 'lost their stack: [0-9]+.*--memory'
view ledger profctl.pprof
view functions profctl.pprof
assert_balanced 'its ledger balances'
assert_equal 'no tick is dropped' "$(ledger dropped)" 0
assert_spun 'a later spin has its ticks' spin 500
read_stacks profctl.pprof
assert_stack 'and its stacks' "$SORTING" 300
assert_stack 'while those that gave way are marked as lost' '\[stack lost\];.*' 100

run profctl record --memory 192k --depth 32 -- "$FRAMES" 0.3 qsort
# On arm64 libc's table can fit, and then leaves no room for the dynamic linker's.
refused=libc
[ "$HOSTTYPE" = x86_64 ] || refused='/(libc|ld-linux)'
assert_matches 'a table that does not fit is named' "$err" "Stacks end in .*$refused.*--memory"

profctl init --system --stacks
profctl on
# A copy is new to the session, and each of these is gone before its table can be there.
for i in 1 2 3 4 5; do
	cp "$FRAMES" brief-$i
	./brief-$i 0.02 qsort syscall
	rm brief-$i
done
profctl dump --clear -o brief.pprof
read_stacks brief.pprof
assert_stack 'programs that start after "on", and end at once' "$SORTING" 50
assert_no_stack 'are whole from their first tick' '\[stack .*;spin'
assert_stack 'without --kernel-verbose the kernel is one frame' "$MAIN;in_syscall;read;\[kernel\]" 30

kill -KILL "$(loader_pid)"
check 'the loader can be killed' eventually no_loader
cp "$FRAMES" orphan
./orphan 0.2 qsort
profctl dump --clear -o orphan.pprof
read_stacks orphan.pprof
assert_stack 'the next dump then finishes the stacks that waited' "$SORTING" 140
profctl free

# There is room for some dozens of ticks to wait, and for the tables of few programs.
profctl init --name orphan --name adopted --stacks --memory 2M
kill -KILL "$(loader_pid)"
profctl on
./orphan 0.5 qsort
profctl dump --clear -o orphan.pprof 2>dump.log
view ledger orphan.pprof
view functions orphan.pprof
assert_spun 'when no more can wait, flat counts stay exact' spin 500
assert_between 'and the loss is counted' "$(ledger lost_stacks)" 250 "$(ledger taken)"

check 'a new loader starts' profctl loader
cp "$FRAMES" adopted
./adopted 0.3 qsort
profctl dump -o adopted.pprof 2>dump.log
note "$(<dump.log)"
read_stacks adopted.pprof
assert_stack 'and stacks are whole again' "$SORTING" 150
profctl free
check 'the loader ends with the session' eventually no_loader
finish
