#!/bin/bash
# SPDX-License-Identifier: MIT
# The page's section on MPI, in Chromium. This makes the files, and lib/mpi_page.js uses them.
# suite: long
. tests/lib/common.sh
set -e

cd "$TMP"
profctl report mpi "$ROOT/tests/data/mpi-1.pprof" -o ring.html
"$WORKLOADS/mpi-ranks" 1000 617
profctl report r*.pprof -o many.html
HOME=$TMP node "$ROOT/tests/lib/mpi_page.js" "${1:-chromium}"
