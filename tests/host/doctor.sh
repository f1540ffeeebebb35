#!/bin/bash
# SPDX-License-Identifier: MIT
# What the doctor says of programs, and how it prints. The module's faults are tried in guests.
. tests/lib/tap.sh

cd "$TMP" || exit
echo 'int main(void) { return 0; }' >main.c
cc -g -o lines main.c
cc -o names main.c
strip -o stripped names
objcopy --only-keep-debug lines lines.debug
objcopy --strip-all --add-gnu-debuglink=lines.debug lines linked
cp stripped $'red\e[31m'

run profctl doctor lines names stripped linked main.c missing $'red\e[31m'
assert_matches 'a program built with -g' "$out" '^symbols +ok +lines has names and lines$'
assert_matches 'one built without' "$out" '^symbols +note +names has names but no lines; .* -g'
assert_matches 'a stripped one' "$out" '^symbols +note +stripped is stripped'
assert_matches 'one with a debug file' "$out" '^symbols +ok +linked .*, in .*lines\.debug$'
assert_matches 'a file that is no program' "$out" '^symbols +note .*main\.c.* ELF'
assert_matches 'a missing file' "$out" '^symbols +note .*missing.*No such file'
assert_contains 'a name cannot drive the terminal' "$out" 'red\x1b[31m is stripped'

run profctl doctor -o checks.json sh
assert_contains 'a bare name is looked for on the path' "$(<checks.json)" "$(type -P sh) "
assert_equal 'the status says whether there is a problem' "$status" \
	"$(jq 'if any(.. | objects; .verdict == "problem") then 1 else 0 end' checks.json)"
run profctl doctor --format svg
assert_status 'a format for profiles is wrong usage' 2
finish
