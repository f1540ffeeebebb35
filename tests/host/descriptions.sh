#!/bin/bash
# SPDX-License-Identifier: MIT
# The command lines of processes, on the perf engine.
. tests/lib/perf.sh
. "$ROOT/tests/lib/descriptions.sh"
finish
