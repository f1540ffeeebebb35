#!/bin/bash
# SPDX-License-Identifier: MIT
# Each kind of frame that is hard to unwind, in a program without frame pointers.
. tests/lib/stacks.sh

# Half of what each scene spins for.
SOME=40

run profctl record -- "$FRAMES" 0.08 qsort signal syscall vdso large realigned jit thread \
	50 300 2000 signal-stack
assert_status record 0
assert_matches 'it gives the share of complete stacks' "$err" '^Stacks +[0-9.]+% complete'
read_stacks profctl.pprof

assert_stack 'a callback of qsort' "$MAIN;in_qsort;qsort.*;compare;spin$KERNEL_WORK" $SOME
assert_stack 'a signal handler' "$MAIN;in_signal;raise;.*;handle;spin$KERNEL_WORK" $SOME
assert_stack 'one on its own stack' "$MAIN;in_signal_stack;raise;.*;handle;spin$KERNEL_WORK" $SOME
assert_stack 'kernel frames continue user frames' \
	"$MAIN;in_syscall;read;entry_SYSCALL_64[^;]*;do_syscall_64;.*vfs_read;read_zero.*" $SOME
assert_stack 'the vDSO' "$MAIN;in_vdso;clock_gettime;(clock_gettime|fn@).*" 1
assert_stack 'frames of 100 KB' "$MAIN;in_large_frames(;large_frame){3};spin$KERNEL_WORK" $SOME
assert_stack 'a realigned frame' "$MAIN;in_realigned;realign;clobber;spin$KERNEL_WORK" $SOME
assert_stack 'JIT frames between native ones' \
	"$MAIN;in_jit(;\[anon:frames\]){2};clobber;spin$KERNEL_WORK" $SOME
assert_stack 'a thread' "[^[;]+;[^;]+;run_thread;spin$KERNEL_WORK" $SOME
assert_stack 'recursion 50 deep' "$MAIN(;recurse){50};spin$KERNEL_WORK" $SOME
assert_stack '300 deep' "$MAIN(;recurse){300};spin$KERNEL_WORK" $SOME
assert_stack '2,000 deep is cut to 512 frames' "\[stack cut\](;recurse){511};spin" $SOME
assert_no_stack 'no tick in spin has a broken or lost stack' '\[stack (broken|lost)\].*;spin'
finish
