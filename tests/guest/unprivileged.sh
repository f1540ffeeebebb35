#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# What a member of group profctl may do, and what is seen of the kernel when it hides its addresses.
. tests/lib/recording.sh

admit_users "$LIFETIME"
at_exit "echo $(</proc/sys/kernel/kptr_restrict) >/proc/sys/kernel/kptr_restrict"
echo 2 >/proc/sys/kernel/kptr_restrict

run as_member profctl record -o own.pprof -- lifetime spin=300 touch=5000
assert_status 'a member records a command' 0
view functions own.pprof
assert_spun 'its code has names' spin_main 300
assert_between 'its stacks reach main' "$(csv_sum functions.csv total function=main)" \
	"$(self_ticks spin_main)" "$(csv_sum functions.csv self)"
assert_equal 'the kernel is one row' "$(csv_column functions.csv function 'module=[kernel]')" '[kernel]'

# refused NAME WORDS ARGUMENT...
refused() {
	run as_member profctl "${@:3}"
	assert_refused "$1 is refused" 1 "$2" CAP_PERFMON sudo
}

refused 'the system' 'the system' record --system --for 1s
refused "another's process" 'did not start' record --pid $$ --for 1s
refused 'kernel detail' --kernel-verbose record --kernel-verbose -- true
refused 'a named session' 'named session' init --pid $$
refused 'too high a rate' '10000 Hz' record --rate 20k -- true

profctl init --system --kernel-verbose --stacks
run as_member profctl status
assert_contains "root's session is not listed" "$out" 'there is no session'
run as_member profctl dump -s '#1'
assert_refused 'nor dumped by its number' 1 'no session #1'
profctl on
"$LIFETIME" touch=5000
profctl off
profctl dump -o root.pprof
profctl report pcs root.pprof -o pcs.csv
assert_matches 'root gets kernel names under kptr_restrict=2' \
	"$(csv_column pcs.csv function 'module=[kernel]')" '^[a-z_]+$'
assert_no_kernel_address 'but no kernel address' "$(<pcs.csv)"

run env SUDO_UID=$MEMBER SUDO_GID=$MEMBER profctl dump -o sudo.txt
assert_equal 'under sudo the file belongs to the user' "$(stat -c %u:%g sudo.txt)" $MEMBER:$MEMBER
finish
