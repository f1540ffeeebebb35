#!/bin/bash
# SPDX-License-Identifier: MIT
# Debian's Python, Go, Node and Java for arm64, with the perf engine.
# needs: build/guest/arm64/release build/arm64/tests/workloads/switches
# timeout: 900
. tests/vm/enter.sh
[ -n "${GUEST_KERNEL:-}" ] || javac -d build/tests/scripts tests/data/scripts/*.java
enter_guest --kernel arm64 --memory 2G --timeout 900 --env PROFCTL_ENGINE=perf
. tests/lib/stacks.sh
. "$ROOT/tests/lib/scripts.sh"

test_python_chain /usr/bin/python3
test_go "$WORKLOADS/switches"
test_java_chain /usr/lib/jvm/java-17-openjdk-arm64/bin/java -cp "$ROOT/build/tests/scripts"
test_node_chain node
finish
