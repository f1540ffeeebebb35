#!/bin/bash
# SPDX-License-Identifier: MIT
# A session takes only the memory that it needs, and that its cgroup and the machine can spare.
# guest: newest
. tests/lib/stacks.sh

GROUP=/sys/fs/cgroup/harm
MIB=$((1 << 20))

in_group() {
	(echo 0 >$GROUP/cgroup.procs && exec "$@")
}

oom_kills() {
	awk '$1 == "oom_kill" { print $2 }' /proc/vmstat
}

# start_service MIB [PREFIX...]: sets service, a process that holds so much memory.
start_service() {
	rm -f ready stop
	kills=$(oom_kills)
	"${@:2}" "$LIFETIME" touch=$(($1 * 256)) create=ready await=stop &
	service=$!
	until [ -e ready ] || [ ! -d /proc/$service ]; do sleep 0.2; done
}

# assert_spared NAME: ends the service. The last run asked for more than was free beside it.
assert_spared() {
	touch stop
	wait $service
	assert_equal "$1: the service lives on" $? 0
	assert_equal "$1: nothing is killed for memory" "$(oom_kills)" "$kills"
	assert_between "$1: profctl succeeds or refuses" "$status" 0 1
	assert_contains "$1: and says that memory is short" "$err" --memory
}

# What the tree of stacks and its like take.
counting_memory() {
	profctl status --format csv >status.csv
	echo $(($(csv_cell status.csv memory_used) - $(csv_cell status.csv unwind_memory)))
}

# unwind_memory_after COUNT: of so many new copies of one program.
unwind_memory_after() {
	mkdir "$1"
	"$WORKLOADS/copies" keep "$1" "$1" "$WORKLOADS/names-static" 30
	# A dump loads the tables that the loader has not come to.
	profctl dump -o copies.pprof 2>dump.log
	status_of default unwind_memory
}

echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir $GROUP
at_exit "eventually rmdir $GROUP"

in_group profctl init --system --stacks --rate 2k
assert_between "a default session with stacks starts small on $(nproc) CPUs" \
	"$(awk '$1 == "kernel" { print $2 }' $GROUP/memory.stat)" 1 $((16 * MIB))
at_start=$(counting_memory)
profctl on
# Each tick there adds some 35 frames to the tree, and a slow kernel takes fewer ticks.
for _ in {1..10}; do
	"$FRAMES" 0.7 maze
	[ "$(counting_memory)" -lt $((at_start + MIB)) ] || break
done
"$FRAMES" 0.5 maze
profctl off
assert_between 'it grows with its stacks' "$(counting_memory)" $((at_start + MIB)) $((128 * MIB))
profctl dump -o maze.pprof 2>dump.log
profctl free
view ledger maze.pprof
assert_between 'in time to keep them' "$(ledger lost_stacks)" 0 $(($(ledger taken) / 100))

# The program is static, so no other file's table is asked for.
profctl init --pid $$ --stacks --only copy
profctl on
before=$(status_of default unwind_memory)
after_one=$(unwind_memory_after 1)
assert_between "a program's unwind table takes memory" "$after_one" $((before + 1)) $((128 * MIB))
assert_equal 'its copies take no more' "$(unwind_memory_after 8)" "$after_one"
profctl free

echo 128M >$GROUP/memory.max
start_service 88 in_group
run in_group profctl record --pid "$(<$GROUP/cgroup.procs)" --for 500ms -o service.pprof
assert_spared "record in a service's cgroup"

start_service "$(awk '$1 == "MemAvailable:" { print int($2 / 1024 * 0.6) }' /proc/meminfo)"
run profctl init --system --stacks --memory 4G
[ "$status" != 0 ] || { profctl on && "$FRAMES" 0.3 maze && profctl free; }
assert_spared 'a budget larger than the machine'
finish
