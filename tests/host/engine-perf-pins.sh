#!/bin/bash
# SPDX-License-Identifier: MIT
# The perf engine lets go of a program's file soon after the program ends, and keeps its names.
if [ -z "${OWN_MOUNTS:-}" ] && unshare --mount true 2>/dev/null; then
	OWN_MOUNTS=1 exec unshare --mount "$0"
fi
. tests/lib/perf.sh

# shellcheck disable=SC2317 # check and eventually call it
holds() {
	find "/proc/$recorder/fd" -lname "$TMP/$1*" | grep -q .
}

# shellcheck disable=SC2317
lets_go_of() {
	! holds "$1"
}

# start PROGRAM [OPTION...]: watches a shell that runs PROGRAM to its end and then waits for finish_watch.
start() {
	rm -rf profiles spun leave stop
	cp "$LIFETIME" "$1"
	profctl watch -o profiles --every 1h "${@:2}" -- \
		sh -c "./$1 spin=200 create=spun await=leave; $LIFETIME await=stop" 2>watch.log &
	recorder=$!
	eventually test -e spun
	eventually holds "$1"
}

finish_watch() {
	touch stop
	wait "$recorder"
	view functions profiles/*.pprof
}

start deleted
rm deleted
sleep 1.5
check 'a file is held while it runs' holds deleted
touch leave
check 'a deleted one is let go once it has exited' eventually lets_go_of deleted
finish_watch
assert_spun 'and keeps its names' spin_main 200

objcopy --remove-section .note.gnu.build-id "$LIFETIME" without-id
LIFETIME=$TMP/without-id start plain
rm plain
touch leave
eventually lets_go_of plain
finish_watch
assert_spun 'also if it has no build ID' spin_main 200

truncate -s 1M padding
cat "$LIFETIME" padding >large
LIFETIME=$TMP/large
chmod +x large
start too-large --memory 1M
rm too-large
touch leave
check 'so is one that there is no room to copy' eventually lets_go_of too-large
finish_watch
assert_contains 'whose lack of names is explained' "$(profctl report profiles/*.pprof)" \
	'too-large could not be read'

mkdir disk
if [ -n "${OWN_MOUNTS:-}" ] && mount -t tmpfs none disk; then
	start disk/program
	touch leave
	check 'the file system of a program that has exited can be unmounted' eventually umount disk
	finish_watch
	assert_spun 'and the program keeps its names' spin_main 200
else
	skip 'unmounting' 'this user may not mount'
fi
finish
