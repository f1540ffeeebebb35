#!/bin/bash
# SPDX-License-Identifier: MIT
# A session does not keep the disk space of deleted programs. The guest's clock counts instructions,
# so the time that this takes does not depend on the host.
# guest: icount
. tests/lib/recording.sh

BOUND_MS=3000
SMALL=10

# assert_space_returns NAME COUNT PROGRAM
assert_space_returns() {
	run "$WORKLOADS/copies" delete "$2" disk "$3" 10
	assert_between "$1: milliseconds until the space is back" "${out:-$err}" 0 $BOUND_MS
}

mkdir disk
mount -t tmpfs -o size=64M tmpfs disk
at_exit 'umount --lazy disk'
# With a build ID, one copy that the session still has would lend its names to all.
objcopy --remove-section .note.gnu.build-id "$WORKLOADS/names-spin" small
cp "$WORKLOADS/names-decoy" large
truncate -s 16M large

profctl init --system
profctl on
assert_space_returns 'small programs' $SMALL small
assert_space_returns 'programs larger than the budget' 3 large
assert_between 'the session keeps within that budget' "$(status_of default memory_used)" 1 \
	"$(status_of default memory)"
profctl dump -o deleted.pprof 2>dump.log
profctl free
view functions deleted.pprof
assert_equal 'each small program keeps its names' \
	"$(csv_column functions.csv module function=spin_original | sort -u | wc -l)" $SMALL
assert_spun 'for all of its ticks' spin_original $((SMALL * 10))
finish
