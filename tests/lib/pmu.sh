# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2034
# For tests of hardware events, on a PMU for which an instruction is a cycle and a nanosecond.

# shellcheck source=tests/lib/stacks.sh
. "$(dirname "${BASH_SOURCE[0]}")/stacks.sh"

MAX_RATE=/proc/sys/kernel/perf_event_max_sample_rate
USUAL_RATE=$(<$MAX_RATE)
# Each wait for a file of the host would make the clock leap, and with it the cycles.
cp "$WORKLOADS/fixed-work" .
./fixed-work loop 1000 >/dev/null
WORK=(./fixed-work loop 200000000)

# limit_rate RATE: also lets perf lower it, as it does on a real machine, until free_rate.
limit_rate() {
	echo 25 >/proc/sys/kernel/perf_cpu_time_max_percent
	echo "$1" >$MAX_RATE
}

free_rate() {
	limit_rate "$USUAL_RATE"
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
}
at_exit free_rate

# Sets "cycles" and "instructions" to what perf stat counts of the work.
count_work() {
	perf stat -x, -o stat.csv -e cycles,instructions -- "${WORK[@]}" >/dev/null
	cycles=$(awk -F, '$3 == "cycles" { print $1 }' stat.csv)
	instructions=$(awk -F, '$3 == "instructions" { print $1 }' stat.csv)
}

# read_ticks PROFILE: sets "taken" and "unsampled", of the first event.
read_ticks() {
	view ledger "$1"
	taken=$(ledger taken) unsampled=$(ledger unsampled || echo 0)
}

record() {
	profctl record "$@" >/dev/null 2>record.log
	read_ticks profctl.pprof
}

# assert_two_events ENGINE: after count_work.
assert_two_events() {
	record --engine "$1" -e cycles/period=500k/,instructions/period=700k/ -- "${WORK[@]}"
	view functions profctl.pprof
	view stats profctl.pprof
	assert_near "$1: ticks times the period are the cycles" $((taken * 500000)) "$cycles" 3
	assert_near "$1: and the instructions" "$(csv_sum functions.csv self_instructions)" "$instructions" 3
	assert_near "$1: stats has the total of the one" "$(csv_cell stats.csv total_cycles level=total)" "$cycles" 3
	assert_near "$1: and of the other" "$(csv_cell stats.csv total_instructions level=total)" "$instructions" 3
	assert_between "$1: a function's interval has its instructions a cycle" 1 \
		"$(csv_cell functions.csv instructions_per_cycles_low function=execute)" \
		"$(csv_cell functions.csv instructions_per_cycles_high function=execute)"
	assert_matches "$1: the first screen has them" "$(<record.log)" 'IPC +Module +Function'
	assert_lacks "$1: with no warning" "$(<record.log)" Warning
	assert_between "$1: stacks are whole" "$(csv_sum functions.csv total function=main)" $((taken * 97 / 100)) "$taken"
}

# assert_throttling ENGINE RATE: after count_work.
assert_throttling() {
	limit_rate "$2"
	record --engine "$1" --no-stacks -e cycles --period 200k -- "${WORK[@]}"
	free_rate
	assert_between "$1: a throttled counter leaves ticks unsampled" "$unsampled" $((taken / 2)) $((taken * 25))
	assert_near "$1: which make up the rest" $(((taken + unsampled) * 200000)) "$cycles" 3
	assert_matches "$1: and it says so" "$(<record.log)" 'Warning.*unsampled.*throttled'
}
