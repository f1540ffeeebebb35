#!/bin/bash
# SPDX-License-Identifier: MIT
# The addresses of data on the perf engine, what is refused, and a saved profile.
. tests/lib/perf.sh
. "$ROOT/tests/lib/addresses.sh"

run profctl record --data --wall -- true
assert_refused '--data with waits' 2 '--data cannot go with wall' 'CPU time'
run profctl record --data --no-stacks -- true
assert_refused '--data without stacks' 2 '--no-stacks cannot go with'
run profctl report memory nowhere profctl.pprof
assert_refused 'a table that the view lacks' 2 "no table 'nowhere'" 'lines, pages'

run profctl record --data -- "$WORKLOADS/sharing" 50 padded chase chase
assert_contains 'where there is no false sharing, the screen says so' "$err" 'no cache line seems falsely'
assert_contains 'and why many ticks have no address' "$err" 'overwrote its own pointer'

profctl record -o plain.pprof -- "$WORKLOADS/sharing" 20 adjacent &>record.log
run profctl report memory plain.pprof
assert_contains 'a profile without addresses says how to get them' "$out$err" 'record it with --data'

profctl report memory sharing "$ROOT/tests/data/addresses-1.pprof" -o saved.csv 2>>report.log
assert_equal 'a saved profile keeps its false sharing' "$(csv_column saved.csv variable | xargs)" \
	'adjacent adjacent+8'
finish
