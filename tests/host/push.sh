#!/bin/bash
# SPDX-License-Identifier: MIT
# profctl watch --push at Pyroscope's limits: every tick arrives, and arrives once.
# timeout: 300
# suite: long
. tests/lib/perf.sh
. "$ROOT/tests/lib/push.sh"

made() {
	python3 "$ROOT/tests/lib/make_profile.py" "$@"
}

# scene NAME [LIMITS]: a fresh folder with a fresh stand-in. Sets url.
scene() {
	mkdir -p "$TMP/$1/server"
	cd "$TMP/$1" || exit
	touch server/up
	echo "{${2:-}}" >server/limits
	serve "$PWD/server"
	url=http://127.0.0.1:$port
}

orders() {
	printf '%s\n' "$@" >server/script
}

start() {
	rm -f stop
	profctl watch -o queue --every "${every:-1h}" --push "$url" "$@" -- "$LIFETIME" await=stop 2>watch.log &
	watcher=$!
}

stop() {
	touch stop
	wait "$watcher"
	err=$(<watch.log)
}

# deliver ARGUMENT...: watches until the last profile that was queued has left the queue.
deliver() {
	start "$@"
	eventually test ! -e "$queued.unsent" || eventually test ! -e "$queued.unsent"
	stop
}

# stored COLUMN [KEY=VALUE...]: its different values among the made samples.
stored() {
	sed -n '1p;/,leaf[0-9]/p' server/stored.csv | csv_column - "$@" | sort -u
}

# assert_whole NAME SAMPLES: of one tick each.
assert_whole() {
	assert_equal "$1" "$(stored leaf | wc -l) $(grep -c ',leaf[0-9]' server/stored.csv) $(stored ticks)" \
		"$2 $2 1"
}

answers() {
	csv_column server/requests.csv status | uniq | xargs
}

# The stand-in has the limits, so that the rest proves something.

# post FILE: as it is. Prints the answer.
post() {
	python3 - "$url/ingest?name=raw%7B%7D&format=pprof&from=1&until=2&spyName=test" "$1" <<-'END'
		import sys, urllib.request
		try:
		    print(urllib.request.urlopen(sys.argv[1], open(sys.argv[2], "rb").read()).status)
		except urllib.request.HTTPError as error:
		    print(error.code, error.read().decode())
	END
}

# refuses ANSWER SHAPE...
refuses() {
	made "${@:2}" >made.pprof
	assert_matches "the stand-in refuses ${1#*.\*}" "$(post made.pprof)" "$1"
}

scene strict
refuses '429.*rate limit' samples=40 padding=30000
refuses '422.*size exceeds' samples=80 padding=30000
refuses '422.*samples count' samples=16001
mv made.pprof many.pprof
refuses '422.*invalid utf8' process=$'caf\xc3'
refuses '422.*invalid utf8' padding=40000
refuses '422.*ingestion window' age=3700
refuses '422.*label names' labels=26
refuses '422.*sample labels' labels=100
refuses '422.*value too long' "process=$(printf 'x%.0s' {1..2049})"
made depth=1001 >deep.pprof
assert_equal 'it drops the leaf of a deep stack, and a repeat' \
	"$(post deep.pprof) $(post deep.pprof) $(csv_column server/stored.csv leaf)" '200 200 caller1'
refuses '429.*series limit' samples=2501 processes=2501

# Ten seconds of 64 CPUs at the rate of the systemd unit. tests/bench/push.sh has the default rate.

# by_function FILE NAME_COLUMN TICKS_COLUMN: the total, and a digest of each function's share.
by_function() {
	python3 - "$@" <<-'END'
		import collections, csv, sys, zlib
		ticks = collections.Counter()
		for row in csv.DictReader(open(sys.argv[1])):
		    ticks[row[sys.argv[2]]] += int(row[sys.argv[3]])
		print(sum(ticks.values()), zlib.crc32(repr(sorted((+ticks).items())).encode()))
	END
}

scene busy
busy_machine 99 busy.pprof >/dev/null 2>record.log
assert_between 'a busy machine is beyond one request' "$(gunzip <busy.pprof | wc -c)" $((4 << 20)) 1e9
enqueue queue <busy.pprof
deliver
assert_contains 'it is pushed' "$err" 'pushed 2, refused 0, discarded 0, waiting 0'
profctl report functions queue/*.pprof -o functions.csv 2>>report.log
arrived=$(by_function server/stored.csv leaf ticks)
assert_between 'all of it' "${arrived% *}" $((64 * 990)) 1e9
assert_equal 'each tick in its function' "$arrived" "$(by_function functions.csv function self)"
assert_equal 'each process by name' "$(grep -o ',cc1pl..,' server/stored.csv | sort -u | wc -l)" 64
assert_equal 'as a CPU profile' "$(sed '1d;s/,.*//' server/stored.csv | sort -u)" \
	process_cpu:cpu:nanoseconds:cpu:nanoseconds

scene many
enqueue queue <../strict/many.pprof
deliver
assert_equal 'parts are cut by their samples too, with no refusal' \
	"$(answers) $(grep -c ',leaf[0-9]' server/stored.csv)" '200 16001'

