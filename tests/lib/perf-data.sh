# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of files that the real perf writes. It skips them where this user may open no events.

. "$(dirname "${BASH_SOURCE[0]}")/perf.sh"

# perf's cache is in the home folder.
export HOME=$TMP
unset PERF_BUILDID_DIR

# perf_record FILE ARGUMENT...: perf takes a second to end unless it is spared watching for BPF.
perf_record() {
	perf record --quiet --no-bpf-event -o "$1" "${@:2}"
}

# perf_sum FILE samples|period SORT_KEY [ROW]: from perf's own report, over all events.
perf_sum() {
	perf report -i "$1" --stdio --quiet --no-children -g none -t '|' -F "${2%s},$3" 2>>perf.log |
		awk -F '|' -v row="${4:-}" '
			{ sub(/^ *(\[.\] )?/, "", $2); sub(/ *$/, "", $2) }
			row == "" || $2 == row { sum += $1 }
			END { printf "%.0f\n", sum }'
}

# total PROFILE VALUE: the sum of that value.
total() {
	profctl report modules "$1" --value "$2" --format csv 2>>report.log | csv_sum - self
}

# assert_as_perf NAME FILE FUNCTION [PERF_FILE]: all samples, and those of the function.
assert_as_perf() {
	local own

	views "$2"
	own=$(perf_sum "${4:-$2}" samples sym "$3")
	[ "$own" -gt 0 ] || { fail "$1" "perf has no samples in $3" "$(<perf.log)"; return; }
	assert_equal "$1" "$(($(ledger taken) - $(ledger dropped))) in all, $(self_ticks "$3") in $3" \
		"$(perf_sum "${4:-$2}" samples sym) in all, $own in $3"
}

# assert_unnamed NAME FILE REASON: the ticks of ./app have no name, and the report says why.
assert_unnamed() {
	views "$2"
	run profctl report functions "$2"
	assert_between "$1: its ticks are kept" "$(self_ticks '[app]')" 10 100000
	assert_lacks "$1: no name" "$(csv_column functions.csv function module=app)" spin_
	assert_contains "$1: the reason" "$(tr -s ' \n' ' ' <<<"$out $err")" "$3"
}
