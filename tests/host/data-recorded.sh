#!/bin/bash
# SPDX-License-Identifier: MIT
# The views data and instructions, on the perf engine.
. tests/lib/perf.sh
. "$ROOT/tests/lib/fields-recorded.sh"
finish
