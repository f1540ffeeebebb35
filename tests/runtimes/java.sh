#!/bin/bash
# SPDX-License-Identifier: MIT
# HotSpot 11 to 25, in each tier.
# timeout: 900
. tests/lib/perf.sh
. "$ROOT/tests/lib/runtimes.sh"
. "$ROOT/tests/lib/scripts.sh"

for version in 11 21 25; do
	use_runtime openjdk $version
	javac -d . "$SCRIPTS/Work.java"
	test_java java
	test_java java -XX:TieredStopAtLevel=1
	test_java java -Xint
	test_java_churn java
done
finish
