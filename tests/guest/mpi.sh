#!/bin/bash
# SPDX-License-Identifier: MIT
# x86-only: the arm64 root has no MPI
# guest: newest
# suite: long
# timeout: 600
. tests/lib/mpi.sh
. tests/lib/events.sh

check_slow_rank openmpi reduce MPI_Allreduce
finish
