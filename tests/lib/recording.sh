# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of recording. It moves to the scratch folder.

. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

cd "$TMP" || exit
export LIFETIME=$WORKLOADS/lifetime

# view VIEW PROFILE: writes VIEW.csv.
view() {
	rm -f "$1.csv"
	profctl report "$1" "$2" -o "$1.csv" 2>>report.log
}

# self_ticks FUNCTION: from functions.csv.
self_ticks() {
	csv_sum functions.csv self "function=$1"
}

# ledger NAME: from ledger.csv.
ledger() {
	csv_cell ledger.csv ticks "name=$1"
}

# assert_balanced NAME: ledger.csv has ticks, and each is in one place.
assert_balanced() {
	local sum=$(($(ledger user) + $(ledger kernel) + $(ledger idle) + $(ledger miss) +
		$(ledger dropped)))

	assert_between "$1" "$(ledger taken)" "$((sum > 0 ? sum : 1))" "$sum"
}

# assert_spun NAME FUNCTION MILLISECONDS: at the default rate, allowing for emulation.
assert_spun() {
	assert_between "$1" "$(self_ticks "$2")" "$(calc "$3 * 0.7")" "$(calc "$3 * 1.3")"
}

# assert_refused NAME STATUS WORDS...: the last run failed so, and said all these.
assert_refused() {
	local words

	for words in "${@:3}"; do
		[[ $err = *"$words"* ]] || { fail "$1" "'$words' is not in:" "$err"; return; }
	done
	assert_status "$1" "$2"
}

# eventually COMMAND...: tries for up to 20 seconds.
eventually() {
	local deadline=$((SECONDS + 20))

	until "$@"; do
		[ $SECONDS -lt $deadline ] || return
		sleep 0.1
	done
}

# The loader of the one session with stacks, leaving out those that only await their reaper.
loader_pid() {
	pgrep --exact --runstates R,S,D profctl-loader
}

no_loader() {
	! loader_pid >/dev/null
}
