#!/bin/bash
# SPDX-License-Identifier: MIT
# The machine's Node and Java with the module. On PREEMPT_RT a tick has only the page tables to go by.
# needs: build/guest/6.12-rt/release
# timeout: 900
. tests/vm/enter.sh
[ -n "${GUEST_KERNEL:-}" ] || javac -d build/tests/scripts tests/data/scripts/Work.java
enter_guest --kernel 6.12-rt --memory 2G --append norandmaps --timeout 900
. tests/lib/stacks.sh
. "$ROOT/tests/lib/scripts.sh"

test_node node
test_node_churn node
test_java java -cp "$ROOT/build/tests/scripts"
test_java_churn java -cp "$ROOT/build/tests/scripts"
finish
