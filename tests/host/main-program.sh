#!/bin/bash
# SPDX-License-Identifier: MIT
# go tool pprof heads each profile with its main program.
. tests/lib/perf.sh

command -v go >/dev/null || skip_all 'Go is not installed'

# assert_head NAME PROGRAM [FILE]
assert_head() {
	assert_equal "$1" \
		"$(HOME=$TMP go tool pprof -top "${3:-profctl.pprof}" 2>&1 | sed -n 's/^File: //p')" "$2"
}

record() {
	rm -f profctl.pprof
	profctl record "$@" 2>>record.log
}

"$WORKLOADS/sketch" >system.pprof <<END
[kernel]! 900 pid=2 process=kworker/0:1
/lib/libc.so.6!read 300 pid=7 process=server
/opt/addon.node!work 200 pid=7 process=server
/bin/server!main 1 pid=7 process=server
/bin/python3.11!eval 100 pid=8 process=job.py
/lib/libc.so.6!write 50 pid=9 process=dd
END
echo '/bin/batch!main 5000 pid=10 process=batch' | "$WORKLOADS/sketch" >batch.pprof
assert_head 'the system: the busiest process that has a program' server system.pprof
profctl report system.pprof batch.pprof -o profctl.pprof
assert_head 'merged' batch
profctl report system.pprof --process job.py -o profctl.pprof
assert_head 'filtered: the interpreter of a script' python3.11
profctl report system.pprof --process dd -o profctl.pprof
assert_head 'filtered: a program without ticks of its own' dd
assert_equal 'which is no module of reports' \
	"$(profctl report modules --format csv | csv_column /dev/stdin module)" libc.so.6

record -- sleep 0
assert_head 'a command without ticks' sleep
record --no-stacks -- env "$WORKLOADS/names-spin" 50 >/dev/null
assert_head 'the program that a wrapper became' names-spin
record -- timeout 60 "$WORKLOADS/names-spin" 50 >/dev/null
assert_head 'a command whose child does the work' timeout
profctl report profctl.pprof profctl.pprof --module names-spin -o twice.pprof
assert_head 'it stays through a merge and a filter' timeout twice.pprof
profctl report --process names-spin -o child.pprof
assert_head 'unless that chooses the child' names-spin child.pprof
record --no-ticks --heap -- env "$WORKLOADS/events-heap" leak >/dev/null
assert_head 'events alone' events-heap

sleep 60 &
sleeper=$!
until [ "$(<"/proc/$sleeper/comm")" = sleep ]; do :; done
record --pid $sleeper --for 10ms
kill $sleeper
assert_head 'a process that does not run' sleep

finish
