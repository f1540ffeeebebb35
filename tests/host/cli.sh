#!/bin/bash
# SPDX-License-Identifier: MIT
# Dispatch, help and wrong usage, for every command in the table.
. tests/lib/tap.sh

run profctl --version
assert_matches 'the version is printed' "$out" '^profctl [0-9]+\.[0-9]+\.[0-9]+$'
run profctl
assert_equal 'no command is wrong usage, and prints no data' "$status:$out" 2:
run profctl frobnicate
assert_status 'an unknown command is wrong usage' 2
assert_contains 'it is named' "$err" "unknown command 'frobnicate'"
run sh -c 'profctl --help >/dev/full'
assert_status 'output that is lost is a failure' 1

for command in $(profctl --help | awk '/^  [a-z]/ && $1 != "help" { print $1 }'); do
	run profctl help "$command"
	assert_matches "$command has help" "$out" "^ +profctl $command "
	run profctl "$command" --frobnicate
	assert_matches "$command refuses an unknown option" "$status $err" '^2 profctl: .*--frobnicate'
done
finish
