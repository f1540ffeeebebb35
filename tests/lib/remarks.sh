# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For the tests of optimisation records. They work in $TMP, with the sources in src/.
. tests/lib/tap.sh

may_count user || skip_all "$refusal"
cp -r tests/data/remarks "$TMP/src"
cd "$TMP" || exit

# shellcheck disable=SC2034
FLAGS=(-O3 -g -fsave-optimization-record)

# line_of MARK [FILE]
line_of() {
	grep -n "<$1>" "$TMP/src/${2:-kernels.c}" | cut -d: -f1
}

# record PROGRAM: to PROGRAM.pprof.
record() {
	profctl record --bucket 1 -o "$1.pprof" -- "./$1" >/dev/null 2>&1
}

# rank PROFILE [OPTION...]: to remarks.csv, as "run" would.
rank() {
	rm -f remarks.csv
	run profctl report remarks "$@" -o remarks.csv
}

# loop_cell COLUMN: of the loop in carried().
loop_cell() {
	csv_cell remarks.csv "$1" kind=vectorize "line=$(line_of carried)"
}

# assert_record NAME PROFILE RECORD [OPTION...]: the remarks on carried() come from that file.
assert_record() {
	local json

	json=$(profctl report remarks "$2" "${@:4}" --function carried --format json 2>&1)
	assert_contains "$1" "$json" "\"$TMP/$3\""
	rank "$2" "${@:4}"
	assert_contains 'and its loop is ranked' "$(loop_cell remark)" 'loop not vectorized: '
}
