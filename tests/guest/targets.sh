#!/bin/bash
# SPDX-License-Identifier: MIT
# Lists, trees and names of processes with the module, and units with both engines.
# guest: newest
. tests/lib/recording.sh
. "$ROOT/tests/lib/targets.sh"

# As systemd lays them out: the machine's unit, and one of a user's with the same name.
unit=/sys/fs/cgroup/system.slice/shop.service
other=/sys/fs/cgroup/user.slice/user@1.service/shop.service
mkdir -p $unit/worker $other
at_exit "rmdir $unit/worker $unit $other ${unit%/*} ${other%/*} ${other%/*/*}"
for engine in module perf; do
	worker one &
	echo $! >$unit/worker/cgroup.procs
	worker two &
	echo $! >$other/cgroup.procs
	record_workers true --engine $engine --unit shop
	assert_equal "--unit, on the $engine engine" "$(workers_in profctl.pprof)" one
done

profctl init --name "late$TAG"
profctl on
"./late$TAG" spin=100
"./one$TAG" spin=100
"./late$TAG" spin=100
profctl dump -o session.pprof
assert_equal 'a session follows a name from one process to the next' "$(workers_in session.pprof)" 'late late'
profctl free

run profctl watch --name "late$TAG" -o watched -- "./late$TAG" spin=100
assert_equal 'and so does watch' "$(workers_in watched/*.pprof)" late

admit_users "$LIFETIME"
run as_member profctl record --name sleep --for 1ms
assert_refused 'a name takes privilege' 1 '--name needs CAP_PERFMON'
run as_member profctl record --tree 1 --for 1ms
assert_refused "and so does another's tree" 1 'a process that profctl did not start needs CAP_PERFMON'
finish
