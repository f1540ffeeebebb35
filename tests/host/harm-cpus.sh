#!/bin/bash
# SPDX-License-Identifier: MIT
# On eight CPUs, a session has room for the ticks of all, and leaves alone those it has no work on.
# The perf engine finds room there for a user without privilege.
# needs: build/guest/6.12/release
# suite: long
# timeout: 900
. tests/vm/enter.sh
enter_guest --cpus 8 --memory 2G --append 'isolcpus=7 norandmaps'
. tests/lib/recording.sh

TOGGLES=200

# Calls, reschedules and interrupt work that other CPUs have sent to the isolated one.
interruptions() {
	awk '$1 ~ /^(CAL|RES|IWI):$/ { sum += $9 } END { print sum }' /proc/interrupts
}

toggle() {
	taskset -c 0 "$WORKLOADS/toggle" "$1"
}

taskset -c 7 "$LIFETIME" create=busy spin=1000000 &
eventually test -e busy
# To create and free a session patches the kernel's code, which does interrupt every CPU.
check 'a process creates and frees a session' toggle 0
before=$(interruptions)
toggle 0
between=$(interruptions)
check 'and turns it on and off' toggle $TOGGLES
assert_between 'for which a CPU that runs no member is not interrupted' \
	$(($(interruptions) - between - (between - before))) -$((TOGGLES / 4)) $((TOGGLES / 4))
kill $!
wait

# unprivileged LIMIT ARGUMENT...: profctl record on the perf engine, under that option of prlimit.
unprivileged() {
	as_member prlimit "$1" profctl record --engine perf --rate 250 "${@:2}"
}

# records NAME LIMIT: and finds the program's function under main.
records() {
	rm -f user.pprof
	run unprivileged "$2" -o user.pprof -- lifetime spin=100
	assert_status "$1" 0
	view tree user.pprof
	assert_equal 'with stacks' "$(csv_column tree.csv function | grep -A1 -x main | xargs)" 'main spin_main'
}

admit_users "$LIFETIME" "$WORKLOADS/crowd"
echo 2 >/proc/sys/kernel/perf_event_paranoid
records 'a user who may lock 8 MiB records' --memlock=$((8 << 20))
assert_lacks 'as deep as ever' "$err" 'are cut after'

# The first takes nearly all that the kernel allows a user, so the second has little but its own.
unprivileged --memlock=$((64 << 10)) -o first.pprof -- lifetime create=first await=second 2>first.log &
eventually test -e first
records 'a second recording fits beside a first' --memlock=$((64 << 10)):$((512 << 10))
assert_contains 'and says at what price' "$err" 'Stacks are cut after 2 KiB'
run unprivileged --memlock=0 -- lifetime
assert_refused 'with no room at all, the remedy is named' 1 "raise 'ulimit -l'"
touch second
wait $!
assert_equal 'the first, with 64 KiB, has recorded too' $? 0

as_member crowd 20 0 dispersed >crowd.log &
eventually test -s crowd.log
crowd=$(pgrep --exact crowd)
run unprivileged --nofile=350 --pid "$crowd" --for 10ms -o user.pprof
assert_refused 'too few descriptors for the threads on all CPUs' 1 "'ulimit -Hn' to 400"
run unprivileged --nofile=100:400 --pid "$crowd" --for 10ms -o user.pprof
assert_status 'as many as that names will do' 0
touch dispersed
wait

# With no loader, all their ticks wait for the dump.
# Those 2,400 copies are more than there is room for on two CPUs, and half of that on eight.
for cpu in {0..7}; do
	taskset -c "$cpu" node -e 'require(process.argv[1]); console.log("busy")' \
		"$ROOT/tests/data/stacks/work.js" >>nodes.log 2>&1 &
done
until [ "$(wc -l <nodes.log)" -ge 8 ]; do sleep 1; done
assert_equal 'a node is busy on each CPU' "$(grep -cx busy nodes.log)" 8
# They run only between two signals, since a command takes seconds to start beside them.
mapfile -t nodes < <(jobs -p)
kill -STOP "${nodes[@]}"
profctl init --system --stacks --by cpu --rate 100
pkill --exact profctl-loader
mkfifo silence
profctl on
kill -CONT "${nodes[@]}"
read -rt 3 <>silence
kill -KILL "${nodes[@]}"
profctl off
wait 2>/dev/null
profctl dump -o nodes.pprof 2>dump.log
note "$(profctl status --format csv)"
profctl free
view cpus nodes.pprof
view ledger nodes.pprof
assert_equal 'each CPU has ticks' "$(csv_column cpus.csv cpu | sort | xargs)" '0 1 2 3 4 5 6 7'
assert_balanced 'the ledger balances'
assert_between 'so many ticks have waited' "$(ledger deferred)" 1600 "$(ledger taken)"
assert_between 'and at most 1% have lost their stacks' "$(ledger lost_stacks)" 0 $(($(ledger deferred) / 100))
finish
