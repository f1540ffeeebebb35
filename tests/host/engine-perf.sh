#!/bin/bash
# SPDX-License-Identifier: MIT
# Recording through perf events, which needs no module and so no guest.
. tests/lib/perf.sh

SOME=15

# record ARGUMENT...: leaves functions.csv and ledger.csv.
record() {
	rm -f profctl.pprof
	run profctl record "$@"
	views profctl.pprof
}

# Choosing

# A root without modules, so that none is found even where one is installed.
NO_MODULES="-d $PWD"
if [ -e /dev/profctl ]; then
	skip 'the fallback' 'this machine has the module'
else
	PROFCTL_ENGINE='' MODPROBE_OPTIONS=$NO_MODULES run profctl record -- true
	assert_status 'without the module, record works' 0
	assert_equal 'and says why in one line' \
		"$(grep -c '^profctl: using perf events: .*module' <<<"$err")" 1
	MODPROBE_OPTIONS=$NO_MODULES run profctl record --engine Module -- touch ran
	assert_refused '--engine module has no fallback, and overrides the environment' 1 'kernel module'
fi
run profctl record --engine ebpf -- touch ran
assert_refused 'an unknown engine' 2 'module, perf or auto'
for option in --paused --session=x --hooks; do
	run profctl record $option -- touch ran
	assert_refused "$option is refused, with the reason" 1 "${option%=*} needs the kernel module, since"
done
run profctl record --pid 2147483647
assert_refused 'a process that does not exist' 1 'no process'
check 'after a refusal the command has not run' test ! -e ran
run profctl record -e cycles -- true
if may_count cycles; then
	assert_status 'a hardware event' 0
else
	assert_refused 'a hardware event without a PMU' 1 PMU timer
fi

if may_count system; then
	record --cpus ALL --only KERNEL --no-stacks -- "$WORKLOADS/cpu-time" cpu.ms \
		dd if=/dev/urandom of=/dev/null bs=1M count=30
	profctl report modules --process dd -o modules.csv 2>>report.log
	assert_near 'words have no case' "$(csv_sum modules.csv self 'module=[kernel]')" "$(<cpu.ms)" 20 5
else
	skip 'words have no case' "$refusal"
fi

# Ending

profctl record --format pprof -- "$LIFETIME" spin=100 2>/dev/null >piped.pprof
views piped.pprof
assert_spun '--format alone writes to standard output' spin_main 100

{
	env --default-signal=PIPE profctl record -o deaf.csv --only libmissing -- \
		"$LIFETIME" await=deaf spin=20 exit=5 2>&1
	echo $? >deaf.status
} | { exec <&- && touch deaf; }
check 'a warning that nobody reads does not cost the profile' test -s deaf.csv
assert_equal 'nor the exit status' "$(<deaf.status)" 5

mkfifo unread.pprof
TMPDIR=$TMP profctl record -o unread.pprof -- touch began 2>unread.log &
eventually test -e began
# The first signal may only end the recording.
eventually sh -c "kill $! 2>/dev/null; grep -q 'the profile is in' unread.log"
check 'a signal ends the wait for a FIFO, and the profile is kept' test -s "$TMP"/profctl-*.pprof

# Totals

record --by thread,cpu,time -- "$LIFETIME" spin=100 threads=160 orphan=100 exit=3
assert_status "the exit status is the command's" 3
assert_lacks 'a chosen engine is not announced' "$err" 'using perf'
assert_contains 'the profile names it' "$(profctl report profctl.pprof --format json)" perf_event_open
assert_balanced 'the ledger balances'
assert_equal 'nothing is missed' "$(ledger miss)" 0
assert_spun 'the main thread' spin_main 100
assert_spun 'eight threads' spin_shared 160
assert_spun 'a child that outlives its parent' spin_orphan 100
view threads profctl.pprof
assert_between 'each thread has its label' "$(csv_column threads.csv tid | wc -l)" 10 10

