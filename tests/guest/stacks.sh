#!/bin/bash
# SPDX-License-Identifier: MIT
# Each kind of frame that is hard to unwind, in a program without frame pointers.
. tests/lib/stacks.sh

# Half of what each scene spins for.
SOME=40

own_scenes=()
[ "$HOSTTYPE" = x86_64 ] || own_scenes=(bare-jit)

run profctl record -- "$FRAMES" 0.08 qsort signal syscall vdso large realigned jit thread \
	"${own_scenes[@]}" 50 300 2000 signal-stack
assert_status record 0
assert_matches 'it gives the share of complete stacks' "$err" '^Stacks +[0-9.]+% complete'
read_stacks profctl.pprof

# assert_spin NAME CALLERS: the scene's spin has these callers.
scenes=()
assert_spin() {
	assert_stack "$1" "$2;spin$KERNEL_WORK" $SOME
	scenes+=("$2;spin")
}

assert_spin 'a callback of qsort' "$MAIN;in_qsort;qsort.*;compare"
assert_spin 'a signal handler' "$MAIN;in_signal;raise;.*;handle"
assert_spin 'one on its own stack' "$MAIN;in_signal_stack;raise;.*;handle"
# A kernel that unwinds by frame pointers passes over the caller of its frameless assembly.
reader='(read_zero|rep_stos_alternative|__arch_clear_user)'
assert_stack 'kernel frames continue user frames' \
	"$MAIN;in_syscall;read;$SYSTEM_CALL;.*vfs_read;$reader.*" $SOME
in_vdso=clock_gettime
[ "$HOSTTYPE" = x86_64 ] || in_vdso=__kernel_clock_gettime
assert_stack 'the vDSO' "$MAIN;in_vdso;clock_gettime;($in_vdso|fn@).*" 1
assert_spin 'frames of 100 KB' "$MAIN;in_large_frames(;large_frame){3}"
assert_spin 'a realigned frame' "$MAIN;in_realigned;realign;clobber"
assert_spin 'JIT frames between native ones' "$MAIN;in_jit(;\[anon:frames\]){2};clobber"
if [ "$HOSTTYPE" != x86_64 ]; then
	assert_spin 'broken at their caller if that has no frame pointer' \
		'\[stack broken\];pass_without_fp(;\[anon:frames\]){2};clobber'
	assert_spin 'or only seems to have one' \
		'\[stack broken\];pass_without_record(;\[anon:frames\]){2};clobber'
fi
assert_spin 'a thread' "[^[;]+;[^;]+;run_thread"
assert_spin 'recursion 50 deep' "$MAIN(;recurse){50}"
assert_spin '300 deep' "$MAIN(;recurse){300}"
assert_spin '2,000 deep is cut to 512 frames' '\[stack cut\](;recurse){511}'
assert_no_stack 'no tick in spin has any other stack' '.*;spin' "$(IFS='|' && echo "${scenes[*]}")"
finish
