#!/bin/bash
# SPDX-License-Identifier: MIT
# Lists, trees and names of processes, on the perf engine.
. tests/lib/perf.sh
. "$ROOT/tests/lib/targets.sh"
finish
