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
