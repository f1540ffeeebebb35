# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of the views data, layout and instructions that need no kernel.

. "$(dirname "${BASH_SOURCE[0]}")/listing.sh"

export CASES=$ROOT/tests/data/fields

# ticks_at OUTPUT BINARY [NAMER OPTION...]: a tick at each address on standard input.
ticks_at() {
	"$WORKLOADS/namer" "${@:3}" --save "$1" "$TMP/$2" >/dev/null 2>&1
}

# tick_everywhere BINARY: BINARY.pprof has a precise tick on each instruction.
tick_everywhere() {
	"${OBJDUMP:-objdump}" -d --no-show-raw-insn -j .text "$1" | sed -n 's/^ *\([0-9a-f]*\):\t.*/\1/p' |
		ticks_at "$1.pprof" "$1" --precise
}

# fields_of PROFILE FUNCTION: TYPE:FIELD of each row that has a field, sorted.
fields_of() {
	profctl report data "$1" --function "$2" -q -o fields.csv
	paste -d: <(csv_column fields.csv type) <(csv_column fields.csv field) |
		sed '/:$/d; s/<.*>//; s/^long int/long/; s/ //g' | sort
}

# cases_in SOURCE: a line for each, of the function and its fields.
cases_in() {
	sed -nE 's,^/[/*] = (.*[^/])( \*/)?$,\1,p' "$1" | sed 's, \*/$,,'
}

# assert_cases NAME BINARY SOURCE: each function accesses just the fields in its comment.
assert_cases() {
	local wrong=() words got count=0

	tick_everywhere "$2"
	while read -ra words; do
		got=$(fields_of "$2.pprof" "${words[0]}")
		[ "$got" = "$(printf '%s\n' "${words[@]:1}" | sort)" ] || wrong+=("${words[0]}: $got;")
		count=$((count + 1))
	done < <(cases_in "$3")
	assert_equal "$1: each case has its fields, and no other" "$count ${wrong[*]}" \
		"$(grep -c '^/[/*] = ' "$3") "
}

# assert_random_loops NAME BINARY SOURCE: of a source from make_accesses.py.
assert_random_loops() {
	local wrong=() right=0 function fields type names

	tick_everywhere "$2"
	while read -r function fields; do
		while IFS=: read -r type names; do
			if grep -qFf <(tr '|' '\n' <<<"$names" | sed "s/.*/ $type:& /") <<<" $fields "; then
				right=$((right + 1))
			else
				wrong+=("$function $type:$names")
			fi
		done < <(fields_of "$2.pprof" "$function" | grep -vE ':(\[several\]|[cgsnki]|sum)$')
	done < <(cases_in "$3")
	assert_equal "$1: no random loop gets a field that it lacks" "${wrong[*]}" ''
	assert_between "$1: and most get their own" $right 150 1000
}

# assert_as_pahole NAME BINARY TYPE: places and sizes of fields, and sizes of holes and padding.
assert_as_pahole() {
	local ours theirs

	ours=$(profctl report layout "$3" "$2.pprof" --format json | jq -r '
		(.layout[] | if .kind == "field" then
			"\(.field) \(8 * .offset + (.bit_offset // 0)) \(.bit_size // 8 * .size)"
		elif .kind == "hole" and .size then "hole \(.size)" else empty end),
		"size \(.profile.size) \(.profile.cache_lines)",
		(.profile.padding_bytes | select(. > 0) | "padding \(.)")')
	theirs=$(pahole -C "$3" "$2" | sed -nE '
		s/.* (\w+):([0-9]+); +\/\* +([0-9]+): *([0-9]+) .*/bits \1 \3 \4 \2/p
		s/.* (\w+)(\[[0-9]*\])*; +\/\* +([0-9]+) +([0-9]+) \*\/.*/bytes \1 \3 \4/p
		s/.*XXX ([0-9]+) bytes? hole.*/hole \1/p
		s/.*\/\* size: ([0-9]+), cachelines: ([0-9]+).*/size \1 \2/p
		s/.*\/\* padding: ([0-9]+).*/padding \1/p
		s/.*\/\* bit_padding: ([0-9]+).*/spare \1/p' | awk '
		$1 == "spare" { if ($2 >= 8) print "padding", int($2 / 8); next }
		$1 == "bits" { print $2, 8 * $3 + $4, $5; next }
		$1 == "bytes" { print $2, 8 * $3, 8 * $4; next } { print }')
	assert_equal "$1: $3 is laid out as pahole has it" "$ours" "${theirs:-nothing}"
}
