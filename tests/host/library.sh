#!/bin/bash
# SPDX-License-Identifier: MIT
# What the installed library shows to the programs that link it.
. tests/lib/tap.sh

stage=$WORKLOADS/stage/usr/local
library=$stage/lib/libprofctl.so

declared=$(cc -fpreprocessed -E -P "$stage/include/profctl.h" | grep -oE '\bprofctl_[a-z_]+\(' |
	tr -d '(' | sort -u)
exported=$(nm -D --defined-only "$library" | awk '$2 != "A" { print $3 }')
assert_equal 'it exports just what the header declares' "$(cut -d@ -f1 <<<"$exported" | sort)" \
	"$declared"
assert_equal 'each with a version' "$(grep -vc @@PROFCTL_ <<<"$exported")" 0
assert_equal 'it needs libc alone' \
	"$(objdump -p "$library" | awk '$1 == "NEEDED" && $2 !~ /^ld-linux/ { print $2 }')" libc.so.6
assert_equal 'the static library keeps to its prefix' \
	"$(nm -g --defined-only "${library%.so}.a" | awk 'NF == 3 && $3 !~ /^profctl_/')" ''
assert_contains 'pkg-config links the shared library' \
	"$(objdump -p "$WORKLOADS/installed_phase")" libprofctl.so.1

check 'the header is C99' cc -std=c99 -pedantic-errors -fsyntax-only -x c "$stage/include/profctl.h"
check 'and C++, beside the kernel interface' c++ -fsyntax-only -Werror -Wall -x c++ \
	-include include/uapi/linux/profctl.h "$stage/include/profctl.h"
finish
