#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# BPF programs and trampolines have their own names, even once they are gone and their address is
# another's.
# shellcheck disable=SC2317 # it takes the skip in perf.sh for the end
. tests/lib/perf.sh

BPF=$WORKLOADS/names-bpf
PROGRAM='bpf_prog_[0-9a-f]{16}'

tracing=(fentry=probe run)
[[ -e /sys/kernel/btf/vmlinux ]] || tracing=()

# The first is there before the recordings. Both engines watch one run, as the kernel's BTF is slow.
"$BPF" filter=first stop run unload filter=second run unload run "${tracing[@]}" &
workload=$!
eventually is_stopped "$workload"
profctl init --pid "$workload" --session totals
profctl on --session totals
profctl record --engine perf --pid "$workload" -o perf.pprof 2>perf.log &
eventually is_sampling $!
profctl record --engine module --pid "$workload" --session stacks -o module.pprof 2>module.log &
eventually is_on stacks
kill -CONT "$workload"
check 'programs take turns at one address' wait "$workload"
wait

for engine in module perf; do
	read_stacks "$engine.pprof"
	for name in first second; do
		assert_stack "$engine: $name has its ticks" \
			"$MAIN;run_program;.*;${PROGRAM}_$name(;.*)?" 10
		assert_stack 'and is the caller of its helper' \
			"$MAIN;run_program;.*;${PROGRAM}_$name;bpf_user_rnd_u32(;.*)?" 3
	done
	assert_stack 'a classic filter has no name' '.*;\[kernel-jit\](;.*)?' 3
	if ((${#tracing[@]})); then
		assert_stack 'a trampoline calls a program' \
			".*;bpf_trampoline_[0-9_]+;${PROGRAM}_probe(;.*)?" 10
	else
		skip 'a trampoline calls a program' 'this kernel has no BTF'
	fi
done

profctl dump --session totals -o totals.pprof
view modules totals.pprof
assert_between 'without --kernel-verbose a program has its total' \
	"$(csv_sum modules.csv self 'module=[bpf:first]')" 3 2000
finish
