#!/bin/bash
# SPDX-License-Identifier: MIT
# --races beside the module's ticks.
# x86-only: the arm64 root has no Clang
# guest: quick
# suite: long
# timeout: 300
. tests/lib/races.sh

for compiler in gcc clang; do
	sanitize $compiler $compiler "$racy"
	check_with_ticks $compiler
done
finish
