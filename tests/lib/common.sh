# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What tests and benchmarks share: the environment, a scratch folder, arithmetic and CSV.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
export ROOT=$PWD
# An arm64 guest has programs of its own.
[ -n "${GUEST_KERNEL:-}" ] || BUILD=$ROOT/build
export PATH=$BUILD/bin:$PATH
export WORKLOADS=$BUILD/tests/workloads
export LC_ALL=C.UTF-8
# No test asks a real server for debug information, or writes to the user's cache.
unset DEBUGINFOD_URLS
TMP=$(mktemp -d) || exit
export XDG_CACHE_HOME=$TMP/cache

exit_commands=()

# at_exit COMMAND: shell text to run when the script ends; the last one given runs first.
at_exit() {
	exit_commands=("$1" "${exit_commands[@]}")
}

run_exit_commands() {
	local text

	for text in "${exit_commands[@]}"; do
		eval "$text"
	done
	rm -rf "$TMP"
}
trap run_exit_commands EXIT

# eventually COMMAND...: tries for up to 20 seconds.
eventually() {
	local deadline=$((SECONDS + 20))

	until "$@"; do
		[ $SECONDS -lt $deadline ] || return
		sleep 0.1
	done
}

has_pmu() {
	[ -e /sys/bus/event_source/devices/cpu ] || compgen -G '/sys/bus/event_source/devices/armv*' >/dev/null
}

# calc EXPRESSION: floating-point arithmetic, as in calc "$a / $b".
calc() {
	awk "BEGIN { OFMT = \"%.10g\"; print ($1) }"
}

is_number() {
	[[ $1 =~ ^[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$ ]]
}

# csv_column FILE COLUMN [KEY_COLUMN=VALUE...]: the cells of the rows that match, a line each.
# A FILE of "-" is standard input.
csv_column() {
	LC_ALL=C awk -f "$ROOT/tests/lib/csv.awk" -- "$@"
}

# The first of those cells. Fails if there is none.
csv_cell() {
	LC_ALL=C awk -v mode=first -f "$ROOT/tests/lib/csv.awk" -- "$@"
}

# Their sum, which is 0 if there is none. Prints nothing if a column is missing.
csv_sum() {
	LC_ALL=C awk -v mode=sum -f "$ROOT/tests/lib/csv.awk" -- "$@"
}
