#!/bin/bash
# SPDX-License-Identifier: MIT
# record --pid ends with its target, also where the kernel puts off freeing a task for ten seconds.
# needs: build/guest/6.12/release
# suite: long
# timeout: 900
. tests/vm/enter.sh
enter_guest --icount --append 'rcu_nocbs=all rcutree.enable_rcu_lazy=1'
. tests/lib/recording.sh

assert_equal 'RCU is lazy' "$(</sys/module/rcutree/parameters/enable_rcu_lazy)" Y

"$LIFETIME" await=stop spin=20 &
target=$!
profctl record --pid $target --session brief --no-stacks -o target.pprof 2>record.log &
recorder=$!
check 'the recording starts' eventually is_on brief

# The clock of an idle guest would leap while it waits for the host.
chrt --idle 0 "$WORKLOADS/fixed-work" loop 1000000000000 &
at_exit "kill $!"
: >stop
wait $target
ended=$EPOCHREALTIME
wait $recorder
assert_equal 'record succeeds' $? 0
assert_between 'seconds from the end of its target to its own' \
	"$(calc "$EPOCHREALTIME - $ended")" 0 2
view functions target.pprof
assert_spun 'with the last ticks' spin_main 20
finish
