#!/bin/bash
# SPDX-License-Identifier: MIT
# report data on arm64 code from both compilers, and on random loops.
# suite: long
# timeout: 600
. tests/lib/fields.sh

OBJDUMP=aarch64-linux-gnu-objdump
clang=(clang --target=aarch64-linux-gnu)
gcc=("${PROFCTL_KERNELS:-$ROOT/build/kernels}/arm64-root/bin/aarch64-linux-gnu-gcc")

sed 's/= local .*\*/= local */' "$CASES/cases.c" >expected.c
"$ROOT/tests/lib/make_accesses.py" 2 100 >random.c

# check_builds NAME COMMAND...
check_builds() {
	local options

	for options in '-O2 -mbranch-protection=standard' '-O3 -fno-pie -no-pie' '-Os -fomit-frame-pointer'; do
		# shellcheck disable=SC2086 # several words
		"${@:2}" $options -g -Wl,--build-id -o cases "$CASES/cases.c"
		assert_cases "$1 $options" cases expected.c
		# shellcheck disable=SC2086 # several words
		"${@:2}" $options -w -g -Wl,--build-id -o random random.c
		assert_random_loops "$1 $options" random random.c
	done
}

check_builds clang "${clang[@]}"
if [ -x "${gcc[0]}" ]; then
	check_builds gcc "${gcc[@]}"
else
	skip gcc "there is no cross compiler; run 'make arm64'"
fi
finish
