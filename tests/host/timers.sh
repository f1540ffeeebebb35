#!/bin/bash
# SPDX-License-Identifier: MIT
# Programs with timers, from their calls to the files that they leave.
. tests/lib/timers.sh

timed tree
read -r least most <<<"$out"
assert_equal 'with no set-up, timers are quiet' "$status $err" '0 '
assert_equal 'a timer has a row under each parent' "$(outline)" \
	'all:1 .setup:1 .solve:1 ..step:3 .step:1 .recur:5'
assert_equal 'recursions are counted' "$(cell recursions recur)" 4
assert_between 'wall time is that of CLOCK_MONOTONIC' "$(cell wall_ns solve)" \
	$((least - least / 1000)) $((most + most / 1000))
assert_equal 'self time is what is left of it' "$(cell self_ns solve)" \
	$(($(cell wall_ns solve) - $(cell wall_ns step)))
assert_between 'the longest call' "$(cell max_ns step)" 14900000 $(($(cell wall_ns step) - 14900000))
assert_between 'the shortest call' "$(cell min_ns step)" 4900000 $(($(cell wall_ns step) / 3))
assert_between 'the overhead of three calls' "$(cell overhead_ns step)" 6 30000
assert_equal 'what is not measured is empty' "$(cell user_ns step)" ''

timed missing-stop
assert_one_warning 'a missing stop' "'inner'"
assert_equal 'the tree is right afterwards' "$(outline)" 'outer:3 .inner:3 another:3'
timed overlap
assert_one_warning 'timers that overlap' "'second'"
assert_equal 'are nested' "$(outline)" 'first:1 .second:1'
timed many-mistakes
assert_equal 'warnings are limited' "$(wc -l <<<"$err")" 21
assert_lacks 'and cannot drive the terminal' "$err" $'\033'
timed set-up-twice
assert_equal 'setting up twice is safe and quiet' "$status $err $(outline)" '0  work:2'

timed many-names 10000
assert_equal '10,000 names from one buffer' "$(csv_column timers.csv timer calls=2 | sort -u | wc -l)" \
	10000
timed many-threads 1000
assert_equal '1,000 threads' "$(csv_column timers.csv thread timer=work | sort -u | wc -l)" 1000

timed early-ends
assert_status 'the exit status is kept' 7
assert_one_warning 'a thread that ends inside a timer' "'abandoned'"
assert_equal 'the file is where the program started' "$(outline)" 'abandoned:1 unfinished:1'
assert_equal 'a timer that runs at exit is marked' "$(csv_column timers.csv timer state=running)" \
	unfinished
assert_between 'and counts until then' "$(cell wall_ns unfinished)" 4900000 "$elapsed_ns"

timed forks 1
read -r parent child <<<"$out"
assert_equal 'fork leaves the parent alone' "$err$(outline)" 'before:1 both:1 .parent:1'
assert_equal 'the child starts afresh, inside the open timers' "$(outline "timers.$child.csv")" \
	'both:1 .child:1'
assert_equal 'one that uses none writes nothing' "$(echo timers.*.csv)" "timers.$child.csv"
read -r parent child < <(PROFCTL_TIMERS='%h-%p-100%%.csv' "$TIMERS" forks)
check 'placeholders name the files' test -s "$(uname -n)-$parent-100%.csv" \
	-a -s "$(uname -n)-$child-100%.csv"
PMI_RANK=3 PROFCTL_TIMERS=rank-%r.csv "$TIMERS" overlap 2>/dev/null
assert_equal 'and the rank' "$(csv_cell rank-3.csv rank)" 3
PROFCTL_TIMERS='%%r%%%%.csv' "$TIMERS" overlap 2>/dev/null
check 'a name is expanded only once' test -s %r%%.csv
OMPI_COMM_WORLD_RANK=2 PROFCTL_TIMERS=all.pb.gz "$TIMERS" overlap 2>/dev/null
check 'ranks never share a file' gzip -t all.2.pb.gz

PROFCTL_TIMERS_OPTIONS=' CPU, page-faults' timed costs
assert_between 'CPU time of a spin, from a reset on' $(($(cell user_ns spin) + $(cell system_ns spin))) \
	39900000 "$out"
assert_between 'is mostly user time' "$(cell user_ns spin)" 20000000 "$out"
assert_between 'a sleep has next to none' $(($(cell user_ns sleep) + $(cell system_ns sleep))) 0 5000000
if may_count user; then
	assert_between 'page faults are counted' "$(cell page_faults touch)" 200 210
else
	skip 'page faults are counted' "$refusal"
