# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2154 # "run" sets them
# What Debian's servers wait for, on either engine. They run as an ordinary user, on Unix sockets.

PATH=$(echo /usr/lib/postgresql/*/bin | awk '{ print $NF }'):$PATH
export PGHOST=$TMP/servers PGDATABASE=postgres
ordinary=()
[ "$UID" != 0 ] || ordinary=(setpriv --reuid nobody --regid nogroup --clear-groups)
chmod 711 "$TMP"
install -d -m 777 servers

# top_waits COUNT: those rows of the first screen.
top_waits() {
	grep -A "$1" -m 1 ' State ' <<<"$err"
}

check 'PostgreSQL gets a database' "${ordinary[@]}" initdb --no-sync --no-locale -A trust servers/data
"${ordinary[@]}" postgres -D servers/data -k "$PGHOST" -h '' -c fsync=off &>postgres.log &
server=$!
eventually "${ordinary[@]}" pg_isready -q
"${ordinary[@]}" psql -qc 'create table hot as select 0 as n'
printf '%s\n' 'begin;' 'update hot set n = n + 1;' '\sleep 5 ms' 'commit;' >servers/row.sql
"${ordinary[@]}" pgbench -n -f servers/row.sql -c 8 -T 600 &>pgbench.log &
load=$!
is_updated() {
	[ "$("${ordinary[@]}" psql -Atc 'select n > 20 from hot')" = t ]
}
eventually is_updated
run profctl record --wall --tree "$server" --for 2s -o postgres.pprof
kill "$load"
kill -INT "$server"
wait
assert_matches 'on one contended row, its first wait is for that lock' \
	"$(grep -m 1 ^Longest <<<"$err")" 'lock.* (ProcSleep|WaitOnLock|LockAcquire)'

# Debian's package of the server adds only this link, and a service that would listen.
ln -s "$(type -P redis-check-rdb)" servers/redis-server
# jemalloc's threads wake now and then, and whether they outrank the disk would depend on its speed.
(cd "$DISK" && exec "${ordinary[@]}" "$TMP/servers/redis-server" --port 0 --save '' \
	--unixsocket "$TMP/servers/redis" --appendonly yes --appendfsync always \
	--jemalloc-bg-thread no --auto-aof-rewrite-percentage 0) &>redis.log &
server=$!
eventually test -S servers/redis
"${ordinary[@]}" redis-benchmark -s servers/redis -t set -c 20 -d 4096 -l &>/dev/null &
load=$!
eventually test -s "$DISK"/appendonlydir/*.incr.aof
run profctl record --wall --pid "$server" --for 2s -o redis.pprof
kill "$load" "$server"
wait
assert_matches 'Redis with appendfsync always waits in fdatasync, and the screen says where from' \
	"$(top_waits 3)" 'blocked +disk +fdatasync .* flushAppendOnlyFile'
