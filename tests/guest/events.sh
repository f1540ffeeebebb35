#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
. tests/lib/events.sh

run profctl record --heap -- "$WORKLOADS/cpu-time" cpu.ms "$WORKLOADS/events-heap" churn 1 100000 1000
assert_status 'events are recorded beside ticks' 0
view heap
view ledger
view functions --value samples
assert_equal 'the file has the blocks' "$(csv_cell heap.csv allocations function=take)" 100000
assert_near 'and a tick for each millisecond' "$(csv_cell ledger.csv ticks name=taken)" "$(<cpu.ms)" \
	10 50
assert_equal 'all of them' "$(csv_sum functions.csv self)" "$(csv_cell ledger.csv ticks name=taken)"
finish
