#!/bin/bash
# SPDX-License-Identifier: MIT
# Stripped programs of Go 1.22.
# timeout: 600
. tests/lib/perf.sh
. "$ROOT/tests/lib/runtimes.sh"

use_runtime go-nocgo 1.22
. "$ROOT/tests/lib/go.sh"
finish
