#!/bin/bash
# SPDX-License-Identifier: MIT
# Stripped programs, and switches of stacks, of Go 1.22.
# timeout: 600
. tests/lib/perf.sh
. "$ROOT/tests/lib/runtimes.sh"

use_runtime go-nocgo 1.22
. "$ROOT/tests/lib/go.sh"
. "$ROOT/tests/lib/scripts.sh"
go build -ldflags='-s -w' -o switches "$ROOT"/tests/workloads/switches*.go
test_go ./switches
finish
