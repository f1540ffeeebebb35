#!/bin/bash
# SPDX-License-Identifier: MIT
# The JSON of speedscope, and V8's .cpuprofile.
. tests/lib/imports.sh

cp "$SAVED"/*.speedscope "$SAVED"/*.cpuprofile .

# refuses_edit NAME FILE FILTER WORDS...: of the file as jq changes it.
refuses_edit() {
	jq "$3" "$2" >edited.json
	refuses "$1" edited.json 'the file is damaged' "${@:4}"
}

assert_rows 'events and samples add up in nanoseconds' 'functions threads.speedscope' 'file function self total' \
	'a.rb main 1014500000 3040000000' 'a.rb each 25500000 25500000' 'b.rb each 2000000000 2000000000'
assert_rows 'each profile is a thread' 'threads threads.speedscope' 'thread self' 'first 40000000' 'second 3000000000'
assert_rows 'another unit is another value' 'functions threads.speedscope --value size' 'function self' 'each 64' 'main 0'
assert_rows 'events have times' 'functions threads.speedscope --from 30ms --to 40ms' 'function self' \
	'each 5500000' 'main 4500000'
assert_rows 'samples of one weight are ticks' 'lines ticks.speedscope' 'line self self_ns' '3 1 10000000' '4 2 20000000'
assert_contains '... at their rate' "$(profctl report ticks.speedscope)" 'time at 100 Hz'
assert_rows "py-spy's frame of a thread is a label" 'threads ticks.speedscope' 'tid thread self' '8 pool 3'
refuses_edit 'a frame that is not there' threads.speedscope '.profiles[1].samples[1] = [3]' 'profiles[1].samples[1]'
refuses_edit 'a missing weight' threads.speedscope '.profiles[1].weights = [1]' '2 samples and 1 weights'
refuses_edit 'events out of order' threads.speedscope '.profiles[0].events[2].at = 105' 'profiles[0].events[2]'
refuses_edit 'a frame left open' threads.speedscope 'del(.profiles[0].events[3])' 'still open'
refuses_edit 'an unknown unit' threads.speedscope '.profiles[2].unit = "furlongs"' 'no known unit'
head -c 300 threads.speedscope >cut.json
sed '3s/}/]/' threads.speedscope >bracket.json
refuses 'a cut file' cut.json 'the file is cut short'
refuses 'bad syntax' bracket.json 'the file is damaged (line 3, column'

assert_rows 'a sample lasts until the next in time' 'functions unordered.cpuprofile' 'module function self self_ns total' \
	'[javascript] parse 3 4000000 3' '[javascript] (anonymous:1) 0 0 3' '[v8] (garbage collector) 1 1000000 1'
assert_contains 'idle samples are in the ledger' "$(profctl report ledger unordered.cpuprofile --format csv)" 'idle,1,'
assert_rows 'lines have their ticks' 'lines unordered.cpuprofile --function parse' 'file line self' \
	'/srv/my app.js 11 2' '/srv/my app.js 12 1'
assert_rows 'samples have times' 'functions unordered.cpuprofile --from 2ms --to 3ms' 'function self' '(garbage collector) 1'
jq '{profile: del(.samples, .timeDeltas)}' unordered.cpuprofile >hits.json
assert_rows 'without samples, hits share the duration' 'lines hits.json --function parse' 'line self self_ns' \
	'11 2 4000000' '12 1 2000000'
assert_contains '... and have no times' "$(profctl report timeline hits.json)" 'the profile has no times'
refuses_edit 'a node that is not there' unordered.cpuprofile '.samples[2] = 9' 'samples[2]'
refuses_edit 'a missing delta' unordered.cpuprofile 'del(.timeDeltas[4])' 'timeDeltas[4]'
refuses_edit 'a circle' unordered.cpuprofile '.nodes[4].children = [1]' 'its own caller'

cat >work.js <<END
function heavy() {
	let sum = 0;
	for (let i = 0; i < 3e6; i++) sum += Math.sin(i);
	return sum;
}
heavy();
END
node --cpu-prof --cpu-prof-name=node.json work.js
assert_equal "each function has the samples that Node gave it" \
	"$(rows 'functions node.json' function self | grep -v '^(anonymous' | awk '$NF' |
		jq -Rnc '[inputs | capture("(?<name>.*) (?<n>[0-9]+)$")] | reduce .[] as $row ({}; .[$row.name] += ($row.n | tonumber))' |
		jq -Sc .)" \
	"$(jq -Sc '(.nodes | INDEX(.id)) as $nodes | [.samples[] | $nodes[tostring].callFrame.functionName |
		select(. != "" and . != "(idle)")] | reduce .[] as $name ({}; .[$name] += 1)' node.json)"
assert_equal '... and the ledger all of them' "$(profctl report ledger node.json --format csv | csv_cell - ticks name=taken)" \
	"$(jq '.samples | length' node.json)"
assert_matches 'source marks the loop' "$(profctl report source heavy node.json)" '^ +>.* 3 +for \(let i'
assert_contains 'the timeline has it' "$(profctl report timeline node.json)" heavy
finish
