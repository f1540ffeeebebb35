#!/bin/bash
# SPDX-License-Identifier: MIT
# Ticks in a JVM's compiled code get their methods' names from the agent, where no recipe gives them.
. tests/lib/perf.sh

[ -e "$ROOT/build/user/.libs/libprofctl-jvm.so" ] ||
	skip_all 'the agent is built only where a JDK is found'

run profctl record --jvm --no-scripts -o java.pprof -- java -XX:+UseSerialGC -XX:-UsePerfData -Xbatch \
	-XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Work::spin -cp "$WORKLOADS/java" \
	Work burn 4000
assert_status 'Java is recorded' 0
views java.pprof
spin=$(self_ticks 'Work.spin(long)')
generated=$(csv_sum functions.csv self 'module=[anon:java]')
assert_between 'the hot method has most ticks in generated code' "$spin" $((generated / 2 + 50)) \
	"$generated"
assert_between 'its stacks reach the launcher' \
	"$(profctl report java.pprof --format folded |
		awk '/libjli|JavaMain|fn@.*Work.spin/ && /Interpreter.*Work.spin\(long\) / { sum += $NF } END { print sum + 0 }')" \
	$((spin * 9 / 10)) "$spin"
assert_lacks 'nobody is told to write a perf map' "$err" perf-PID.map
finish
