# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2034
# profctl watch on the whole system, while ever new programs start, end and are deleted.

CHURN_RATE=250
# The ticks that are overdue when the session is turned off are never taken.
CHURN_SLACK=30

churn() {
	local number

	for ((number = 0; ; number++)); do
		[ ! -e "$TMP/stop" ] || break
		cp "$WORKLOADS/names-spin" "$TMP/program-$number"
		"$TMP/program-$number" 10
		rm "$TMP/program-$number"
		echo >>"$TMP/programs"
	done
}

# await_intervals WATCHER INTERVALS PROGRAMS
await_intervals() {
	local files=() ended=()

	while [ ${#files[@]} -lt "$2" ] || [ ${#ended[@]} -lt "$3" ]; do
		kill -0 "$1" && sleep 0.2 || return
		files=("$TMP"/intervals/*.pprof)
		mapfile ended <"$TMP/programs"
	done
}

# resting_kib WATCHER: at this pace it is nearly always writing an interval, so that takes many looks.
resting_kib() {
	awk -v status="/proc/$1/status" 'BEGIN {
		for (looks = 0; looks < 200; looks++) {
			while ((getline <status) > 0)
				if ($1 == "RssAnon:" && (!looks || $2 < least))
					least = $2
			close(status)
		}
		print least
	}'
}

# look WATCHER INDEX: each is the least of several looks, as an interval in progress holds more.
look() {
	local _

	for _ in 1 2 3; do
		profctl status --format csv >"$TMP/status.csv"
		echo "$(resting_kib "$1")" \
			"$(($(csv_cell "$TMP/status.csv" memory_used) / 1024))" \
			"$(csv_cell "$TMP/status.csv" pins)"
	done | awk '{ for (i = 1; i <= NF; i++) if (NR == 1 || $i < least[i]) least[i] = $i }
		END { print least[1], least[2], least[3] }' >"$TMP/look"
	read -r "own_kib[$2]" "kernel_kib[$2]" "pins[$2]" <"$TMP/look"
}

# watch_churn INTERVALS: sets the arrays own_kib, kernel_kib and pins, early and at the end; and
# intervals, programs, in_files (their ticks), told (watch's total) and due (by the clock).
watch_churn() {
	local watcher churner

	declare -ga own_kib kernel_kib pins
	# An emulated CPU would take most of a second to name all else in each interval.
	PROFCTL_DEBUG_DIRS=$TMP/none profctl watch --system --rate $CHURN_RATE --every 10ms \
		--only program -o "$TMP/intervals" 2>"$TMP/watch.log" &
	watcher=$!
	: >"$TMP/programs"
	churn &
	churner=$!
	await_intervals $watcher $(($1 / 4)) 2 && look $watcher 0 &&
		await_intervals $watcher "$1" $(($(wc -l <"$TMP/programs") + 16)) && look $watcher 1
	touch "$TMP/stop"
	kill $watcher
	wait $churner && wait $watcher || return

	programs=$(wc -l <"$TMP/programs")
	read -r _ _ intervals _ _ told _ < <(grep ': wrote' "$TMP/watch.log")
	profctl report ledger "$TMP"/intervals/*.pprof -o "$TMP/ledger.csv" 2>>"$TMP/report.log"
	profctl report ledger "$TMP"/intervals/*.pprof -o "$TMP/ledger.json" 2>>"$TMP/report.log"
	in_files=$(csv_cell "$TMP/ledger.csv" ticks name=taken)
	due=$(($(grep -oP '"duration_ns": *\K\d+' "$TMP/ledger.json") * CHURN_RATE * $(nproc) / 10 ** 9))
}
