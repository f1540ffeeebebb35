# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of region timers. It moves to the scratch folder.

. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

cd "$TMP" || exit
TIMERS=$WORKLOADS/timers

# timed WAY [AMOUNT]: runs the workload, which leaves timers.csv.
timed() {
	rm -f timers.csv
	run_timed env PROFCTL_TIMERS=timers.csv "$TIMERS" "$@"
}

# cell COLUMN TIMER: in its first row of timers.csv.
cell() {
	csv_cell timers.csv "$1" "timer=$2"
}

# outline [FILE]: NAME:CALLS for each row, after a dot for each level.
outline() {
	local file=${1:-timers.csv}

	paste <(csv_column "$file" depth) <(csv_column "$file" timer) <(csv_column "$file" calls) |
		awk -F '\t' '{ printf "%s%s%s:%s", (NR > 1 ? " " : ""), substr("........", 1, $1), $2, $3 }'
}

# assert_one_warning NAME WORDS: all that the last run said is one line with these words.
assert_one_warning() {
	if [[ $err = 'profctl: warning: '*"$2"* && $err != *$'\n'* ]]; then
		pass "$1 gets one warning"
	else
		fail "$1 gets one warning" "wanted one line with $2:" "$err"
	fi
}
