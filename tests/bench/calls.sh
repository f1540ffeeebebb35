#!/bin/bash
# SPDX-License-Identifier: MIT
# What a traced call costs, and the memory and disk that tracing takes, beside uftrace.
. tests/lib/bench.sh

CALLS=$WORKLOADS/calls
FEW=1000
MANY=5000000
# fib(32) makes this many calls, on 32 distinct stacks.
FIB_CALLS=7049155

cd "$TMP" || exit
export PROFCTL_DEBUG_DIRS=$TMP/debug

# Each of these traces the command that follows.
light() { profctl record --no-ticks --calls -o calls.pprof -- "$@"; }
full() { profctl record --no-ticks --trace trace.json --max-events 20M -o calls.pprof -- "$@"; }
# Like profctl, it then traces nothing but the instrumented functions.
peer() { uftrace record --no-libcall --no-event --force "$@"; }

# cpu_seconds TRACER ARGUMENT...: the median of five, with the recorder and all that it writes.
cpu_seconds() {
	local TIMEFORMAT='%U + %S' times=() sum

	for _ in 1 2 3 4 5; do
		rm -rf uftrace.data
		sum=$({ time "$1" "$CALLS" "${@:2}" >/dev/null 2>&1; } 2>&1) || bench_abort "failed: $*"
		times+=("$(calc "$sum")")
	done
	median "${times[@]}"
}

# per_call TRACER WAY ARGUMENT CALLS: nanoseconds, less the fixed cost of a recording.
per_call() {
	calc "($(cpu_seconds "$1" "$2" "$3") - $(cpu_seconds "$1" "$2" 1)) * 1e9 / $4"
}

# assert_counted FUNCTION CALLS: a figure means nothing if calls were lost.
assert_counted() {
	[ "$(profctl report calls calls.pprof --format csv | csv_sum - calls "function=$1")" = "$2" ] ||
		bench_abort "profctl did not count $2 calls of $1"
	uftrace report | grep -qE " $2 +$1\$" || bench_abort "uftrace did not count $2 calls of $1"
}

# compare_cost LABEL TRACER WAY ARGUMENT FUNCTION CALLS
compare_cost() {
	compare "$1" ns "$(per_call "$2" "$3" "$4" "$6")" uftrace "$(per_call peer "$3" "$4" "$6")" 1
	{ "$2" "$CALLS" "$3" "$4" && peer "$CALLS" "$3" "$4"; } >/dev/null 2>&1
	assert_counted "$5" "$6"
}

# program_mib ARGUMENT...: the peak of the traced program, whose journal is mapped into it.
program_mib() {
	light /usr/bin/time -f %M -o peak "$CALLS" "$@" >/dev/null 2>&1 || bench_abort "failed: $*"
	calc "$(<peak) / 1024"
}

compare_cost 'CPU time a call, in a loop' light loop $MANY leaf $MANY
compare_cost 'CPU time a call, recursive' light fib 32 fib $FIB_CALLS
compare "disk for $FIB_CALLS calls" KiB "$(calc "$(stat -c %s calls.pprof) / 1024")" \
	uftrace "$(du -sk uftrace.data | cut -f1)"

# A timeline is JSON, which uftrace makes in a second step.
peer_timeline() { peer "$@" && uftrace dump --chrome >uftrace.json; }
compare 'CPU time a call, to a Chrome trace' ns "$(per_call full loop 500000 500000)" \
	uftrace "$(per_call peer_timeline loop 500000 500000)" 1

compare "memory for $MANY calls" MiB "$(program_mib loop $MANY)" "$FEW calls" \
	"$(program_mib loop $FEW)" 1.1
compare 'memory for 20000 threads, 4 at a time' MiB "$(program_mib threads 20000)" '40 threads' \
	"$(program_mib threads 40)"
