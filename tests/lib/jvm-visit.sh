# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2154 # "run" and the caller set them
# --jvm with --pid, on the JVM in $java. Source it after tracing.sh.

"$javac" -d . "$ROOT/tests/data/jvm/Service.java"

# serve [OPTION...]: sets $service, once it runs. It is started through the words in $through.
serve() {
	rm -f service.out
	${through:-} "$java" -XX:+UseSerialGC -Xmx8m -Xbatch -XX:CompileCommand=quiet \
		'-XX:CompileCommand=dontinline,Service::*' "$@" -cp . Service >service.out 2>service.err &
	service=$!
	eventually test -s service.out
}

end_service() {
	kill -KILL "$service"
	wait 2>/dev/null
	service=
}

# shellcheck disable=SC2016 # expanded at the exit
at_exit '[ -z "${service:-}" ] || end_service'

# visit OPTION...: into traced.pprof.
visit() {
	rm -f traced.pprof
	run_timed profctl record --pid "$service" -o traced.pprof "$@"
}

# The recorder removes the names once the agent has started.
# shellcheck disable=SC2317 # called through eventually
has_journal() {
	grep -q ' /tmp/profctl-.*(deleted)' "/proc/$service/maps"
}

# shellcheck disable=SC2317
has_left() {
	! has_journal && ! find "/proc/$service/fd" -lname '/tmp/profctl-*' | grep -q .
}

# assert_named NAME: of the last visit.
assert_named() {
	local heavy light

	profctl report functions traced.pprof --value samples --format csv >ticks.csv 2>/dev/null
	heavy=$(csv_sum ticks.csv self 'function=Service.heavy(long)')
	light=$(csv_sum ticks.csv self 'function=Service.light(long)')
	assert_between "$1: compiled methods have their ticks" $((heavy + light)) \
		"$(calc "0.9 * $(csv_sum ticks.csv self 'module=[anon:java]') + 1")" 100000
	assert_between 'and two given 3 to 1 read so' "$(calc "$heavy / ($heavy + $light)")" 0.65 0.85
}

serve -XX:+UsePerfData
visit --jvm --no-scripts --rate 4k --for 1s
assert_status 'a running JVM is recorded' 0
assert_lacks 'with no word of a JVM that is missing' "$err" 'No JVM'
assert_named 'at the first visit'
assert_contains 'its stacks come with a warning' "$err" PreserveFramePointer
assert_equal 'its threads are listed' "$(text_cell jvm-threads group thread=Finalizer)" system
check 'the agent has left' has_left

visit --jvm=gc,fields --no-scripts --rate 4k --for 1s
assert_named 'at the second'
assert_between 'there are collections' "$(cell jvm-gc pause_ns)" 1 "$elapsed_ns"
assert_equal 'and what is live at the end' "$(cell jvm-fields references holder=Service.first)" 1

profctl record --jvm=gc --pid "$service" -o killed.pprof 2>killed.log &
check 'a third gets in' eventually has_journal
kill -KILL $!
wait $! 2>/dev/null
check 'and leaves when its recorder is killed' eventually has_left
assert_equal "the program's output is its own" "$(<service.out)" ready
check 'and it still runs' kill -0 "$service"
end_service
