#!/bin/bash
# SPDX-License-Identifier: MIT
# The manual pages and the completion know all that --help does.
. tests/lib/tap.sh

options_in() {
	grep -oE '^ +(-., )?--[a-z0-9-]+' | grep -oE -- '--.*' | sort -u | xargs
}

# complete_line LINE: what Tab offers at its end, sorted. Words part at spaces and "=".
complete_line() {
	local COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDS COMP_CWORD COMPREPLY=()

	read -ra COMP_WORDS <<<"${1//=/ = }"
	[[ $1 != *' ' ]] || COMP_WORDS+=('')
	COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
	# compopt complains outside a real completion.
	_profctl profctl 2>/dev/null
	printf '%s\n' "${COMPREPLY[@]}" | sort -u | xargs
}

# shellcheck source=/dev/null
. /usr/share/bash-completion/bash_completion
. cli/completion.bash
scripts/install-man-pages build/profctl "$TMP/man1"
cd "$TMP" || exit

run env MANWIDTH=1000 man --warnings -l man1/profctl.1
overview=$out
assert_equal 'profctl(1) is sound roff' "$status$err" 0
for command in $(profctl --help | awk '/^  [a-z]/ && $1 != "help" { print $1 }'); do
	options=$(profctl help "$command" | options_in)
	run env MANWIDTH=1000 man --warnings -l "man1/profctl-$command.1"
	assert_equal "profctl-$command(1) is sound and has every option" \
		"$status$err $(options_in <<<"$out")" "0 $options"
	assert_contains 'profctl(1) leads to it' "$overview" "profctl-$command(1)"
	assert_equal 'Tab offers them too' "$(complete_line "profctl $command --")" "$options"
done
assert_matches 'whatis can read a page' "$(lexgrog man1/profctl-on.1)" '"profctl-on - start counting'
assert_matches 'options keep their groups' "$(MANWIDTH=1000 man -l man1/profctl-record.1)" '^ +What to profile$'
assert_matches 'views are listed' "$(MANWIDTH=1000 man -l man1/profctl-report.1)" '^ +callers FUNCTION'

touch ledger.pprof
assert_equal 'Tab offers commands' "$(complete_line 'profctl rec')" record
assert_equal 'also after help' "$(complete_line 'profctl help sy')" symbolize
assert_equal 'views and files' "$(complete_line 'profctl report led')" 'ledger ledger.pprof'
assert_equal 'a file for -o' "$(complete_line 'profctl dump -o led')" ledger.pprof
assert_equal 'formats' "$(complete_line 'profctl status --format ')" 'csv json text'
assert_equal 'a value after =' "$(complete_line 'profctl record --event=cy')" cycles
assert_equal 'engines' "$(complete_line 'profctl record --engine ')" 'auto module perf'
assert_contains 'processes' " $(complete_line 'profctl record -p ') " " $$ "
assert_equal 'nothing for a number' "$(complete_line 'profctl record --rate ')" ''
assert_equal 'nothing where no operand goes' "$(complete_line 'profctl on ')" ''
assert_equal 'the program to run' "$(complete_line 'profctl record -- lexgro')" lexgrog
finish
