#!/bin/bash
# SPDX-License-Identifier: MIT
# What PostgreSQL and Redis wait for, with the module.
# x86-only: the arm64 root has neither PostgreSQL nor Redis
# guest: quick
# suite: long
# timeout: 400
. tests/lib/stacks.sh

# A loop device makes its writers wait, as a disk in memory would not.
DISK=$TMP/disk
modprobe -a loop crc32c_generic ext4
truncate -s 64M image
mkfs.ext4 -q image
mkdir "$DISK"
mount -o loop image "$DISK"
at_exit "umount $DISK"
chmod 777 "$DISK"
. "$ROOT/tests/lib/servers.sh"
finish
