# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Types the commands of Documentation/guide.md, which are its lines that start with "    $ ".

. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

GUIDE=$ROOT/Documentation/guide.md
cd "$TMP" || exit

# The tests have the privilege already, or are skipped.
sudo() {
	"$@"
}

# commands_under HEADING
commands_under() {
	awk -v heading="## $1" '/^## / { is_in = $0 == heading } is_in && sub(/^    \$ /, "")' "$GUIDE"
}

# follow HEADING PATTERN...: runs that section's commands in this shell. Each must succeed, and print
# a line that matches the next pattern, or nothing if that is empty. The log gets all that they print.
follow() {
	local commands patterns=("${@:2}") index

	mapfile -t commands < <(commands_under "$1")
	assert_equal "$1 Each command has a check" ${#commands[@]} ${#patterns[@]} || return
	for index in "${!commands[@]}"; do
		run eval "${commands[index]}"
		note "\$ ${commands[index]}" "$out$err"
		assert_status "${commands[index]}" 0
		if [ -n "${patterns[index]}" ]; then
			assert_matches 'it shows what the guide says' "$out"$'\n'"$err" "${patterns[index]}"
		else
			assert_equal 'it prints nothing' "$out$err" ''
		fi
	done
}
