#!/bin/bash
# SPDX-License-Identifier: MIT
# The addresses of data with the module.
# guest: newest
. tests/lib/recording.sh
. "$ROOT/tests/lib/addresses.sh"

profctl init --system --data
profctl on
"$WORKLOADS/sharing" 300 adjacent >addresses
profctl dump -o session.pprof
profctl report memory session.pprof -o lines.csv 2>>report.log
assert_equal 'a session has them too' "$(line_cell sharing adjacent)" false
finish
