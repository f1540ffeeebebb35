#!/bin/bash
# SPDX-License-Identifier: MIT
# The journals of a killed recorder are removed by a later one, and nothing else is.
. tests/lib/events.sh

# start NAME: a recorder whose command waits for a line in the FIFO NAME. Sets recorder and journals.
start() {
	mkfifo "$1" "$1.ready"
	# shellcheck disable=SC2016
	profctl record --no-ticks --heap -o "$1.pprof" -- \
		sh -c 'echo "$PROFCTL_EVENTS" >"$0.ready"; read -r line <"$0"' "$1" 2>"$1.err" &
	recorder=$!
	journals=$(<"$1.ready")
}

kill_recorder() {
	kill -KILL "$recorder"
	wait "$recorder" 2>/dev/null
}

count_files() {
	find "$1" -type f 2>/dev/null | wc -l
}

start alive
alive_recorder=$recorder alive_journals=$journals
start killed
kill_recorder
assert_equal 'a killed recorder leaves its journal' "$(count_files "$journals")" 1

collect --heap -- true
assert_status 'the next recording succeeds' 0
check "and removes it, though the killed one's command still runs" test ! -e "${journals%/*}"
echo >killed
assert_equal "a living recorder's journal stays" "$(count_files "$alive_journals")" 1
echo >alive
wait "$alive_recorder"
assert_lacks 'and its profile is whole' "$(<alive.err)" incomplete
assert_equal 'then nothing is left' "$(ls -A "$TMPDIR")" ''

UUID=00000000-0000-4000-8000-000000000000
mkdir -p "$TMPDIR/profctl-backup/$UUID" "elsewhere/$UUID" precious
touch "$TMPDIR/profctl-backup/$UUID/file" "elsewhere/$UUID/file" elsewhere/recorder.lock precious/file
ln -s "$TMP/elsewhere" "$TMPDIR/profctl-linked"
start linking
kill_recorder
echo >linking
ln -s "$TMP/precious" "$journals/link"
ln -s "$TMP/precious" "${journals%/*}/$UUID"
collect --heap -- true
check 'a folder of a like name that has no lock file stays' test -e "$TMPDIR/profctl-backup/$UUID/file"
assert_equal 'a link in place of the folder is not followed' "$(count_files elsewhere)" 2
check 'nor are links inside it' test -e precious/file -a ! -e "$journals"

start foreign
kill_recorder
echo >foreign
if chown 12345 "${journals%/*}" 2>/dev/null; then
	collect --heap -- true
	assert_equal "root leaves another user's journals" "$(count_files "$journals")" 1
else
	skip "root leaves another user's journals" 'it takes root'
fi
finish
