#!/bin/bash
# SPDX-License-Identifier: MIT
# Programs keep their speed under the worst conditions for a tick. The guest's clock counts
# instructions, so these times do not depend on the host.
# guest: icount
# suite: long
. tests/lib/recording.sh

NEIGHBOURS=(./neighbours neighbours.so 60000 30)
EVENTS=100000

cp "$WORKLOADS"/{neighbours,neighbours.so,fixed-work} .

read -r time_alone stall_alone < <("${NEIGHBOURS[@]}")
profctl init --system --stacks
profctl on
read -r time stall < <("${NEIGHBOURS[@]}")
profctl off
profctl dump -o neighbours.pprof 2>dump.log
profctl free
assert_between 'a process with 60,000 mappings loads new code: percent of its time alone' \
	"$(calc "100 * $time / $time_alone")" 95 115
assert_between "microseconds that another process's worst turn is longer" \
	"$(calc "($stall - $stall_alone) / 1000")" -1000 2000
view functions neighbours.pprof
# It executes for 300 ms, and is also charged the interrupts that come meanwhile.
assert_between 'the new code has its ticks' "$(csv_sum functions.csv self module=loader.so)" \
	270 $((time / 1000000))

# Ticks may take a third of the CPU, which makes 150% of the time that it takes when the kernel
# delivers each event and nothing is done with it. They may run 30 ms ahead of that, and the unwind
# tables are read meanwhile. The work is long enough for that to stay within another fifth.
for event in context-switches:pass_bytes page-faults:touch_pages; do
	for depth in 500 4000; do
		work=(./fixed-work "${event%:*}" "$EVENTS" "$depth")
		name="${event%:*}, $depth frames deep"
		rm -f functions.csv
		run profctl record --event "${event%:*}" --no-stacks --no-tables -o ledger.pprof -- \
			"${work[@]}"
		read -r time_delivered _ <<<"$out"
		run profctl record --event "${event%:*}" --depth 4096 -o functions.csv -- "${work[@]}"
		read -r time events <<<"$out"
		assert_between "$name: percent of the time without ticks" \
			"$(calc "100 * $time / $time_delivered")" 100 170
		assert_between "$name: the weights keep the total" \
			"$(csv_sum functions.csv total_events "function=${event#*:}")" \
			$((events * 95 / 100)) $((events * 105 / 100))
	done
done
finish
