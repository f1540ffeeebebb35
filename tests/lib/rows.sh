# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of reports on profiles whose numbers are known. They run in $TMP.

. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

cd "$TMP" || exit

# rows COLUMN[,COLUMN...] ARGUMENT...: those columns of a report, as "a b, c d".
rows() {
	local column columns=()

	profctl report "${@:2}" -o rows.csv 2>rows.err || return
	for column in ${1//,/ }; do
		csv_column rows.csv "$column" >"rows.$column"
		columns+=("rows.$column")
	done
	paste -d ' ' "${columns[@]}" | paste -sd , | sed 's/,/, /g'
}

expect() {
	assert_equal "$1" "$(rows "${@:3}")" "$2"
}

refuses() {
	run profctl report "${@:3}"
	assert_equal "${*:3}: status and no output" "$status$out" "$1"
	assert_contains "${*:3}: the reason" "$err" "$2"
}
