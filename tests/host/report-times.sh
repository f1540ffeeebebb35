#!/bin/bash
# SPDX-License-Identifier: MIT
# Time as people say it, folders from watch, the view timeline, and --open.
. tests/lib/tap.sh

cd "$TMP" || exit
export TZ=EET-2
# Two minutes from 23:59:00 by that clock, in slices of 10 s. A spike starts at 00:00:10.
start=$(date -d '2026-01-31 23:59' +%s) second=000000000
sample() {
	echo "/bin/app!main;/bin/app!f$1 1000 process=app${2:+ $2}"
	[ "$1" != 7 ] || echo "/bin/zip!deflate 15000 process=zip${2:+ $2}"
}
{
	printf '@%s\n' "start $start$second" "duration 120$second" "slice 10$second"
	for i in {0..11}; do sample "$i" time=$((i * 10$second)); done
} | "$WORKLOADS/sketch" >sliced.pprof
mkdir folder
for i in {0..11}; do
	{
		printf '@%s\n' "start $((start + 10 * i))$second" "duration 10$second"
		sample "$i"
	} | "$WORKLOADS/sketch" >"folder/$(date -ud @$((start + 10 * i)) +%Y%m%dT%H%M%S).000Z.pprof"
done
touch folder/notes.txt

# slices ARGUMENT...: the numbers of those that a report has.
slices() {
	profctl report --format folded "$@" | sed -n 's/.*;f\([0-9]*\) .*/\1/p' | sort -n | xargs
}

# selects SLICES OPTION...
selects() {
	assert_equal "${*:2}" "$(slices sliced.pprof "${@:2}"); $(slices folder "${@:2}")" "$1; $1"
}

selects '9 10 11' --last 30s
selects '11' --last 1s
selects '0 1 2 3 4 5 6 7 8 9 10 11' --last 1H
selects '6 7 8' --from -60s --to -0.5m
selects '10 11' --from '20s ago' --to now
selects '2 3' --from 20s --to 40s
selects '1 2 3' --from 10s --to -80s
selects '7' --from 00:00:10 --to 00:00:20
selects '7' --from 0:00:12 --to 0:00:13
selects '5 6' --from 23:59:50 --to 00:00:10
selects '0 1 2 3 4 5' --to 12AM
selects '11' --from '12:00:50 am'
selects '6 7 8 9 10 11' --from 2026-02-01
selects '0 1' --to '2026-01-31 23:59:20'
selects '7' --from 2026-01-31T22:00:10Z --to 2026-01-31T23:00:20+01:00
assert_equal 'files that are named are placed in time too' "$(slices folder/*.pprof --last 20s)" '10 11'

# refuses STATUS WORDS ARGUMENT...
refuses() {
	run profctl report "${@:3}"
	assert_refused "refuses ${*:3}" "$1" "$2"
}

refuses 2 'is no time' sliced.pprof --from 25:00
refuses 2 'is no time' sliced.pprof --from 2026-02-30
refuses 2 'is no time' sliced.pprof --to ''
refuses 2 '--last cannot go with' sliced.pprof --last 1m --to 2s
refuses 2 '--to must be later' sliced.pprof --from -10s --to -20s
refuses 2 '--to must be later' folder --from 00:00:30 --to 00:00:20
refuses 1 'between 2026-01-31 23:59:00 and 2026-02-01 00:01:00 EET' sliced.pprof --from 03:00
refuses 1 'between 2026-01-31 23:59:00 and 2026-02-01 00:01:00 EET' folder --from 03:00
refuses 1 'record it with --by time' folder/*T215900*.pprof --last 5s
mkdir empty
refuses 1 "no profile from 'profctl watch'" empty

for source in sliced.pprof folder; do
	profctl report timeline $source -o timeline.csv
	assert_equal "timeline of $source: the load of each span" \
		"$(csv_column timeline.csv load | xargs printf '%.1f ')" \
		'0.1 0.1 0.1 0.1 0.1 0.1 0.1 1.6 0.1 0.1 0.1 0.1 '
	assert_equal 'and what was hottest in the spike' \
		"$(csv_column timeline.csv time process=zip function=deflate self=16000)" \
		2026-02-01T00:00:10.000000+02:00
done
profctl report timeline folder --top 3 -o timeline.csv
assert_equal '--top makes the spans wider, and the peak still shows' \
	"$(csv_column timeline.csv peak_load | xargs printf '%.1f ')" '0.1 1.6 0.1 '
run profctl report timeline folder --width 80
assert_matches 'as text it fits a line' "$out" '^ *00:00:10 .*zip.*deflate'
assert_contains 'and says how to see the spike' "$out" '--from 00:00:10 --to 00:00:20'
run profctl report timeline folder/*T215900*.pprof
assert_contains 'without times it says how to get them' "$out" '--by time'

for file in folder/*T2159*.pprof; do echo damaged >"$file"; done
assert_equal 'only the files of the span are opened' "$(slices folder --last 1m)" '6 7 8 9 10 11'
refuses 1 'cannot read folder/20260131T215900.000Z.pprof' folder

export PROFCTL_ENGINE=perf
profctl watch -o watched --every 100ms -- sh -c "sleep 0.3; '$WORKLOADS/maze' 350" 2>watch.log
assert_lacks 'an idle interval does not speak for all' "$(profctl report watched)" 'hardly ran'
assert_equal 'a folder from watch has all its ticks' \
	"$(profctl report timeline watched --format json | jq '[.timeline[].self] | add')" \
	"$(profctl report watched/*.pprof --format json | jq .profile.total)"

mkdir 'a b'
BROWSER='cp %s opened.html' TMPDIR="$PWD/a b" run profctl report sliced.pprof --open
assert_contains '--open gives the browser the page' "$(<opened.html)" deflate
BROWSER=false run profctl report sliced.pprof --open -o kept.html
assert_refused 'and names it if that fails' 1 "open $PWD/kept.html yourself"
refuses 2 '--open shows an HTML or SVG file' sliced.pprof --open -o table.csv
finish
