#!/bin/bash
# SPDX-License-Identifier: MIT
# profctl top beside "perf top -g": both at once, each in a terminal of its own and with its
# defaults, on the same programs. The time is that of the tool's own threads.
. tests/lib/bench.sh
. tests/lib/terminal.sh

SECONDS_SHOWN=30

cd "$TMP" || exit
# perf keeps a cache of build IDs there.
export HOME=$TMP

# start NAME COMMAND: it leaves its user and system seconds and its peak KiB in NAME.time.
start() {
	rm -f "$1.time"
	terminal new-session -d -s "$1" -x 120 -y 40 \
		"TERM=xterm exec /usr/bin/time -f '%U %S %M' -o $1.time $2"
}

# stop NAME WORD: the screen must show that it was at work.
stop() {
	terminal capture-pane -p -t "$1" | grep -q "$2" || bench_abort "$1 does not show $2"
	terminal send-keys -t "$1" q
	eventually test -s "$1.time" || bench_abort "$1 does not end"
}

# side_by_side TITLE WORD OPTION...: options that both take.
side_by_side() {
	local own_user own_system own_kib user system kib

	start own "profctl top ${*:3}"
	start peer "perf top -g ${*:3}"
	sleep $SECONDS_SHOWN
	stop own "$2"
	stop peer "$2"
	read -r own_user own_system own_kib <own.time
	read -r user system kib <peer.time
	compare "$1: CPU time in $SECONDS_SHOWN s" s "$(calc "$own_user + $own_system")" \
		'perf top -g' "$(calc "$user + $system")" 1
	compare "$1: peak memory" MiB "$(calc "$own_kib / 1024")" \
		'perf top -g' "$(calc "$kib / 1024")" 1
}

measure_system() {
	side_by_side 'the system' libsqlite3 -a
}

measure_process() {
	side_by_side 'one process' libsqlite3 -p "$sqlite"
}

at_exit 'terminal kill-server 2>/dev/null'
xz -c </dev/urandom >/dev/null &
at_exit "kill $!"
sqlite3 :memory: "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
	SELECT max(length(printf('%d %s', i, hex(randomblob(16))))) FROM n" &
sqlite=$!
at_exit "kill $sqlite"

run_parts system process
