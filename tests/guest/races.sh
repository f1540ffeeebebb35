#!/bin/bash
# SPDX-License-Identifier: MIT
# --races beside the module's ticks.
# guest: quick
# suite: long
# timeout: 300
. tests/lib/races.sh

for compiler in gcc clang; do
	sanitize $compiler $compiler "$racy"
	check_with_ticks $compiler
done
finish
