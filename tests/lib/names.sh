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

# record_functions NAME RECORD-ARGUMENT...: records $TMP/profile.pprof, then list_functions.
record_functions() {
	rm -f "$TMP/profile.pprof"
	run profctl record -o "$TMP/profile.pprof" "${@:2}"
	assert_status "$1: record" 0
	list_functions
}

# Reads the rows once, the hottest first: starting a program for each check is slow in a guest.
list_functions() {
	profctl report functions "$TMP/profile.pprof" -o "$TMP/functions.csv" 2>/dev/null
	mapfile -t row_modules < <(csv_column "$TMP/functions.csv" module)
	mapfile -t row_functions < <(csv_column "$TMP/functions.csv" function)
	mapfile -t row_ticks < <(csv_column "$TMP/functions.csv" self)
}

# self_ticks MODULE FUNCTION [ROWS]: of the first rows that match these extended regular expressions.
self_ticks() {
	local i sum=0 rows=${3:--1}

	for i in "${!row_ticks[@]}"; do
		if ((rows)) && [[ ${row_modules[i]} =~ ^($1)$ && ${row_functions[i]} =~ ^($2)$ ]]; then
			sum=$((sum + row_ticks[i])) rows=$((rows - 1))
		fi
	done
	echo $sum
}

# assert_share NAME PERCENT MODULE FUNCTION [ROWS]: those rows have that much of the module, or more.
assert_share() {
	local all

	all=$(self_ticks "$3" '.*')
	assert_between "$1" $((all ? 100 * $(self_ticks "${@:3}") / all : 0)) "$2" 100
}

# assert_named NAME MODULE FUNCTION TICKS: it has about that many, and nearly all of its module's.
assert_named() {
	assert_between "$1: ticks" "$(self_ticks "$2" "$3")" $(($4 / 2)) $(($4 * 2)) ||
		note "$(head "$TMP/functions.csv")"
	assert_share "$1: percent of its module" 90 "$2" "$3"
}