record --no-stacks --rate 10 -- "$WORKLOADS/cpu-time" cpu.ms "$LIFETIME" brood=40
assert_equal 'processes shorter than a period get no tick' "$(ledger taken)" 0
assert_near 'but the ledger has their time' "$(ledger unsampled)" "$(calc "$(<cpu.ms) / 100")" 10 1

record --no-stacks -e page-faults -- "$LIFETIME" touch=1000
assert_between 'page faults are counted' "$(self_ticks touch_pages)" 1000 1002

record --only libc -- "$LIFETIME" spin=100
assert_ticks '--only makes misses of the rest' "$(ledger miss)" spin_main 100
assert_equal 'which get no name' "$(self_ticks spin_main)" 0

"$LIFETIME" await=go spin=100 threads=80 >/dev/null &
profctl record --pid $! -o pid.pprof -- sh -c "touch go; tail --pid $! -s 0.02 -f /dev/null" 2>pid.log
views pid.pprof
assert_spun '--pid names what was mapped before' spin_main 100
assert_spun 'and follows later threads' spin_shared 80

"$LIFETIME" await=attached orphan=100 &
profctl record --pid $! -o pid.pprof 2>pid.log &
eventually is_sampling $! && touch attached
wait $!
views pid.pprof
assert_spun '--pid ends with the last child' spin_orphan 100

# Losses: the command stops the recorder, as a machine under load might.

record --memory 256k -- sh -c "kill -STOP \$PPID; $LIFETIME spin=200; kill -CONT \$PPID"
assert_between 'lost samples are in the ledger' "$(ledger dropped)" 130 "$(ledger taken)"
assert_ticks 'and make up the time' $(($(ledger dropped) + $(self_ticks spin_main))) spin_main 200
assert_balanced 'which still balances'
assert_contains 'and the summary warns' "$err" 'ticks dropped'

# Each of them waits for its turn for far longer than a ring lasts, and so would the recorder.
# The rate is the default, at which a ring outlasts the pauses that a host makes a virtual CPU take.
if chrt --fifo 1 nice -n -1 true 2>/dev/null; then
	record -- "$WORKLOADS/crowd" 1000 2
	assert_equal 'a thousand busy threads lose no sample' "$(ledger dropped)" 0
	assert_between 'of their many' "$(csv_sum functions.csv total function=jostle)" 1000 "$(ledger taken)"

	"$WORKLOADS/crowd" 1000 2 jostling >crowd.log &
	eventually test -s crowd.log
	record --pid $! -- sh -c "touch jostling; tail --pid $! -s 0.1 -f /dev/null"
	assert_equal 'nor do they when attached to' "$(ledger dropped)" 0
	assert_between 'of as many' "$(csv_sum functions.csv total function=jostle)" 1000 "$(ledger taken)"

	# mprotect() would wait for any other thread that the crowd has preempted in a call like it.
	strace -f -Y -o calls -e trace='mprotect,/^epoll_p?wait' profctl record -- "$LIFETIME" spin=200 2>calls.log
	assert_lacks 'the thread that empties the rings does not grow its heap meanwhile' \
		"$(grep 'profctl-drainer>' calls | sed -n '/epoll_/,$p')" mprotect
else
	skip 'a thousand busy threads' 'this user may not raise priorities'
fi

# So many mappings overflow the tracking ring, so that the last plugin's is never told of.
cp "$WORKLOADS"/names-{first,second}.so .
flood=()
for _ in {1..8000}; do flood+=(./names-first.so 0); done
record --no-stacks -- sh -c "kill -STOP \$PPID; \"\$@\" >/dev/null; kill -CONT \$PPID" - \
	"$WORKLOADS/names-plugins" "${flood[@]}" ./names-second.so 200
assert_between 'ticks after a lost mapping are misses' "$(ledger miss)" 140 "$(ledger taken)"
assert_between "and do not get an earlier one's name" "$(self_ticks spin_first)" 0 10

record --memory 64k --no-stacks --bucket 1 --slice 1ms -- "$LIFETIME" spin=400
assert_between 'a full table costs labels' "$(ledger lost_labels)" 1 400
assert_spun 'but no counts' spin_main 400

