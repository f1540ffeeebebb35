# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2154 # "run" and waits.sh set them
# Wall time in harder cases, and in filters, pictures and diffs. Source it after waits.sh.

run profctl report scenes.pprof --label state=blocked --function take_a_nap --format folded
assert_lacks 'filters apply to waits' "$out" contend
assert_contains 'and keep what they match' "$out" take_a_nap
profctl report scenes.pprof -o scenes.svg
assert_contains 'the flame graph tells the states apart' "$(<scenes.svg)" '>[blocked]<'

profctl record --wall -o shared.pprof -- "$WAITER" 600 share >spinners 2>>report.log
view threads shared.pprof
for thread in one other; do
	runnable=$(csv_sum threads.csv runnable_ns thread=$thread)
	running=$(csv_sum threads.csv running_ns thread=$thread)
	# What else runs on that CPU adds to the wait, and the same to both.
	assert_between "of two spinners on a CPU, '$thread' waits for it half the time or more" \
		"$(calc "100 * $runnable / ($runnable + $running)")" 45 90
	assert_near 'which is all the time that it did not have the CPU' "$(calc "$runnable / 1e6")" \
		$((600 - $(sed -n "s/^$thread //p" spinners))) 20
done
assert_near 'and they run for as long as each other' "$(csv_sum threads.csv running_ns thread=one)" \
	"$running" 15
assert_adds_up 'runnable time adds up too' shared.pprof

profctl record --wall -o short.pprof -- "$WAITER" 500 flicker 2>>report.log
view waits short.pprof
assert_adds_up 'and so do waits shorter than a period' short.pprof
assert_near 'which have their function' "$(waited_ms state=blocked function=nap_briefly)" \
	"$(ledger blocked)" 15

start_scene deadlock
for option in --wall --off-cpu; do
	run_timed profctl record $option --pid "$scene" --for 300ms -o stuck.pprof
	read_stacks stuck.pprof
	assert_stack "$option shows where a deadlocked thread is stuck" \
		"$MAIN;take_forwards;take_both;.*futex.*" 280
	assert_stack 'and the other one' '.*;take_backwards;take_both;.*futex.*' 280
done
profctl record --wall --slice 100ms --pid "$scene" --for 600ms -o sliced.pprof 2>>report.log
profctl report waits sliced.pprof --from 200ms --to 400ms -o waits.csv
assert_near 'a long wait lies in all the slices that it lasted' "$(waited_ms state=blocked)" 400 5
assert_equal 'nothing has woken them' "$(ps -L -o state= -p "$scene" | xargs)" 'S S'
end_scene

start_scene crowd
run profctl record --wall --pid "$scene" --for 500ms -o crowd.pprof
end_scene
assert_lacks 'forty threads that idle do not head the first screen' \
	"$(grep -A 2 -m 1 ' State ' <<<"$err")" await_work
assert_matches 'the lock does' "$(grep -A 3 -m 1 ' State ' <<<"$err")" ' lock .* contend'
view waits crowd.pprof
assert_equal 'they are counted, and marked' "$(csv_cell waits.csv threads function=await_work idle=1)" 40

profctl record --wall -o longer.pprof -- "$WAITER" 400 nap 2>>report.log
profctl diff scenes.pprof longer.pprof --inclusive -o diff.csv
assert_equal 'a diff finds the wait that has grown' "$(csv_cell diff.csv verdict function=take_a_nap)" slower
