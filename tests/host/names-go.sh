#!/bin/bash
# SPDX-License-Identifier: MIT
# Stripped programs of Debian's Go.
# timeout: 300
. tests/lib/perf.sh

command -v go >/dev/null || skip_all 'Go is not installed'
. "$ROOT/tests/lib/go.sh"
. "$ROOT/tests/lib/scripts.sh"
test_go "$WORKLOADS/switches"
finish
