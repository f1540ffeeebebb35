# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For the tests of text that has been replaced by a copy. Source it after stacks.sh.

MOVED_STACK="$MAIN;take_step;call_spin;spin_moved"

# as_moved NAME [VARIANT]: a copy of the workload, which has its own row in reports.
as_moved() {
	cp "$WORKLOADS/names-moved${2:-}" "$1"
}

# read_moved PROFILE
read_moved() {
	view functions "$1"
	read_stacks "$1"
}

# assert_moved NAME PROGRAM [MODULE]: most of its spin of 150 ms has the file's name.
assert_moved() {
	assert_between "$1" \
		"$(csv_sum functions.csv self "module=${3:-$2}" function=spin_moved)" 75 1000
}

# assert_anonymous NAME PROGRAM
assert_anonymous() {
	assert_between "$1" "$(csv_sum functions.csv self "module=[anon:$2]")" 75 1000
}

# The spins have whole stacks, and the impostor never has its victim's name.
assert_moved_stacks() {
	assert_no_stack 'all their stacks are whole' '.*;spin_moved' "$MOVED_STACK"
	assert_no_stack 'other code never has the names' '.*victim.*'
}
