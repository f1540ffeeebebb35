#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# With kernel addresses hidden even from root, profiles work and show none.
. tests/lib/recording.sh

at_exit "echo $(</proc/sys/kernel/kptr_restrict) >/proc/sys/kernel/kptr_restrict"
text=$(awk '$3 == "_stext" { print $1; exit }' /proc/kallsyms)
echo 2 >/proc/sys/kernel/kptr_restrict

run profctl record -- sh -c "$LIFETIME spin=200; dd if=/dev/urandom of=/dev/null bs=1M count=16"
assert_status 'record works' 0
view functions profctl.pprof
view pcs profctl.pprof
assert_spun 'user code has its ticks and names' spin_main 200
assert_matches 'kernel code has names' "$(csv_column pcs.csv function 'module=[kernel]')" '^[a-z_]+$'
assert_matches 'the kernel lies at the top of memory' "$text" "^$KERNEL_ADDRESS"
assert_no_kernel_address 'no such address is in a report' "$(<pcs.csv)$err"

# As a varint, an address of the top 2 GiB ends in these five bytes, as do small negative numbers.
ending=' f[89a-e] ff ff ff ff 01'
# The kernel of arm64 is anywhere in the top 128 TiB.
[ "$HOSTTYPE" = x86_64 ] || ending=' (e.|f[0-9a-e]) ff ff 01'
top_addresses=$(gzip -dc profctl.pprof | od -An -v -tx1 | tr -d '\n' | grep -oE "$ending" | wc -l)
assert_equal 'nor in the file' "$top_addresses" 0
finish
