#!/bin/bash
# SPDX-License-Identifier: MIT
# The machine's Node and Java, attached to as they run.
# timeout: 300
. tests/lib/perf.sh
. "$ROOT/tests/lib/scripts.sh"

{ command -v node && command -v javac; } >/dev/null || skip_all 'Node or a JDK is not installed'

test_node node
test_node node --jitless --no-expose-wasm
test_node_churn node
javac -d . "$SCRIPTS/Work.java"
test_java java
test_java java -Xint
test_java_churn java
finish
