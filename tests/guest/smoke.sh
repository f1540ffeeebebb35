#!/bin/bash
# SPDX-License-Identifier: MIT
# The five commands and record, from an unloaded module to names, on every kernel.
. tests/lib/recording.sh

head -c 300k "$(type -P bash)" >big.file
rmmod profctl

check 'init loads the module' profctl init --system --kernel-verbose
check on profctl on
xz -6 big.file
check off profctl off
check dump profctl dump -o ticks.txt
profctl dump -o ticks.csv
check free profctl free

text=$(<ticks.txt)
assert_matches 'the file opens with the ledger' "${text%%$'\n'*}" '^Ledger'
assert_matches 'the code modules follow' "${text#*$'\nModules\n'}" '%.* liblzma\.so'
assert_matches 'liblzma has a table' "$text" '^liblzma\.so.*: [0-9,]+ ticks'
assert_matches 'so has the kernel' "$text" '^\[kernel\]: [0-9,]+ ticks'
assert_matches 'of offset, ticks, percent and function' "$text" '^ +Offset +Ticks +Percent .*Function$'
assert_matches 'stripped code is grouped into functions' "$text" '^ +0x[0-9a-f]+ +[0-9,]+ .*% +fn@0x'
assert_matches 'kernel code has names' "$(csv_column ticks.csv function 'module=[kernel]')" '^[a-z_]+$'
assert_no_kernel_address 'no kernel address shows' "$text"

run profctl record -- "$LIFETIME" spin=300
assert_status record 0
assert_matches 'it prints the hottest functions' "$err" '%.* spin_main$'
view functions profctl.pprof
view ledger profctl.pprof
assert_balanced 'the ledger balances'
# Its total, since the interrupts that it takes count as its CPU time too.
assert_ticks 'the ticks are where the time went' \
	"$(csv_sum functions.csv total function=spin_main)" spin_main 300
assert_between 'their stacks reach main' "$(csv_sum functions.csv total function=main)" \
	"$(self_ticks spin_main)" "$(ledger taken)"
finish
