# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of stacks. A PATTERN is an extended regular expression for a whole folded stack.

. "$(dirname "${BASH_SOURCE[0]}")/recording.sh"

export FRAMES=$WORKLOADS/frames
# From the entry to main. Some of libc's frames have no name.
export MAIN='_start;([^;]+;){1,3}main'
# What the kernel may add to any stack, as when an interrupt's work is sampled.
export KERNEL_WORK='(;asm_.*)?'

stacks=()

# read_stacks PROFILE: for the functions below.
read_stacks() {
	mapfile -t stacks < <(profctl report "$1" --format folded 2>>report.log)
}

# stacks_like PATTERN [EXCEPTION]: sets ticks to their sum, and matched to their lines.
stacks_like() {
	local wanted="^($1) [0-9]+$" unwanted="^(${2:-}) [0-9]+$" line

	ticks=0 matched=()
	while IFS= read -r line; do
		matched+=("$line")
		ticks=$((ticks + ${line##* }))
	done < <(printf '%s\n' "${stacks[@]}" | grep -E -- "$wanted" | grep -vE -- "$unwanted")
}

# assert_stack NAME PATTERN TICKS: at least so many have such a stack.
assert_stack() {
	stacks_like "$2"
	if [ $ticks -ge "$3" ]; then
		pass "$1 ($ticks)"
	else
		stacks_like '.*;spin'
		fail "$1" "fewer than $3 ticks match $2; those in spin are:" "${matched[@]}"
	fi
}

# assert_no_stack NAME PATTERN [EXCEPTION]
assert_no_stack() {
	stacks_like "${@:2}"
	if [ ${#stacks[@]} != 0 ] && [ $ticks = 0 ]; then
		pass "$1"
	else
		fail "$1" "of ${#stacks[@]} stacks, these should not be:" "${matched[@]}"
	fi
}

# assert_complete NAME PROFILE PERCENT: of all its ticks, misses and drops too.
assert_complete() {
	view ledger "$2"
	assert_between "$1" "$(calc "100 * $(ledger complete_stacks) / $(ledger taken)")" "$3" 100
}
