#!/bin/bash
# SPDX-License-Identifier: MIT
# A guest that fails, warns, crashes or hangs cannot pass.
# needs: build/guest/6.12/release
# suite: long
# timeout: 600
# shellcheck disable=SC2016 # expanded in the guest
. tests/lib/tap.sh

guest() {
	run tests/vm/run --out "$TMP/out" --console "$TMP/console" "$@"
}

text=$'it\'s "$HOME" `id` \\ *\n\xff,end'
guest -- sh -c 'printf %s "$1"; echo message >/dev/stderr; echo kept >"$OUT/file"
	touch README.guest 2>"$OUT/refusal"; sleep 1000 & exit 3' sh "$text"
assert_status 'the exit status is passed on' 3
assert_equal 'arguments and output arrive intact' "$out" "$text"
assert_contains 'messages stay apart from output' "$err" message
assert_equal 'the output folder is shared' "$(<"$TMP/out/file")" kept
assert_contains 'other files are read-only' "$(<"$TMP/out/refusal")" 'Read-only file system'

guest -- sh -c 'echo "<4>WARNING: CPU: 0 PID: 1 at a test" >/dev/kmsg; dmesg --clear'
assert_status 'a kernel warning fails, even with the log cleared' 125
assert_contains 'the warning is shown' "$err" 'at a test'

guest -- sh -c 'echo c >/proc/sysrq-trigger'
assert_status 'a crash fails' 125
assert_contains 'the crash is shown' "$err" 'Kernel panic'

guest --timeout 3 -- sleep 1000
assert_status 'a guest that does not finish fails' 124
finish