fi
PROFCTL_TIMERS_OPTIONS=page-faults run "$TIMERS" closes-all <<<abcdefghijklmnopqrstuvwxyz
assert_equal "a counter never reads the program's input" "$out" abcdefghijklmnopqrstuvwxyz
PROFCTL_TIMERS_OPTIONS=cycles,no-wall timed costs
assert_equal 'without wall time, calls remain' "$(cell wall_ns spin),$(cell calls spin)" ,1
if ! may_count cycles; then
	assert_one_warning 'a counter that the machine lacks' 'cycles is unavailable'
	assert_equal 'is empty, and not 0' "$(cell cycles spin)" ''
	assert_matches 'and people read why' \
		"$(PROFCTL_TIMERS_OPTIONS=cycles PROFCTL_TIMERS=- "$TIMERS" costs 2>/dev/null)" \
		'spin .* unavailable'
else
	assert_between 'cycles are counted' "$(cell cycles spin)" 4000000 1000000000
fi
PROFCTL_TIMERS_OPTIONS=cpu,cylces timed set-up-twice
assert_one_warning 'an unknown option' "'cylces'; choose among cpu, wall"

PMIX_RANK=0 timed saves
assert_status 'a failed save is EIO' 0
assert_contains 'with its cause' "$err" missing/folder.csv
assert_equal "printing follows the program's own output" "${out%%$'\n'*}" before
assert_matches 'and is a table' "$out" '^ *early +1 '
assert_equal 'saving takes the timers so far' "$(jq -r '.timers[].timer' saved-0.json)" early
assert_equal 'and leaves them' "$(outline)" 'early:1 late:1'

# The library looks on the path, and then where it would be installed.
installed=$(strings "$TIMERS" | grep -m 1 '^/.*bin/profctl$')
if [ -x "$installed" ]; then
	skip 'without profctl' "the library would find $installed"
else
	run env PATH=/nonexistent PROFCTL_TIMERS=kept.txt "$TIMERS" tree
	assert_contains 'without profctl, the cause is given' "$err" 'not on PATH'
	profctl report timers kept.txt.*.raw -o timers.csv
	assert_contains 'and nothing is lost' "$(outline)" '.solve:1 ..step:3'
fi

run env PROFCTL_TIMERS=timers.csv "$WORKLOADS/timers-scopes"
assert_equal 'C++: exceptions, static objects and OpenMP' "$err$(outline)" \
	'static:1 .thrower 1:1 ..inside:1 .caught:1 .loop:10 loop:10 loop:10 loop:10'
assert_equal 'destructors run before the file is written' "$(cell state static)" ''
run "$WORKLOADS/timers-fortran"
assert_equal 'Fortran: queries' "$status$err ${out%%$'\n'*}" '0 10 30'
assert_matches 'printing' "$out" '^ *solve +1 '
assert_equal 'names, handles, OpenMP, reset and disable' "$(outline fortran.csv)" \
	'solve:1 .cell:10 cell:10 cell:10'

run_timed profctl record --no-ticks -o killed.pprof -- "$TIMERS" killed
run profctl report timers killed.pprof -o timers.csv
assert_equal 'under record, timers outlast SIGKILL' "$(outline)" 'all:1 .done:1'
assert_contains 'and the report says so' "$err" 'did not get to exit()'
assert_between 'what was running covers what ran inside it' "$(cell wall_ns all)" \
	"$(cell wall_ns 'done')" "$elapsed_ns"
run profctl record --no-ticks -o forks.pprof -- "$WORKLOADS/timers-shared" forks 1
profctl report timers forks.pprof -o timers.csv
assert_equal 'one file has parent and child' "$(outline)" \
	'before:1 both:1 .parent:1 both:1 .child:1'

run profctl record --no-ticks --heap -o heap.pprof -- env PROFCTL_TIMERS=heap.csv "$TIMERS" overlap
assert_equal 'timers are saved under record --heap' "$status $(outline heap.csv)" '0 first:1 .second:1'
assert_lacks 'the profctl that writes the file adds no events' \
	"$(profctl report modules heap.pprof)" libglib
assert_lacks 'and is not missed' "$err" incomplete

# GCC 12's ThreadSanitizer cannot place its memory among the random addresses of newer kernels.
for options in wall cpu,page-faults; do
	run env PROFCTL_TIMERS=timers.csv PROFCTL_TIMERS_OPTIONS=$options TSAN_OPTIONS=atexit_sleep_ms=0 \
		setarch -R "$WORKLOADS/timers-race"
	assert_status "ThreadSanitizer finds no race with $options" 0
	assert_equal 'no call is lost' "$out $(csv_sum timers.csv calls timer=shared)" '8000 8000'
done
finish
