#!/bin/bash
# SPDX-License-Identifier: MIT
# record --trace, as the importer of Chromium's Performance panel understands it.
. tests/lib/tracing.sh

CALLS=$WORKLOADS/calls
declare -A counted

# timeline NAME OPTION... -- COMMAND...: into NAME.json, and keeps the counts of its calls.
timeline() {
	trace --trace "$1.json" "${@:2}"
	counted[$1]=$stacks
}

# imported NAME [KEY=VALUE...]: the paths of the rows that match, counted as in folded stacks.
imported() {
	csv_column "$1.json.csv" path "${@:2}" | sort | uniq -c | sed -E 's/ *([0-9]+) (.*)/\2 \1/' |
		LC_ALL=C sort
}

timeline plain -- "$CALLS" plain 100
nap_ns=$(cell calls total_ns function=nap)
timeline threads -- "$CALLS" threads 8
timeline jumps -- "$CALLS" jumps 5
timeline forks -- "$CALLS" forks 0
timeline killed -- "$CALLS" dies 9
timeline signals -- "$CALLS" signals 50
timeline names -- "$CALLS" marks 0 $'<&";\\ =\n\e[1m\xff'

timeline capped --max-events 0.1K -- "$CALLS" loop 1000
assert_contains 'the cap is reported' "$err" 'lacks the last 1,904 events'
assert_equal 'it leaves the counts alone' "$(cell calls calls function=leaf)" 1000

timeline timers -- "$WORKLOADS/calls-timers"
assert_stacks 'timers are blocks in the tree, also if they do not nest with calls' <<END
main 1
main;begin 1
main;begin;phase 1
main;phase;step 2
main;phase;step;scope 2
main;phase;step;scope;work 2
main;phase;step;scope;stepped 2
main;phase;end 1
main;end;work 1
main;work 1
END
timeline light --calls=light -- "$WORKLOADS/calls-timers"

if has_jvm_agent; then
	timeline java --jvm=exec --jvm-classes Work -- "${WORK[@]}" calls
	timeline returns --jvm=exec:full --jvm-classes Work -- "${WORK[@]}" burn 1
	timeline gc --jvm=gc,exec:light --jvm-classes Work -- "${WORK[@]}" heap
	pauses_ns=$(cell jvm-gc pause_ns)
fi

timeline empty -- true
assert_contains 'an empty timeline is explained' "$err" 'timeline is empty'
assert_equal 'and is JSON all the same' "$(jq '.traceEvents | length' empty.json)" 0
rm empty.json

check 'Chromium imports the timelines' node "$ROOT/tests/lib/import_trace.js" browser ./*.json
for name in plain threads jumps killed; do
	assert_equal "$name: it finds the tree that was counted" "$(imported $name)" "${counted[$name]}"
done
assert_between 'a slice lasts as long as its call' \
	"$(csv_cell plain.json.csv duration_ns name=nap)" $((nap_ns - 1)) $((nap_ns + 1))
assert_equal 'threads have their names' \
	"$(csv_column threads.json.csv tid name=worker thread=worker process=calls | sort -u | wc -l)" 8
assert_equal 'a child is a process, under the calls that it inherits' \
	"$(csv_column forks.json.csv pid 'path=main;forks' | sort -u | wc -l)" 2
assert_equal 'and goes on after exec' "$(csv_sum forks.json.csv count 'path=main;loop;leaf')" 7
assert_equal 'every signal handler is there' "$(csv_sum signals.json.csv count name=in_handler)" \
	"$(awk '/in_handler / { sum += $NF } END { print sum }' <<<"${counted[signals]}")"
assert_equal 'names stay text' "$(csv_column names.json.csv name 'category=[mark]')" \
	$'<&";\\ =\n\e[1m\uFFFD'
assert_equal 'a capped timeline has its first events, and says where it stops' \
	"$(csv_sum capped.json.csv count name=leaf) $(csv_sum capped.json.csv count 'name=[--max-events reached]')" \
	'49 1'
assert_equal 'timers have a row of their own' "$(imported timers 'thread=calls-timers (timers)')" \
	$'phase 1\nphase;scope 2'
assert_equal 'which leaves the calls whole' "$(imported timers thread=calls-timers | xargs)" \
	'main 1 main;begin 1 main;end 1 main;end;work 1 main;step 2 main;step;stepped 2 main;step;work 2 main;work 1'
assert_equal 'the light level has only timers and marks' "$(imported light | xargs)" \
	'phase 1 phase;scope 2 stepped 2'

if has_jvm_agent; then
	assert_equal "Java's methods form the tree that was counted" "$(imported java)" "${counted[java]}"
	assert_equal 'they have their modifiers' \
		"$(csv_cell java.json.csv detail 'name=Work.guarded()')" synchronized
	assert_equal "a Java thread's name is whole" \
		"$(csv_cell java.json.csv thread "name=Work\$1.run()")" 'a worker with a long name'
	assert_equal 'the main thread keeps its name to the end' \
		"$(csv_cell returns.json.csv thread 'name=Work.spin(long)')" main
	assert_equal 'collections are there, and light methods are not' "$(imported gc)" 'GC 3'
	assert_between 'they last as long as the profile says' \
		"$(csv_sum gc.json.csv duration_ns 'thread=Garbage collection')" $((pauses_ns - 3)) \
		$((pauses_ns + 3))
else
	skip 'timelines of Java' 'the agent is built only where a JDK is found'
fi

trace --calls=FULL -- "$CALLS" loop 1
check 'the full level has a default file' test -s profctl.trace.json
assert_refuses 'add --trace' --calls --max-events 5
assert_refuses 'give 1 to 200M' --trace t.json --max-events 1G
assert_refuses '--max-events:' --trace t.json --max-events many
run profctl record --no-ticks --trace missing/t.json -- touch ran
assert_equal 'a file that cannot be written is found before the command runs' \
	"$status $(ls ran 2>/dev/null)" '1 '
finish
