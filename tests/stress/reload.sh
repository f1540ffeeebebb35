#!/bin/bash
# SPDX-License-Identifier: MIT
# The module is loaded, used and unloaded again and again.
. tests/lib/recording.sh

cycles=3
[ "$STRESS" = short ] || cycles=200
module=$(modinfo -n profctl)

for ((cycle = 0; cycle < cycles; cycle++)); do
	eventually rmmod profctl || break
	insmod "$module" || break
	"$WORKLOADS/brief-session" || break
done
assert_equal 'every cycle succeeds' $cycle $cycles
finish
