#!/bin/bash
# SPDX-License-Identifier: MIT
# A real-time task that keeps its CPU's scout from running still gets names and stacks.
. tests/lib/stacks.sh

cp "$WORKLOADS/names-spin" .
taskset -pc 0 $$ >/dev/null
run profctl record -o realtime.pprof -- taskset -c 1 chrt --fifo 50 ./names-spin 400
assert_status 'it is recorded' 0
read_stacks realtime.pprof
view functions realtime.pprof
assert_spun 'its time is named' spin_original 400
assert_no_stack 'under whole stacks' '\[stack .*;spin_original(;.*)?'
finish