# Names

cp "$WORKLOADS/names-spin" program
cp "$WORKLOADS/names-decoy" decoy
record -- ./program 200 "$(when_pinned program) mv decoy program"
assert_spun 'a program that is replaced keeps its names' spin_original 200

cp "$LIFETIME" idle
record --rate 100 -- sh -c "./idle await=renamed spin=400 &
	sh -c \"\$1\"; sleep 0.1; mv idle idle.old; touch renamed; wait" - "$(when_pinned idle) true"
assert_spun 'so does one that is renamed before its first tick' spin_main 400 100

cp "$WORKLOADS/names-spin" program
record -- sh -c "kill -STOP \$PPID; ./program 100; sleep 0.02; cp $WORKLOADS/names-decoy program
	kill -CONT \$PPID"
assert_equal 'one overwritten before it was seen gets no wrong name' "$(self_ticks spin_impostor)" 0
assert_contains 'and is marked' "$err" 'program is stale'

record -- "$WORKLOADS/names-plugins" ./names-first.so 100 ./names-second.so 200
assert_spun 'a plugin that is unloaded' spin_first 100
assert_spun 'and the next at its address' spin_second 200

record -- "$WORKLOADS/names-jit" compiled_loop
rm -f "$out"
assert_spun 'anonymous code with a perf map' compiled_loop 400
record -- "$WORKLOADS/names-jit" compiled_loop shared
rm -f "$out"
assert_spun 'also in shared memory' compiled_loop 400

# Stacks

record -- "$FRAMES" 0.05 qsort signal syscall vdso large realigned jit thread 300 2000
read_stacks profctl.pprof
assert_stack 'a callback of qsort' "$MAIN;in_qsort;qsort.*;compare;spin" $SOME
assert_stack 'a signal handler' "$MAIN;in_signal;raise;.*;handle;spin" $SOME
assert_stack 'the vDSO' "$MAIN;in_vdso;clock_gettime;.*" 1
assert_stack 'a realigned frame' "$MAIN;in_realigned;realign;clobber;spin" $SOME
assert_stack 'JIT frames' "$MAIN;in_jit(;\[anon:frames\]){2};clobber;spin" $SOME
assert_stack 'a thread' "[^[;]+;[^;]+;run_thread;spin" $SOME
assert_stack 'recursion 300 deep' "$MAIN(;recurse){300};spin" $SOME
assert_stack '2,000 deep is cut' "\[stack cut\](;recurse){511};spin" $SOME
assert_stack 'as is what the copy of the stack leaves out' '\[stack cut\];large_frame;spin' $SOME
assert_no_stack 'none in spin is broken' '\[stack (broken|lost)\].*;spin'
if may_count kernel && grep -qm1 '^f.* _stext' /proc/kallsyms; then
	assert_stack 'kernel frames continue user frames' "$MAIN;in_syscall;read;entry_SYSCALL_64.*" $SOME
else
	skip 'kernel frames' 'this user may not look into the kernel'
fi

run profctl compare --runs 2 --warmup 0 --save runs "$LIFETIME spin=20" "$WORKLOADS/names-spin 100"
assert_status 'compare records one run after another' 0
views runs/after-2.pprof
assert_spun 'each with its own ticks' spin_original 100
assert_equal 'and no others' "$(self_ticks spin_main)" 0
run profctl compare --no-tables --fail-over 5% "$LIFETIME spin=20" "$LIFETIME spin=100"
assert_refused 'without tables there is nothing to compare' 1 'without --no-tables'

printf '#include <time.h>\nint main(void) { while (clock() < 100000) for (volatile int i = 0; i < 99999; i++); } // a secret\n' >secret.c
gcc -g -o secret "$TMP/secret.c"
profctl record -o page.html -- ./secret 2>/dev/null
check 'the page of a recording has source' grep -q 'a secret' page.html
run profctl record --no-source --format html -- ./secret
assert_equal '... unless told not to' "$status $(grep -c 'a secret' <<<"$out")" '0 0'
finish
