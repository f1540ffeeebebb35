#!/bin/bash
# SPDX-License-Identifier: MIT
# A profile keeps the timeline of record --trace, and report writes it again, whole or in part.
. tests/lib/tracing.sh

CALLS=$WORKLOADS/calls

# events FILTER REPORT_ARGUMENT...: applies jq's FILTER to the array of slices and instants.
events() {
	profctl report --format trace "${@:2}" | jq -cr "[.traceEvents[] | select(.ph != \"M\")] | $1"
}

# names REPORT_ARGUMENT...: each name with its count.
names() {
	events 'group_by(.name) | map("\(.[0].name) \(length)") | join(", ")' "$@"
}

trace --trace timers.json -- "$WORKLOADS/calls-timers"
profctl report traced.pprof -o again.trace.json
check 'report writes what record wrote' cmp timers.json again.trace.json
profctl symbolize traced.pprof 2>/dev/null
check 'also after symbolize' cmp timers.json <(profctl report traced.pprof --format trace)

saved=$ROOT/tests/data/timeline-1.pprof
ALL='begin 1, end 1, main 1, phase 1, scope 2, step 2, stepped 2, work 4'
assert_equal 'a saved file has its events' "$(names "$saved")" "$ALL"
assert_equal 'and their times' \
	"$(events 'map(select(.name == "main"))[0] | [.ts, .dur]' "$saved")" '[125.555,447.528]'
assert_equal '--function keeps what is in or under it' "$(names "$saved" --function step)" \
	'step 2, stepped 2, work 2'
assert_equal 'so does --module' "$(names "$saved" --module '[timer]')" 'phase 1, scope 2'
assert_equal 'merged timelines follow one another' \
	"$(events 'map(select(.name == "main")) | [length, .[1].ts > .[0].ts + .[0].dur]' "$saved" "$saved")" \
	'[2,true]'

read -r from length < <(events 'map(select(.name == "begin"))[0] |
	"\(.ts * 1000 | round) \(.dur * 1000 | round)"' "$saved")
span=(--from "$((from + 1))ns" --to "$((from + length - 1))ns")
assert_equal '--from and --to keep what overlaps the span' "$(names "$saved" "${span[@]}")" \
	'begin 1, main 1, phase 1'
assert_equal 'and cut it to fit' \
	"$(events 'map(select(.name == "main"))[0] | [.ts, .dur] | map(. * 1000 | round)' "$saved" "${span[@]}")" \
	"[$((from + 1)),$((length - 2))]"

trace --trace threads.json -- "$CALLS" threads 8
assert_equal '--thread needs no --by thread' \
	"$(events 'map(.tid) | unique | length' traced.pprof --thread worker)" 8
trace --trace forks.json -- "$CALLS" forks 0
pid=$(events 'map(.pid) | max' traced.pprof)
assert_equal '--process takes a pid' "$(events 'map(.pid) | unique' traced.pprof --process "$pid")" "[$pid]"

run profctl report "$saved" --format trace --thread nobody
assert_contains 'a pattern that matches nothing is named' "$err" "no thread matches 'nobody'"
run profctl report "$saved" --format trace --hide libc
assert_contains 'a filter that does not apply is refused' "$status $err" '2 profctl: the format trace takes no'
run profctl report "$ROOT/tests/data/calls-1.pprof" --format trace
assert_contains 'a profile without a timeline names the remedy' "$status $err" \
	'1 profctl: the profile has no timeline for the format trace; record it with --trace'
assert_refuses 'name its file with --trace' --calls -o calls.trace.json
finish
