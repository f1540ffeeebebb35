#!/bin/bash
# SPDX-License-Identifier: MIT
# Wall time with the module: in a recording and in a session.
. tests/lib/stacks.sh
. "$ROOT/tests/lib/waits.sh"

start_scene deadlock
profctl init --wall --pid "$scene"
profctl on
for interval in first second; do
	sleep 0.3
	profctl dump --clear -o interval.pprof
	read_stacks interval.pprof
	assert_stack "the $interval dump of a session has a wait that is still open" \
		"$MAIN;take_forwards;take_both;.*futex.*" 280
	assert_adds_up 'and no more of it than its share' interval.pprof
done
profctl free
end_scene
finish
