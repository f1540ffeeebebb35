# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of --races. The planted bugs are in tests/data/races/racy.c.

# shellcheck source=tests/lib/events.sh
. "$(dirname "${BASH_SOURCE[0]}")/events.sh"

racy=$ROOT/tests/data/races/racy.c
# The sanitizer's own symbolizer would take most of the time.
export TSAN_OPTIONS=symbolize=0

# sanitize COMPILER OUTPUT ARGUMENT...
sanitize() {
	"$1" -O1 -g -fsanitize=thread -o "${@:2}" || fail "$1 builds $2"
}

# The line of racy.c that ends in this comment.
line_of() {
	grep -n "/\* $1 \*/" "$racy" | cut -d: -f1
}

# cells 'COLUMN...' [COLUMN=VALUE...]: of the first such row of races.csv, with spaces between.
cells() {
	local column found=()

	for column in $1; do
		found+=("$(csv_cell races.csv "$column" "${@:2}")")
	done
	echo "${found[*]}"
}

# pairs [ARGUMENT...]: "function/other_function" of each race, sorted.
pairs() {
	profctl report races "$@" -q --format json 2>&1 |
		jq -r '[.races[] | "\(.function)/\(.other_function)"] | sort | join(" ")'
}

# check_with_ticks PROGRAM: either engine goes on naming the code that --races has changed.
check_with_ticks() {
	run profctl record --races -- "./$1" global
	assert_status "$1: the sanitizer's exit status is passed on" 66
	assert_equal "$1: races go with ticks" "$(pairs profctl.pprof)" audit/deposit
	view ledger
	assert_between "$1: which are counted" "$(csv_cell ledger.csv ticks name=taken)" 1 1000000
	assert_lacks "$1: and nothing is missing or stale" "$(profctl report --value samples)" Warning
}
