# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For the tests of names. Source it after tap.sh.

SAMPLE=$ROOT/tests/data/symbols/sample.c

# address_of FILE SYMBOL [DISTANCE]
address_of() {
	local value

	value=$(nm "$1" | awk -v name="$2" '$3 == name { print $1; exit }')
	printf '%x\n' $((0x${value:?no symbol $2 in $1} + ${3:-0}))
}

# frames_at FILE ADDRESS [NAMER OPTION...]: "name file:line" for each frame. Notes go in $TMP/notes.
frames_at() {
	"$WORKLOADS/namer" "${@:3}" "$1" <<<"$2" 2>"$TMP/notes" | tr '\t' ' '
}

# The same, but just the innermost name.
name_at() {
	"$WORKLOADS/namer" "${@:3}" "$1" <<<"$2" 2>"$TMP/notes" | cut -f1
}

# What frames_at gives for the label "in_inner" of the sample.
sample_frames() {
	local name

	for name in inner middle outer; do
		echo "$name $SAMPLE:$(grep -n "$name's line" "$SAMPLE" | cut -d: -f1)"
	done | paste -sd ' '
}

build_id_of() {
	readelf -n "$1" 2>/dev/null | sed -n 's/^ *Build ID: //p'
}

# file_by_build_id FOLDER FILE: copies a debug file to its place under the folder.
file_by_build_id() {
	local id

	id=$(build_id_of "$2")
	install -D "$2" "$1/.build-id/${id:0:2}/${id:2}.debug"
}

# record_functions NAME RECORD-ARGUMENT...: leaves $TMP/profile.pprof and $TMP/functions.csv.
record_functions() {
	rm -f "$TMP/profile.pprof"
	run profctl record -o "$TMP/profile.pprof" "${@:2}"
	assert_status "$1: record" 0
	list_functions
}

list_functions() {
	profctl report functions "$TMP/profile.pprof" --format csv >"$TMP/functions.csv"
}

# self_ticks COLUMN=VALUE...: of those rows of $TMP/functions.csv.
self_ticks() {
	csv_sum "$TMP/functions.csv" self "$@"
}

# assert_named NAME MODULE FUNCTION TICKS: it has about that many, and nearly all of its module's.
assert_named() {
	local ticks

	ticks=$(self_ticks module="$2" function="$3")
	assert_between "$1: ticks of $3" "$ticks" $(($4 / 2)) $(($4 * 2)) ||
		note "$(head "$TMP/functions.csv")"
	assert_between "$1: its share of $2" "$(calc "$ticks / ($(self_ticks module="$2") + 1e-9)")" 0.9 1
}
