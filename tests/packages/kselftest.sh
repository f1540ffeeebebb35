#!/bin/bash
# SPDX-License-Identifier: MIT
# The kernel's own framework builds the module's tests, and runs them against a loaded module.
# needs: build/guest/6.12/release
# timeout: 1200
. tests/lib/installed.sh

kselftest=(-C tests/kselftest LINUX="$ROOT/build/kselftest/linux")

if [ -z "${GUEST_KERNEL:-}" ]; then
	rm -rf build/kselftest
	mkdir -p build/kselftest/linux "$TMP/out"
	tar -xf "${PROFCTL_KERNELS:-build/kernels}/tools/linux.tar.xz" -C build/kselftest/linux \
		--strip-components=1 --wildcards '*/tools/testing/selftests/'{lib.mk,'kselftest*'}
	run fresh_make -C tests/kselftest
	assert_contains "it asks for the kernel's sources" "$status $err" 'set LINUX'
	check 'it builds' fresh_make "${kselftest[@]}"
	continue_in_guest
fi

tap_count=$CHECKS_SO_FAR
modprobe profctl
# A real machine has none of the tests' modules installed.
mount -t tmpfs tmpfs "/lib/modules/$RELEASE"
# "make check" runs them all; this one loads two of those modules. Kbuild is too slow to run here.
run make "${kselftest[@]}" --old-file=helpers run_tests TEST_GEN_PROGS="$ROOT/build/kselftest/hooks"
assert_matches 'a test passes' "$out" '^ok 1 selftests: .*kselftest: hooks$'
assert_matches 'under the time limit of the settings' "$out" '^# overriding timeout to 600$'
finish
