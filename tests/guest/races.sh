#!/bin/bash
# SPDX-License-Identifier: MIT
# --races beside the module's ticks.
# guest: quick
# suite: long
# timeout: 300
. tests/lib/races.sh

for compiler in gcc clang; do
	if [[ $compiler = clang && $GUEST_KERNEL = arm64* ]]; then
		skip clang 'the arm64 root has no Clang'
		continue
	fi
	sanitize $compiler $compiler "$racy"
	check_with_ticks $compiler
done
finish
