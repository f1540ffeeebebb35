#!/bin/bash
# SPDX-License-Identifier: MIT
# Both engines count as many ticks as the work was long. Perf events pass over the ticks of an
# interrupt that comes late, which none does on a CPU that counts instructions.
# guest: icount
# shellcheck disable=SC2317 # it takes the skip in perf.sh for the end
. tests/lib/perf.sh

# assert_took NAME TICKS MILLISECONDS: at 4,000 a second, to within a fiftieth and three ticks.
assert_took() {
	assert_between "$1" "$2" $(($3 * 4 * 49 / 50 - 3)) $(($3 * 4 * 51 / 50 + 3))
}

record() {
	rm -f functions.csv
	profctl record --rate 4k --no-stacks -o functions.csv "$@" >/dev/null 2>record.log
}

for engine in module perf; do
	record --engine "$engine" -- "$LIFETIME" spin=50 threads=80
	assert_took "$engine: the main thread" "$(self_ticks spin_main)" 50
	assert_took "$engine: eight threads" "$(self_ticks spin_shared)" 80
done

echo 2 >/proc/sys/kernel/perf_event_paranoid
admit_users "$LIFETIME"
as_member profctl record --rate 4k -o member.csv -- lifetime spin=50 2>record.log
assert_took 'a user who may not sample the kernel' "$(csv_sum member.csv self function=spin_main)" 50

# Cgroups get their perf_event controller only once any is enabled, as systemd does.
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/engines
at_exit 'rmdir /sys/fs/cgroup/engines; echo -pids >/sys/fs/cgroup/cgroup.subtree_control'
record --cgroup engines -- sh -c "$LIFETIME spin=20
	echo \$\$ >/sys/fs/cgroup/engines/cgroup.procs; exec $LIFETIME threads=40"
assert_took 'a cgroup' "$(self_ticks spin_alone)" 40
assert_equal 'and nothing outside it' "$(self_ticks spin_main)" 0

# The first ticks in a module make the recorder read its symbols, and the module must outlast that.
# Its worker has caught up when it waits for more, in futex().
cat >modules.sh <<'END'
worker=$(dirname "$(grep -l profctl-worker /proc/$PPID/task/*/comm)")
spin() {
	echo "$2" >/sys/module/$1/parameters/spin
	while sleep 0.3 && ! grep -q futex "$worker/wchan"; do :; done
}
for module in spin_first spin_second; do
	modprobe $module
	spin $module 8
	spin $module 100
	rmmod $module
done
END
profctl record --system --no-stacks -- sh modules.sh 2>record.log
views profctl.pprof
assert_balanced 'the system'
assert_between 'has idle ticks' "$(ledger idle)" 1 "$(ledger taken)"
# Each spin ends with a tick of the scheduler, so it may be 4 ms short.
for module in first second; do
	assert_between "module spin_$module is named though it is gone, and has only its own ticks" \
		"$(csv_sum functions.csv self "module=[spin_$module]" "function=${module}_loop")" 94 110
done

modprobe spin_first
at_exit 'rmmod spin_first'
record --engine module -- sh -c 'echo 50 >/sys/module/spin_first/parameters/spin_masked'
assert_took 'the module weighs a late interrupt' "$(self_ticks "$UNMASKING")" 50
finish
