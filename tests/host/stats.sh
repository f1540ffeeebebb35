#!/bin/bash
# SPDX-License-Identifier: MIT
# "report stats" against GNU time, and the figures and the gate of compare.
. tests/lib/perf.sh

total() {
	csv_cell stats.csv "$1" level=total
}

# GNU time measures only its child, and profctl measures both.
head -c 30M /dev/urandom >input
profctl record --no-stacks -- /usr/bin/time -o time.out -f '%e %U %S %M %R' \
	sh -c 'sleep 0.3; head -c 2M input | xz -6 >/dev/null; cp input copy' 2>record.log
view stats profctl.pprof
assert_lacks 'the stats have no shares, and their head speaks of none' "$(profctl report stats)" Shares
read -r wall user system peak faults <time.out
assert_near 'wall time' "$(calc "$(total wall_ns) / 1e9")" "$wall" 5 0.05
assert_near 'user time' "$(calc "$(total user_ns) / 1e9")" "$user" 1 0.03
assert_near 'system time' "$(calc "$(total system_ns) / 1e9")" "$system" 1 0.03
assert_equal 'peak memory' "$(total peak_bytes)" $((peak * 1024))
assert_between faults "$(total minor_faults)" "$faults" $((faults + 500))
assert_between 'bytes written' "$(total written_bytes)" $((34 << 20)) $((35 << 20))
if csv_cell stats.csv pid process=xz >/dev/null || [ "$UID" = 0 ]; then
	assert_near 'a process that has ended has its own row' "$(csv_cell stats.csv peak_bytes process=xz)" \
		$((peak * 1024)) 2
else
	skip 'a process that has ended has its own row' 'taskstats needs CAP_NET_ADMIN'
fi

"$LIFETIME" create=busy spin=20000 &
eventually test -e busy
sleep 0.5
profctl record --no-stacks --pid $! --for 300ms 2>record.log
kill $!
wait
view stats profctl.pprof
view ledger profctl.pprof
assert_near 'a running process counts only for the time of the recording' \
	"$(calc "$(total cpu_ns) / 1e6")" "$(ledger taken)" 10 25

verdict() {
	csv_cell diff.csv verdict "level=$1"
}

# A change has an interval in percent only if the time before is surely not zero, so both times must
# be steady on a busy machine. Spinning sets the CPU time. How long that takes depends on the load,
# so it goes on beside a longer sleep, which sets the wall time.
lasting() {
	echo "$LIFETIME spin=100 & sleep $1; wait"
}

slower=(profctl compare "$(lasting 1)" "$(lasting 2)" --warmup 0 --runs 4 --fail-over 5%)
run "${slower[@]}" --save runs
assert_status 'a command that only waits longer fails the gate' 3
assert_contains 'which says why' "$(xargs -0 <<<"$out" | tr -s '\n ' ' ')" 'wall time is at least'
for title in 'Wall time' 'CPU time' Memory; do
	assert_matches "$title has its interval" "$out" "^$title +[a-z]+: from .* \(.* to .*\)"
done
saved=(profctl diff runs/before-*.pprof --vs runs/after-*.pprof)
run "${saved[@]}" --fail-over 5% -o diff.csv
assert_equal 'diff says the same of the files' "$status $(verdict wall_time)" '3 slower'
run "${saved[@]}" --value memory --fail-over 500%
assert_status '--value chooses what the gate guards' 0
run profctl diff runs/after-*.pprof --vs runs/before-*.pprof --fail-over 5% --value wall
assert_status 'what got faster passes' 0
run profctl diff runs/before-1.pprof runs/after-1.pprof --value wall --fail-over 5%
assert_refused 'one run a side is too few' 1 'give several'

run profctl compare 'head -c 1M input | sort -S 5M' 'head -c 20M input | sort -S 50M' --warmup 0 \
	--runs 3 --no-stacks --value memory --fail-over 50%
assert_status 'more memory fails a gate on memory' 3
run profctl compare --heap --no-ticks "$WORKLOADS/events-heap churn 1 100 100" \
	"$WORKLOADS/events-heap churn 1 1000 100" --warmup 0 --runs 2 --value alloc_space --fail-over 5%
assert_status "compare takes the collectors' options" 3
assert_lacks 'and its help leaves out the one that it refuses' "$(profctl compare --help)" --trace
finish
