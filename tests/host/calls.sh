#!/bin/bash
# SPDX-License-Identifier: MIT
# record --calls: exact counts under the right callers, whatever way the program takes.
. tests/lib/tracing.sh

CALLS=$WORKLOADS/calls

for build in calls calls-O0 calls-clang; do
	trace --calls -- "$WORKLOADS/$build" plain 1000
	assert_stacks "$build: inlined calls, callbacks and marks are in place" <<-END
		main 1
		main;plain 1
		main;plain;branch 1000
		main;plain;branch;leaf 1000
		main;plain;branch;inlined 1000
		main;plain;branch;inlined;leaf 1000
		main;plain;compare 1
		main;plain;sorted 1
		main;plain;nap 1
	END

	trace --calls -- "$WORKLOADS/$build" jumps 50
	assert_stacks "$build: longjmp ends the calls that it leaves" <<-END
		main 1
		main;jumps 1
		main;jumps;fall 100
		main;jumps;fall;fall 100
		main;jumps;fall;fall;fall 100
		main;jumps;fall;fall;fall;fall 100
		main;jumps;roomy 50
	END

	trace --calls -- "$WORKLOADS/$build" signal-stack 0
	assert_stacks "$build: handlers on another stack, that return or jump" <<-END
		main 1
		main;signal_stack 1
		on_other_stack 1
		on_other_stack;provoke 2
		on_other_stack;provoke;handler 2
		on_other_stack;provoke;handler;in_handler 2
		on_other_stack;provoke;leaf 1
		on_other_stack;roomy 1
	END

	trace --calls -- "$WORKLOADS/$build" fib 4
	assert_stacks "$build: recursion" <<-END
		main 1
		main;fibonacci 1
		main;fibonacci;fib 1
		main;fibonacci;fib;fib 2
		main;fibonacci;fib;fib;fib 4
		main;fibonacci;fib;fib;fib;fib 2
	END
done

for build in calls-throw calls-throw-clang; do
	trace --calls -- "$WORKLOADS/$build"
	assert_stacks "$build: an exception ends the calls that it leaves" <<-END
		main 1
		main;shop::fail(int) 10
		main;shop::fail(int);shop::fail(int) 10
		main;shop::fail(int);shop::fail(int);shop::fail(int) 10
		main;shop::recover() 10
	END
done

trace --calls -- "$CALLS" plain 10
assert_equal 'output and errno are as without tracing' "$out" "$("$CALLS" plain 10)"
assert_matches 'record ends with the calls' "$err" '^ +20 .* leaf$'
assert_between 'a sleep is the time of its function' "$(cell calls self_ns function=nap)" 50e6 \
	"$elapsed_ns"
assert_equal "main's total is the sum of all self times" "$(cell calls total_ns function=main)" \
	"$(cell calls self_ns)"
assert_equal 'a mark has a module of its own' "$(text_cell calls module function=sorted)" '[mark]'
check 'the light level writes no timeline' test ! -e profctl.trace.json

trace --calls -- "$CALLS" signals 2000
read -r branches handled <<<"$out"
assert_equal 'no call is lost to a signal, or in its handler' \
	"$(for name in branch leaf handler in_handler; do cell calls calls function=$name; done | xargs)" \
	"$branches $((2 * branches)) $handled $handled"
assert_equal 'signals leave the tree as it was' "$(grep -v handler <<<"$stacks")" \
	"$(printf '%s\n' 'main 1' 'main;signals 1' "main;signals;branch"{,';inlined',';inlined;leaf',';leaf'}" $branches")"

trace --calls -- "$CALLS" threads 200
assert_stacks 'threads start from their own entry, also after pthread_exit' <<END
main 1
main;threads 1
worker 200
worker;branch 20000
worker;branch;leaf 20000
worker;branch;inlined 20000
worker;branch;inlined;leaf 20000
END
trace --calls --by thread -- "$CALLS" threads 8
assert_equal '--by thread tells threads apart' \
	"$(profctl report threads traced.pprof --value calls --format csv | csv_column - self thread=worker | xargs)" \
	'401 401 401 401 401 401 401 401'

trace --calls -- "$CALLS" forks 0
assert_equal 'the child of a fork runs as alone' "$out" 'child 0'
assert_stacks 'it keeps its callers, counts nothing twice, and is followed through exec' <<END
main 2
main;forks 1
main;forks;branch 2
main;forks;branch;leaf 2
main;forks;branch;inlined 2
main;forks;branch;inlined;leaf 2
main;forks;in_child 1
main;forks;in_child;branch 1
main;forks;in_child;branch;leaf 1
main;forks;in_child;branch;inlined 1
main;forks;in_child;branch;inlined;leaf 1
main;loop 1
main;loop;leaf 7
END

trace --calls -- "$CALLS" plugins 5 "$WORKLOADS"/calls-{first,other}.so
assert_stacks "a plugin that takes another's address has its own name" <<END
main 1
main;plugins 1
main;plugins;plugin_first 5
main;plugins;plugin_other 10
END

trace --calls -- "$CALLS" coroutines 100
assert_equal 'coroutines have the right counts' \
	"$status $(for name in switch_to leaf roomy; do cell calls calls function=$name; done | xargs)" \
	'0 200 200 1'

trace --trace own.json -- "$WORKLOADS/calls-own-libc"
assert_equal 'a program may define, and instrument, functions of libc' "$status $out" '0 6'
assert_matches 'its own calls of them are counted' "$stacks" '^main;strlen 1$'

for depth in 2000 70000; do
	trace --calls -- "$CALLS" deep $depth
	assert_equal "recursion $depth deep is counted in full" "$(cell calls calls function=descend)" $depth
	assert_equal 'what is too deep for the tree is marked' \
		"$(grep -o '\[deeper calls\].*' <<<"$stacks")" "[deeper calls];descend $((depth - 510))"
	assert_matches 'the tree is right afterwards' "$stacks" '^main;deep;leaf 1$'
done

trace --calls -- "$CALLS" exits 3
assert_status 'the exit status is passed on' 3
assert_between 'calls that exit() ends keep their time' "$(cell calls self_ns function=exits)" 50e6 \
	"$elapsed_ns"
assert_lacks 'that profile is whole' "$err" incomplete

ulimit -c 0
for signal in 9 11; do
	trace --calls -- "$CALLS" dies $signal
	assert_status "signal $signal ends the program" $((128 + signal))
	assert_matches 'its calls are kept' "$stacks" '^main;dies;branch;inlined;leaf 1$'
	assert_contains 'the profile is marked' "$(profctl report calls traced.pprof)" incomplete
done

trace --calls -- true
assert_contains 'a program without hooks gets the remedy' "$err" -finstrument-functions

assert_equal "release one's file still has its functions, blocks and marks" \
	"$(profctl report calls "$ROOT/tests/data/calls-1.pprof" --format csv | grep -E 'work|phase|stepped')" \
	$'1,85771,22553,85771,,,[timer],phase\n4,19776,19776,4944,,,app,work\n2,0,0,0,,,[mark],stepped'
assert_contains 'a profile without calls says how to get them' \
	"$(profctl report calls "$ROOT/tests/data/release-1.pprof")" 'record it with --calls'

assert_refuses 'neither light nor full' --calls=heavy
finish
