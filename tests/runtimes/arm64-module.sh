#!/bin/bash
# SPDX-License-Identifier: MIT
# Debian's Node and Java for arm64, with the module. tests/guest/scripts.sh has Python and Go.
# needs: build/guest/arm64/release
# timeout: 900
. tests/vm/enter.sh
[ -n "${GUEST_KERNEL:-}" ] || javac -d build/tests/scripts tests/data/scripts/*.java
enter_guest --kernel arm64 --memory 2G --timeout 900
. tests/lib/stacks.sh
. "$ROOT/tests/lib/scripts.sh"

java=(/usr/lib/jvm/java-17-openjdk-arm64/bin/java -cp "$ROOT/build/tests/scripts")
test_node node
test_node_churn node
test_java "${java[@]}"
test_java_churn "${java[@]}"
finish
