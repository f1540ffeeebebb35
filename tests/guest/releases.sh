#!/bin/bash
# SPDX-License-Identifier: MIT
# The CLI and the examples of each release work with today's module and library.
# x86-only: no release has run on arm64
# guest: newest
# needs: build/tests/workloads/released-programs
# shellcheck disable=SC2317 # for_each_release calls it
. tests/lib/stacks.sh
. "$ROOT/tests/lib/releases.sh"

# assert_phase_works NAME old|today LIBRARY_FOLDER: the library has that CLI write its dump.
assert_phase_works() {
	rm -f phase.txt
	check "$version: its example runs with $1" "$2" env LD_LIBRARY_PATH="$3" "$release/examples/phase"
	assert_matches 'and writes tick tables' "$(<phase.txt)" '^ +0x[0-9a-f]+ +[0-9,]+ .*% +random(_r)?$'
}

try_release() {
	assert_drives_module "$version's CLI" old
	assert_phase_works "today's library and CLI" today "$TODAYS_LIBRARY"
	assert_phase_works "today's library and its own CLI" old "$TODAYS_LIBRARY"
	assert_phase_works "its own library and today's CLI" today "$release/build/user/.libs"
}

for_each_release try_release
finish
