#!/bin/bash
# SPDX-License-Identifier: MIT
# The two engines agree, and the perf engine does what needs root or a kernel with modules.
# guest: newest
# shellcheck disable=SC2317 # it takes the skip in perf.sh for the end
. tests/lib/perf.sh

share() {
	calc "100 * $(self_ticks "$1") / $(ledger user)"
}

# An emulated CPU takes interrupts late, and perf events then pass over ticks.
declare -A shares
for engine in module perf; do
	run profctl record --engine "$engine" --rate 499 -- "$LIFETIME" spin=600 threads=400
	assert_status "$engine records" 0
	views profctl.pprof
	for function in spin_main spin_alone spin_shared; do
		shares[$engine $function]=$(share "$function")
	done
	assert_between "$engine: stacks are complete" \
		"$(calc "100 * $(ledger complete_stacks) / $(ledger taken)")" 95 100
done
for function in spin_main spin_alone spin_shared; do
	assert_between "the share of $function differs by few points" \
		"$(calc "${shares[perf $function]} - ${shares[module $function]}")" -10 10
done

PROFCTL_ENGINE='' run profctl record --no-stacks --format json -- true
assert_contains 'the module is preferred' "$out" '"profctl.ko '

echo 2 >/proc/sys/kernel/perf_event_paranoid
admit_users "$LIFETIME"
chmod 600 /dev/profctl
PROFCTL_ENGINE='' run as_member profctl record -o member.pprof -- lifetime spin=200
assert_refused 'a user who may not use it gets perf events' 0 'using perf events: no permission' \
	'kernel was not sampled'
view functions member.pprof
assert_between 'and names' "$(self_ticks spin_main)" 5 260
run as_member profctl record -o member.pprof --system --for 1s
assert_refused 'but not the system' 1 'perf_event_paranoid=0'
echo 3 >/proc/sys/kernel/perf_event_paranoid
PROFCTL_ENGINE='' run as_member profctl record -o member.pprof -- true
assert_refused 'with neither engine, both remedies are given' 1 'group profctl' 'perf_event_paranoid=2'

# Cgroups get their perf_event controller only once any is enabled, as systemd does.
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/engines
at_exit 'rmdir /sys/fs/cgroup/engines; echo -pids >/sys/fs/cgroup/cgroup.subtree_control'
run profctl record --cgroup engines --no-stacks -- sh -c "$LIFETIME spin=100
	echo \$\$ >/sys/fs/cgroup/engines/cgroup.procs; exec $LIFETIME threads=100"
assert_status "a cgroup is recorded" 0
view functions profctl.pprof
assert_between 'a cgroup' "$(self_ticks spin_alone)" 3 130
assert_equal 'and nothing outside it' "$(self_ticks spin_main)" 0

# The first ticks in a module make the recorder read its symbols, which takes long in an emulator.
# Its worker has caught up when it waits for more, in futex().
cat >modules.sh <<'END'
worker=$(dirname "$(grep -l profctl-worker /proc/$PPID/task/*/comm)")
spin() {
	echo "$2" >/sys/module/$1/parameters/spin
	while sleep 0.3 && ! grep -q '^202 ' "$worker/syscall"; do :; done
}
for module in spin_first spin_second; do
	modprobe $module
	spin $module 200
	spin $module 400
	rmmod $module
done
END
profctl record --system --no-stacks --rate 499 -- sh modules.sh 2>record.log
views profctl.pprof
assert_balanced 'the system'
assert_between 'has idle ticks' "$(ledger idle)" 1 "$(ledger taken)"
for module in first second; do
	assert_between "module spin_$module is named though it is gone, and has only its own ticks" \
		"$(csv_sum functions.csv self "module=[spin_$module]" "function=${module}_loop")" 20 320
done
finish
