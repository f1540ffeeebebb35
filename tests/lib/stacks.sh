# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of stacks. A PATTERN is an extended regular expression for a whole folded stack.

. "$(dirname "${BASH_SOURCE[0]}")/recording.sh"

export FRAMES=$WORKLOADS/frames
# From the entry to main. Some of libc's frames have no name.
export MAIN='_start;([^;]+;){1,3}main'
# What the kernel may add to any stack, as when an interrupt's work is sampled, and how a
# system call enters it.
if [ "$HOSTTYPE" = x86_64 ]; then
	export KERNEL_WORK='(;asm_.*)?' SYSTEM_CALL='entry_SYSCALL_64[^;]*;do_syscall_64'
else
	export KERNEL_WORK='(;el0t_64_.*)?' SYSTEM_CALL='el0t_64_sync;el0t_64_sync_handler;el0_svc'
fi

# read_stacks PROFILE: for the functions below. The shell would read it a byte at a time.
read_stacks() {
	profctl report "$1" --format folded >"$TMP/stacks.folded" 2>>report.log
}

# stacks_like PATTERN [EXCEPTION]: prints their lines.
stacks_like() {
	grep -aE -- "^($1) [0-9]+$" "$TMP/stacks.folded" | grep -avE -- "^(${2:-}) [0-9]+$"
}

# assert_stack NAME PATTERN TICKS: at least so many have such a stack.
assert_stack() {
	local ticks

	ticks=$(stacks_like "$2" | awk '{ sum += $NF } END { print sum + 0 }')
	if [ "$ticks" -ge "$3" ]; then
		pass "$1 ($ticks)"
	else
		fail "$1" "$ticks ticks match $2, fewer than $3; those in spin are:" \
			"$(stacks_like '.*;spin' | sed -E 's/^(.{150}).{10,}(.{150})$/\1...\2/')"
	fi
}

# assert_no_stack NAME PATTERN [EXCEPTION]
assert_no_stack() {
	local unwanted

	unwanted=$(stacks_like "${@:2}")
	if [ -s "$TMP/stacks.folded" ] && [ -z "$unwanted" ]; then
		pass "$1"
	else
		fail "$1" "there are no stacks, or these should not be:" "$unwanted"
	fi
}

# assert_complete NAME PROFILE PERCENT: of all its ticks, misses and drops too.
assert_complete() {
	view ledger "$2"
	assert_between "$1" "$(calc "100 * $(ledger complete_stacks) / $(ledger taken)")" "$3" 100
}
