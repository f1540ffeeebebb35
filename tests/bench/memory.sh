#!/bin/bash
# SPDX-License-Identifier: MIT
# The kernel memory of default system-wide sessions, as their cgroup is charged, beside perf's file.
# guest: newest
. tests/lib/bench.sh

GROUP=/sys/fs/cgroup/bench

charged_mib() {
	calc "$(awk '$1 == "kernel" { print $2 }' $GROUP/memory.stat) / 2^20"
}

work_for() {
	timeout "$1" sh -c 'while :; do head -c 200k /usr/bin/bash | xz >/dev/null; done'
}

perf_mib() {
	perf record --quiet --no-bpf-event --no-buildid -e cpu-clock -F 999 -a -o "$TMP/perf.data" -- \
		sleep "$1" &
	work_for "$1"
	wait
	calc "$(stat -c %s "$TMP/perf.data") / 2^20"
}

# start_session OPTION...: in a new cgroup, which nothing else is charged to.
start_session() {
	[ ! -d $GROUP ] || rmdir $GROUP
	mkdir $GROUP
	(echo 0 >$GROUP/cgroup.procs && exec profctl init --system "$@") || bench_abort 'init failed'
	profctl on
}

measure_flat() {
	local short long

	start_session
	work_for 3
	short=$(charged_mib)
	work_for 27
	long=$(charged_mib)
	profctl free
	figure "session on $(nproc) CPUs, after 3 s" MiB "$short" 16
	compare 'the same after 30 s' MiB "$long" '3 s' "$short" 1.01
}

measure_perf() {
	compare 'file of perf record -a after 30 s' MiB "$(perf_mib 30)" '3 s' "$(perf_mib 3)"
}

measure_stacks() {
	start_session --stacks
	figure "session with stacks on $(nproc) CPUs, at its start" MiB "$(charged_mib)" 16
	work_for 3
	figure 'the same after 3 s' MiB "$(charged_mib)"
	profctl free
}

echo +memory >/sys/fs/cgroup/cgroup.subtree_control
profctl --version >/dev/null
run_parts flat perf stacks
