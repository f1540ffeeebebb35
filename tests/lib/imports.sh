# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of other tools' files. They run in the scratch folder.
. tests/lib/tap.sh

export SAVED=$ROOT/tests/fuzz/corpus/import
cd "$TMP" || exit

# rows 'VIEW FILE [OPTION...]' COLUMN...: those cells, a line for each row, sorted.
rows() {
	local arguments

	read -ra arguments <<<"$1"
	profctl report "${arguments[@]}" --format json |
		jq -r --args 'del(.profile, .ledger) | .[] | arrays | .[] | objects |
			[.[$ARGS.positional[]] | values] | join(" ")' "${@:2}" | LC_ALL=C sort
}

# assert_rows NAME 'VIEW FILE [OPTION...]' 'COLUMN...' ROW...
assert_rows() {
	local columns

	read -ra columns <<<"$3"
	assert_equal "$1" "$(rows "$2" "${columns[@]}")" "$(printf '%s\n' "${@:4}" | LC_ALL=C sort)"
}

# refuses NAME FILE WORDS...
refuses() {
	run profctl report "$2"
	assert_refused "$1" 1 "${@:3}"
}
