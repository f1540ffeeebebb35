#!/bin/bash
# SPDX-License-Identifier: MIT
# The command lines of processes with the module, and containers and units with both engines.
# guest: newest
. tests/lib/recording.sh
. "$ROOT/tests/lib/descriptions.sh"

id=$(printf '0123456789abcdef%.0s' 1 2 3 4)
unit=/sys/fs/cgroup/described.slice/shop.service
container=/sys/fs/cgroup/described.slice/docker-$id.scope
mkdir -p $unit "$container"
at_exit "rmdir $unit $container ${unit%/*}"
for engine in module perf; do
	profctl record --engine $engine --no-stacks --no-command-lines -o $engine.pprof -- sh -c "
		for group in $unit $container; do
			sh -c \"echo 0 >\$group/cgroup.procs; exec $LIFETIME spin=150\"
		done" 2>>report.log
	view processes $engine.pprof
	assert_equal "a unit, on the $engine engine" \
		"$(csv_column processes.csv unit process=lifetime | xargs)" shop.service
	assert_equal 'and a container' \
		"$(csv_column processes.csv container process=lifetime | xargs)" "${id:0:12}"
done

profctl init --system
profctl on
"$LIFETIME" spin=100 create=unwatched.c
profctl dump -o session.pprof
profctl free
assert_contains 'a session needs no recorder for that' "$(command_of session.pprof lifetime)" unwatched.c
finish
