#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# A recording has all of its target's time, however the target lives and ends.
. tests/lib/recording.sh

# record_steps STEP...: of the workload lifetime, into functions.csv.
record_steps() {
	rm -f functions.csv
	run profctl record --no-stacks -o functions.csv -- "$LIFETIME" "$@"
}

record_steps orphan=300
assert_spun 'a child is followed after its parent exits' spin_orphan 300

for ending in raise=15:143 raise=9:137 exit=3:3; do
	record_steps spin=200 "${ending%:*}"
	assert_status "${ending%:*}: the exit status is the command's" "${ending#*:}"
	assert_spun "${ending%:*}: the profile is whole" spin_main 200
done

# Ctrl-C is typed on a terminal, so it reaches record and the command alike.
rm functions.csv
run script -qec "exec profctl record --no-stacks -o functions.csv -- \
	'$LIFETIME' spin=200 create=spun await=never" /dev/null < <(eventually test -e spun && printf '\3')
assert_status 'Ctrl-C: the exit status is that of SIGINT' 130
assert_spun 'Ctrl-C: the profile is whole' spin_main 200

run profctl record --no-stacks --by thread -o threads.pprof -- "$LIFETIME" threads=1600
view functions threads.pprof
assert_spun 'eight threads' spin_shared 1600
# Whole threads, since getrusage() counts their time in the kernel too.
view threads threads.pprof
first=$(csv_sum threads.csv self "tid=$(csv_column threads.csv tid | grep . | sort -n | grep -vxm 1 0)")
assert_between 'eight threads weigh against one as getrusage says' \
	"$(calc "($(csv_sum threads.csv self) - $first) / $first / $out")" 0.75 1.25

run profctl record -o brood.pprof -- "$LIFETIME" brood=500
view functions brood.pprof
view ledger brood.pprof
assert_balanced '500 brief processes: the ledger balances'
assert_spun 'all of their time is named' spin_brief 5000
assert_between 'and next to none is missed' "$(ledger miss)" 0 50

# grow MILLISECONDS: prints the size of the profile and the session's memory after that much more.
grow() {
	"$LIFETIME" "spin=$1"
	profctl dump -s growing -o grown.pprof
	echo "$(stat -c %s grown.pprof) $(status_of growing memory_used)"
}

profctl init -s growing --pid $$ --only lifetime
profctl on -s growing
read -r size memory < <(grow 200)
read -r later_size later_memory < <(grow 1800)
profctl free -s growing
assert_between 'ten times as long, the file is about the same size' "$later_size" 1 $((size * 3 / 2))
assert_between 'and so is the memory' "$later_memory" 1 $((memory * 101 / 100))

modprobe spin_first
at_exit 'rmmod spin_first'
profctl record -o functions.csv -- "$WORKLOADS/cpu-time" cpu.ms \
	sh -c 'echo 300 >/sys/module/spin_first/parameters/spin_masked' 2>/dev/null
assert_between 'time with interrupts off lands where they are turned on' \
	"$(self_ticks "$UNMASKING")" 240 "$(<cpu.ms)"
assert_between 'under the code that spun' \
	"$(csv_sum functions.csv total function=set_spin_masked)" 240 "$(<cpu.ms)"
finish
