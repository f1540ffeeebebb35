#!/bin/bash
# SPDX-License-Identifier: MIT
# Pins on a real disk: they lead to files that the caches have forgotten, and are in nobody's way.
# guest: icount
# suite: long
. tests/lib/recording.sh

DISK=/dev/ram0

forget_caches() {
	sync
	echo 3 >/proc/sys/vm/drop_caches
}

# assert_has_names NAME MODULE
assert_has_names() {
	profctl dump -o disk.pprof 2>dump.log
	view functions disk.pprof
	assert_between "$1" "$(csv_sum functions.csv self "module=$2" function=spin_original)" 45 55
}

modprobe brd rd_nr=1 rd_size=524288
modprobe -a crc32c_generic ext4
mkfs.ext4 -q -O ^has_journal $DISK
mkdir disk
mount $DISK disk
# With a build ID, one copy that the session still has would lend its names to all.
for name in moved deleted large; do
	objcopy --remove-section .note.gnu.build-id "$WORKLOADS/names-spin" disk/$name
done
mkdir disk/before
mv disk/moved disk/before
# More than a quarter of the budget, and less than 1/64 of the free space.
truncate -s 4M disk/large

profctl init --system
profctl on
for program in before/moved deleted large; do
	disk/$program 50
done
profctl off

mv disk/before disk/after
forget_caches
assert_has_names 'a file that no path and no cached name leads to' moved

forget_caches
rm disk/deleted
assert_has_names 'a deleted file that had to be read from the disk' deleted
assert_contains 'is kept as a copy' "$(profctl status)" 'deleted (a copy)'

rm disk/large
assert_has_names 'one that is too large to copy stays for a while' large
sleep 6
check 'and then no longer keeps the disk from being made read-only' mount -o remount,ro disk
profctl dump -o ticks.csv 2>dump.log
assert_matches 'a warning says what became of it' "$(tr -s '\n ' ' ' <dump.log)" \
	'large could not be read .* no copy could be kept: raise --memory'

check 'the disk can be unmounted' umount disk
check 'and is shut down by then, and whole' e2fsck -fp $DISK
profctl free
finish
