#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# Whose folder the cache of unwind tables goes in, and that the loader keeps no file open.
. tests/lib/recording.sh

count_entries() {
	find "$1/profctl/unwind" -type f 2>/dev/null | wc -l
}

# record_whole NAME [ENVIRONMENT...]
record_whole() {
	run env "${@:2}" profctl record -- "$LIFETIME" spin=200
	view functions profctl.pprof
	assert_between "$1: stacks reach main" "$(csv_sum functions.csv total function=main)" \
		"$(($(self_ticks spin_main) ? $(self_ticks spin_main) : 1))" "$(csv_sum functions.csv self)"
}

record_whole 'first run'
entries=$(stat -c '%n %i' "$XDG_CACHE_HOME"/profctl/unwind/*)
assert_contains 'the loader fills the cache' "$entries" unwind/
record_whole 'second run'
assert_equal 'and then leaves those entries as they are' \
	"$(cut -d ' ' -f 1 <<<"$entries" | xargs stat -c '%n %i')" "$entries"

# As sudo leaves things when it keeps HOME.
mkdir own
install -d -o $MEMBER member member/.cache
echo "root:x:0:0::$TMP/own:/bin/sh" >passwd
mount --bind passwd /etc/passwd
at_exit 'umount /etc/passwd'
record_whole "with another user's HOME" -u XDG_CACHE_HOME HOME="$TMP/member"
assert_equal "root puts nothing in that user's home" "$(ls -A member/.cache)" ''
check 'but uses its own' test "$(count_entries own/.cache)" -gt 0

mkdir disk
mount -t tmpfs -o ro none disk
record_whole 'with a read-only cache' XDG_CACHE_HOME="$TMP/disk"
mount -o remount,rw disk
cp "$LIFETIME" disk/program
XDG_CACHE_HOME=$TMP/disk profctl init --system --stacks --no-pin
profctl on
disk/program spin=200
check 'a lasting loader fills the cache too' eventually test -d disk/profctl/unwind
check 'and holds neither it nor the program' eventually umount disk
profctl free
finish
