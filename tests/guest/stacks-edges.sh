#!/bin/bash
# SPDX-License-Identifier: MIT
# Prologues, epilogues and PLT stubs. Only a guest that counts instructions is interrupted at any
# one of them; plain emulation looks for interrupts at branches alone.
# guest: icount
. tests/lib/stacks.sh

CALLER='(call_(from|without|realigned)_[a-z0-9_]+|\[anon:[^;]*\](;\[anon:[^;]*\])?)'
STUB='pthread_getconcurrency@plt'
CALLEE="call_library(;$STUB|;pthread_getconcurrency)?"

other=frames-lld-ibt
[ "$HOSTTYPE" = x86_64 ] || other=frames-lld

for program in frames $other; do
	profctl record --rate 20k -- "$WORKLOADS/$program" 0.1 edges 2>record.log
	read_stacks profctl.pprof
	assert_stack "$program: ticks fall in them" "$MAIN;in_edges;$CALLER.*" 1000
	assert_stack "$program: and in the PLT" "$MAIN;in_edges;$CALLER;call_library;$STUB" 10
	assert_no_stack "$program: no frame is skipped or made up" \
		"(.*;)?($CALLER|call_library|$STUB|pthread_getconcurrency)" \
		"$MAIN;in_edges;$CALLER(;$CALLEE)?"
	assert_no_stack "$program: nor one of the JIT's two" \
		".*;in_edges;\[anon:[^;]*\];call_library.*"
done
finish
