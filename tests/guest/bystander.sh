#!/bin/bash
# SPDX-License-Identifier: MIT
# Real work has the same results beside a system-wide session with stacks as it has alone.
# timeout: 300
# shellcheck disable=SC2317 # do_work calls the jobs by name
# suite: long
. tests/lib/stacks.sh

JOBS=(build stress use_mount)
STRESSORS=(fork:20 vfork:20 pthread:20 zombie:10 mmap:2 mremap:2 fault:20 brk:500 vm:2000)

build() {
	local round

	for round in 1 2; do
		make -s -j -f "$ROOT/tests/data/bystander/Makefile" "OBJECT=$WORKLOADS/digest.o" \
			"ROUND=$round" || return
	done
	cat ./*.results && cksum alpha beta
}

# Prints how many operations each stressor did and verified.
stress() {
	local stressor options=(--mmap-bytes 256k --mremap-bytes 256k --vm-bytes 1M --vm-method flip)

	for stressor in "${STRESSORS[@]}"; do
		options+=("--${stressor%:*}" 1 "--${stressor%:*}-ops" "${stressor#*:}")
	done
	stress-ng "${options[@]}" --pthread-max 4 --verify --metrics-brief --yaml metrics.yaml \
		>stress.log 2>&1 || { cat stress.log && return 1; }
	grep -E ' (stressor|bogo-ops):' metrics.yaml
}

use_mount() {
	mkdir disk && mount -t tmpfs tmpfs disk && cp "$WORKLOADS/names-spin" disk/visitor &&
		disk/visitor 100 && umount disk
}

# do_work FOLDER: leaves there the output and status of each job.
do_work() {
	local job

	mkdir "$1"
	for job in "${JOBS[@]}"; do
		(cd "$1" && "$job"; echo "status $?") >"$1/$job.out" 2>&1
	done
}

at_exit 'umount --quiet --lazy watched/disk'
do_work alone
check 'a session starts' profctl init --system --stacks
check 'and is turned on' profctl on
do_work watched
for job in "${JOBS[@]}"; do
	assert_matches "$job succeeds alone" "$(<"alone/$job.out")" '^status 0$'
	assert_equal "$job has the same results in the session" "$(<"watched/$job.out")" \
		"$(<"alone/$job.out")"
done

check 'the session is dumped' profctl dump -o work.pprof
profctl free
view ledger work.pprof
view functions work.pprof
assert_balanced 'the ledger balances'
for program in alpha beta; do
	assert_between "the build's $program has ticks" \
		"$(csv_sum functions.csv self module=$program)" 1 "$(ledger user)"
done
assert_between 'so has the linker' "$(grep -c ',libbfd' functions.csv)" 1 "$(ledger user)"
assert_between 'a program keeps its names after its file system is gone' \
	"$(csv_sum functions.csv total module=visitor function=spin_original)" 50 "$(ledger taken)"
finish
