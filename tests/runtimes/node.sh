#!/bin/bash
# SPDX-License-Identifier: MIT
# Node 18 to 24, in each tier.
# timeout: 900
. tests/lib/perf.sh
. "$ROOT/tests/lib/runtimes.sh"
. "$ROOT/tests/lib/scripts.sh"

for version in 18 20 22 24; do
	use_runtime nodejs $version
	# In Node 24, V8 itself does not know which inlined function a loop is of.
	if [ $version = 24 ]; then test_node node --no-turbo-inlining --no-maglev-inlining; else test_node node; fi
	test_node node --jitless
	# That limit does not hold Maglev back, which Node 24 uses and Node 18 lacks.
	baseline=(--max-optimized-bytecode-size=0 --always-sparkplug)
	[ $version = 18 ] || baseline+=(--no-maglev)
	test_node node "${baseline[@]}"
	test_node_churn node
done
finish
