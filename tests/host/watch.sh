#!/bin/bash
# SPDX-License-Identifier: MIT
# profctl watch: its folder, and pushing to a stand-in for Pyroscope on loopback.
. tests/lib/perf.sh
. "$ROOT/tests/lib/push.sh"

# count FOLDER ENDING
count() {
	find "$1" -name "*Z$2" 2>/dev/null | wc -l
}

# shellcheck disable=SC2317 # called through eventually
has_at_least() {
	[ "$(count "$2" "$3")" -ge "$1" ]
}

# accepted COLUMN, stored COLUMN: the different values that the server has seen.
accepted() {
	csv_column server/requests.csv "$1" status=200 | sort -u
}

stored() {
	csv_column server/stored.csv "$1" | sort -u
}

forget_accepted() {
	sed -i '2,$d' server/requests.csv server/stored.csv
}

merge() {
	profctl report "$1"/*Z.pprof -o merged.pprof 2>>report.log
	views merged.pprof
}

# start FOLDER ARGUMENT...: watches a program that spins a little, then waits for "stop".
start() {
	rm -f stop
	profctl watch -o "$1" --every "${every:-50ms}" "${@:2}" -- \
		"$LIFETIME" spin=100 await=stop 2>watch.log &
	watcher=$!
}

stop() {
	touch stop
	status=0
	wait "$watcher" || status=$?
	err=$(<watch.log)
}

serve server
url=http://127.0.0.1:$port

# refused STATUS WORDS ARGUMENT...
refused() {
	run profctl watch "${@:3}" -- touch ran
	assert_refused "${*:3}" "$1" "$2"
}

refused 2 10ms --every 1ms
refused 2 --keep --keep 0
refused 2 --keep-size --keep-size lots
refused 2 'need --push' --tenant a
refused 2 'give a URL' --push "127.0.0.1:$port"
refused 2 --auth-file --push "http://me:secret@127.0.0.1:$port"
assert_lacks 'a password is not repeated' "$err" secret
refused 2 KEY=VALUE --push "$url" --tag region
refused 2 'repeat --tag' --push "$url" --tag 'a=b,c=d}'
# shellcheck disable=SC2046
refused 2 'room for 23' --push "$url" $(printf -- '--tag t%s=x ' {1..23})
run profctl watch --push "$url" --tag "a=$(printf 'x%.0s' {1..2049})" -- touch ran
assert_refused 'a tag that is too long' 2 2048
refused 2 'at least 4' --push "$url" --max-series 1
refused 2 'no tenant' --push "$url" --tenant $'a\r\nX: y'
refused 1 'cannot read' --push "$url" --auth-file missing
refused 2 'cannot be a pipe' --push "$url" --auth-file <(echo token)
profctl record --no-stacks -o probe.pprof -- true 2>probe.log
refused 1 'choose another' -o probe.pprof/folder
check 'none of these ran the command' test ! -e ran

profctl watch -o earlier -- true 2>/dev/null
profctl watch -o earlier -- true 2>/dev/null
profctl watch -o earlier --keep-size 1 --pid 2147483647 2>/dev/null
assert_equal 'a watch that cannot start deletes nothing' "$(count earlier .pprof)" 2

# The server is down, and comes back.

printf '\xef\xbb\xbfme:pass word\r\n' >secret
every=400ms start outage --push "$url/" --service shop.cart --tag 'region=eu & é' --tag hostname=box \
	--tenant team-1 --auth-file secret
check 'while the server is down, profiles wait' eventually has_at_least 3 outage .pprof.unsent
run profctl watch -o outage -- true
assert_refused 'a folder has one watch' 1 another
touch server/up
eventually grep -q 'pushing again' watch.log
stop
assert_status 'watch ends with its command' 0
assert_equal 'the outage is reported once' "$(grep -c 'cannot push' <<<"$err")" 1
written=$(count outage .pprof)
assert_contains 'all are sent later' "$err" "pushed $written, refused 0, discarded 0, waiting 0"
assert_equal 'each once' "$(csv_column server/requests.csv start_ns | wc -l) $(accepted start_ns | wc -l)" \
	"$written $written"
check 'oldest first' sort -cn <(csv_column server/requests.csv start_ns)
merge outage
assert_spun "the intervals add up to the program's time" spin_main 100
assert_contains 'and to the total that watch gives' "$err" "with $(ledger taken) ticks"
assert_equal 'the server has decoded the same ticks' "$(csv_sum server/stored.csv ticks)" "$(ledger taken)"
assert_contains 'with their names' "$(stored leaf)" spin_main
assert_equal 'the service' "$(stored service)" shop.cart
assert_equal 'the labels' "$(stored labels)" '__delta__=false,hostname=box,pyroscope_spy=profctl,region=eu & é'
assert_equal 'the address' "$(accepted path)" /push.v1.PusherService/Push
assert_equal 'the tenant' "$(accepted tenant)" team-1
assert_equal 'basic authentication' "$(accepted authorization)" "Basic $(printf 'me:pass word' | base64)"

# It stays down for longer than there is room.

forget_accepted
echo unavailable... >server/script
mkdir full
touch full/notes.txt
start full --push "$url" --keep-size 12k
eventually grep -q '(2 so far)' watch.log
stop
written=$(sed -n 's/.*wrote \([0-9]*\) profiles.*/\1/p' <<<"$err")
assert_equal '--keep-size holds' "$(count full .pprof) $(count full .pprof.unsent)" '3 3'
assert_contains 'discards are reported' "$err" "discarded $((written - 3)), waiting 3"
assert_contains "as is the server's answer" "$err" 'answered 503'
assert_lacks 'as text' "$err" $'\e'
check 'other files stay' test -e full/notes.txt

rm server/script
echo t0ken >secret
run profctl watch -o full --push "$url/ingest" --auth-file secret -e page-faults -- true
assert_contains 'the next watch sends what was left' "$err" 'pushed 4, refused 0, discarded 0, waiting 0'
assert_equal 'a bearer token' "$(accepted authorization)" 'Bearer t0ken'
assert_equal 'the default service and labels' "$(stored service) $(stored labels)" \
	"profctl __delta__=false,hostname=$HOSTNAME,pyroscope_spy=profctl"
assert_contains '/ingest is told the rate' "$(accepted rate)" 999
event_type=page_faults:page_faults:count:page_faults:count
assert_contains 'an event has a name that the server takes' "$(stored type)" $event_type
forget_accepted
run profctl watch -o events --push "$url" -e page-faults -- true
assert_equal 'the same without /ingest' "$(stored type)" $event_type

# waits ORDER WORDS: that answer is no verdict on the profile.
waits() {
	echo "$1..." >server/script
	rm -rf denied
	run profctl watch -o denied --push "$url" -- true
	assert_refused "after '$1' a profile waits" 0 "$2" 'waiting 1'
}

waits '400 Client sent an HTTP request to an HTTPS server.' 'check the URL'
waits '200 <!DOCTYPE html><title>Sign in</title>' 'a web page; check the URL'
waits '404 Not Found' 'end it in /ingest'
waits unauthenticated 'check --auth-file'
echo invalid_argument... >server/script
run profctl watch -o denied --push "$url" -- true
assert_refused 'what the server refuses is not tried again' 0 'will not be pushed' 'refused 2, discarded 0, waiting 0'
assert_equal 'but is kept' "$(count denied .pprof)" 2

openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stand-in \
	-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem 2>openssl.log
mkdir tls
touch tls/up
serve tls certificate.pem key.pem
run profctl watch -o secure --push "https://127.0.0.1:$port" -- true
assert_refused 'an unknown certificate is not trusted' 0 certificate 'waiting 1'
run profctl watch -o secure --push "https://127.0.0.1:$port" --ca-file certificate.pem -- true
assert_contains 'unless --ca-file has it' "$err" 'pushed 2,'

# The folder

mkdir aged
cp probe.pprof aged/20200101T000000.000Z.pprof
cp probe.pprof "aged/$(date -u -d '-30 minutes' +%Y%m%dT%H%M%S).000Z.pprof"
profctl watch -o aged --keep 1h -- true 2>watch.log
assert_equal '--keep deletes only what is older' "$(count aged .pprof) $(find aged -name '2020*')" '2 '

rm stop
profctl watch -o moved --every 50ms -- "$LIFETIME" await=gone spin=100 create=spun await=stop 2>watch.log &
watcher=$!
eventually has_at_least 1 moved .pprof
mv moved away
touch gone
eventually test -e spun
eventually grep -q 'in the next profile' watch.log
mv away moved
kill -TERM $watcher
status=0
wait $watcher || status=$?
assert_status 'SIGTERM ends it, and reaches the command' 143
merge moved
assert_spun 'ticks that could not be written are in a later profile' spin_main 100
assert_balanced 'and in its ledger'
finish
