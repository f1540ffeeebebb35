#!/bin/bash
# SPDX-License-Identifier: MIT
# timeout: 900
# --jvm with --pid on Java 8.
. tests/lib/jdks.sh

may_count user || skip_all "$refusal"
use_jdk 8
. "$ROOT/tests/lib/jvm-visit.sh"
finish
