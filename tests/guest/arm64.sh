#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: arm64
# needs: build/tests/workloads/fixed-work
# The part of arm64 that every change must pass: stacks of a real program, and hardware events.
. tests/lib/pmu.sh

head -c 150k "$(type -P bash)" >input
for engine in module perf; do
	record --engine $engine --rate 4k -- xz -c input
	assert_complete "$engine: percent of xz's stacks that are complete" profctl.pprof 99
done

count_work
limit_rate "$USUAL_RATE"
assert_two_events module
assert_equal 'the limit of the machine is as it was' "$(<$MAX_RATE)" "$USUAL_RATE"
assert_throttling module 2000
finish