# Parts that fail. There are three, and no 429 is to come between the orders.

unlimited='"rate": 1e12'

scene outage "$unlimited"
made samples=2200 depth=1000 >large.pprof
enqueue queue <large.pprof
orders ok unavailable lose ok unknown resource_exhausted
deliver
assert_whole 'outages and a lost answer between parts lose and repeat nothing' 2200
assert_equal 'only the part in doubt is sent twice' "$(csv_sum server/requests.csv repeats)" 1

scene restart "$unlimited"
enqueue queue <../outage/large.pprof
orders ok hang
start
eventually grep -q ,hang, server/requests.csv
kill -KILL "$watcher"
touch stop
wait "$watcher" 2>/dev/null
orders ok unavailable...
start
eventually grep -q 'cannot push' watch.log
stop
rm server/script
deliver
assert_whole 'nor does a watch that is killed, or ends, between parts' 2200
assert_equal 'the next goes on where it was' "$(csv_sum server/requests.csv repeats)" 1

scene ingest "$unlimited"
url+=/ingest
enqueue queue <../outage/large.pprof
orders ok unavailable
deliver
assert_whole '/ingest gets parts too, and its 422 for an outage loses none' 2200
assert_equal 'at that address' "$(csv_column server/requests.csv path | sort -u) $(answers)" '/ingest 200 422 200'
enqueue queue < <(made age=3700)
deliver
assert_contains 'its 422 for a profile that is too old is final' "$err" 'reject-older-than'
assert_contains 'and holds up no other' "$err" 'pushed 1, refused 1, discarded 0, waiting 0'

scene slow
orders slow...
every=100ms start
check 'a queue that grows is reported' eventually grep -q 'more slowly than they come' watch.log
orders ok
stop

# Servers with lower limits

for limit in '"samples": 300' '"size": 20000' '"burst": 150000'; do
	scene "lower-${limit//[^a-z]/}" "$limit"
	enqueue queue < <(made samples=1000 padding=100)
	deliver
	assert_whole "parts shrink to fit $limit" 1000
done
orders '413 Request Entity Too Large' ok invalid_argument
enqueue queue < <(made samples=10)
deliver
assert_contains 'a profile that is refused halfway says so' "$err" 'after 5 of its 10 ticks'

# Stacks and names

scene names
enqueue queue < <(made depth=1000 process=fits)
enqueue queue < <(made depth=1001 process=deep)
enqueue queue < <(made depth=100 padding=19000 process=wide)
enqueue queue < <(made inlined=50 padding=19000 process=inlined)
enqueue queue < <(made padding=40000 process=long)
enqueue queue < <(made process=$'caf\xc3')
enqueue queue < <(made labels=60 "process=$(printf 'é%.0s' {1..1100})")
# shellcheck disable=SC2046 # the most tags that there is room for
deliver $(printf -- '--tag t%s=x ' {1..22})
assert_contains 'odd stacks, names and labels are admitted' "$err" 'pushed 8, refused 0, discarded 0, waiting 0'
assert_equal 'each tick in its own function' "$(grep -c ',leaf0' server/stored.csv)" 7
assert_equal 'a stack of 1,000 is whole' "$(stored root process=fits)" caller999
for process in deep wide inlined; do
	assert_equal "one that is too $process says so" "$(stored root process=$process)" '[stack cut]'
done
assert_matches 'a long name keeps its start' "$(stored leaf process=long | sed 's/é//g')" '^leaf0…$'
assert_contains 'half a character is replaced' "$(stored process)" $'caf\uFFFD'
cp "$LIFETIME" ééééééééé
run profctl watch -o real --push "$url" --by thread,cpu,time -- ./ééééééééé spin=30
assert_contains 'as in the name of a real process' "$(csv_column server/stored.csv thread)" $'ééééééé\uFFFD'

# Series

scene series
enqueue queue < <(made samples=3000 processes=3000)
deliver
assert_whole '3,000 processes arrive' 3000
assert_between 'some by name' "$(stored process | wc -l)" 100 250

scene budget '"series": 40'
enqueue queue < <(made samples=50 processes=50 process=daemon)
enqueue queue < <(made samples=50 processes=50 process=cron)
enqueue queue < <(made samples=50 threads=50 process=java ticks=20)
enqueue queue < <(made samples=50 processes=50 process=late ticks=20)
deliver --max-series 40
assert_equal '--max-series holds over many profiles' "$(answers) $(grep -c ',leaf[0-9]' server/stored.csv)" '200 200'
assert_equal 'a busy newcomer has its name, also for threads that have none' \
	"$(csv_sum server/stored.csv ticks process=java)" 1000
assert_between 'some have' "$(stored thread process=java | grep -c .)" 1 18
assert_between 'the rest are together' "$(csv_sum server/stored.csv ticks 'process=[other]')" 1000 1200

scene full '"series": 10'
enqueue queue < <(made samples=20 processes=20)
start
eventually grep -q 'cannot push' watch.log
stop
assert_contains "the server's own limit names the remedy" "$err" 'lower --max-series'
echo '{}' >server/limits
deliver --max-series 4
assert_whole 'and what it had stored is not counted again, whatever the next watch would name' 20
finish
