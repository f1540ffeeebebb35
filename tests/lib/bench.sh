# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For benchmarks: one line a figure, beside the peer's and the target.

. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

wanted_parts=("$@")

bench_abort() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# run_parts PART...: calls "measure_a b c" for a part named a-b-c. If the benchmark has arguments,
# a part runs only if one of them is among its words, as "b" and "a-b" are.
run_parts() {
	local part wanted words

	for wanted in "${wanted_parts[@]}"; do
		[[ $(printf -- '-%s- ' "$@") = *"-$wanted-"* ]] ||
			bench_abort "there is no part '$wanted' among: $*"
	done
	for part; do
		for wanted in "${wanted_parts[@]:-$part}"; do
			[[ -$part- = *"-$wanted-"* ]] || continue
			IFS=- read -ra words <<<"$part"
			"measure_${words[0]}" "${words[@]:1}"
			break
		done
	done
}

# measure COMMAND...: sets seconds and peak_mib. The command's output is the caller's to redirect.
# shellcheck disable=SC2034
measure() {
	local start=$EPOCHREALTIME end

	/usr/bin/time -f %M -o "$TMP/.peak" "$@" || bench_abort "failed: $*"
	end=$EPOCHREALTIME
	seconds=$(calc "$end - $start")
	peak_mib=$(calc "$(<"$TMP/.peak") / 1024")
}

median() {
	printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"
}

rounded() {
	awk -v value="$1" 'BEGIN { printf (value >= 100 || value <= -100 ? "%.0f" : "%.3g"), value }'
}

require_number() {
	is_number "$2" || bench_abort "$1: '$2' is not a number"
}

verdict() {
	[ -n "$2" ] || return 0
	printf '  target <= %s: ' "$2"
	if [ "$(calc "$1 <= $2")" = 1 ]; then echo met; else echo missed; fi
}

# figure LABEL UNIT VALUE [MAXIMUM]
figure() {
	require_number "$1" "$3"
	printf '%-44s %8s %s%s\n' "$1" "$(rounded "$3")" "$2" "$(verdict "$3" "${4:-}")"
}

# compare LABEL UNIT VALUE PEER PEER_VALUE [MAXIMUM_RATIO]
compare() {
	local ratio

	require_number "$1" "$3"
	require_number "$1" "$5"
	ratio=$(calc "$3 / $5")
	require_number "$1" "$ratio"
	printf '%-44s %8s %s  %s: %s  ratio %s%s\n' "$1" "$(rounded "$3")" "$2" "$4" "$(rounded "$5")" \
		"$(rounded "$ratio")" "$(verdict "$ratio" "${6:-}")"
}
