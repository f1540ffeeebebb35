#!/bin/bash
# SPDX-License-Identifier: MIT
# Pushing ten seconds of 64 busy CPUs, at the default rate, to the stand-in for Pyroscope.
. tests/lib/bench.sh
. tests/lib/push.sh

cd "$TMP" || exit
busy_machine 999 busy.pprof >/dev/null 2>record.log || bench_abort "$(<record.log)"
mkdir server
touch server/up
serve server
enqueue queue <busy.pprof
/usr/bin/time -f '%U+%S %M' -o cost profctl watch --engine perf -o queue --every 1h --for 5m \
	--push "http://127.0.0.1:$port" -- sh -c "while [ -e $queued.unsent ]; do sleep 0.5; done" \
	2>watch.log || bench_abort "$(<watch.log)"
read -r cpu_seconds peak_kib <cost

ticks=$(profctl report functions queue/*.pprof --format csv 2>report.log | csv_sum - self)
stored=$(csv_sum server/stored.csv ticks)
sent=$(csv_sum server/requests.csv bytes status=200)
parts=$(csv_column server/requests.csv status status=200 | wc -l)
figure 'ticks' '' "$ticks"
figure 'ticks lost or counted twice' '' $((ticks > stored ? ticks - stored : stored - ticks)) 0
compare 'sent, uncompressed' MiB "$(calc "$sent / 2^20")" 'the file' "$(calc "$(gunzip <busy.pprof | wc -c) / 2^20")"
figure "time that takes at the server's 4 MiB/s" s "$(calc "$sent / 2^22")" 10
figure "time that $parts parts take at two answers a second" s "$(calc "$parts / 2")" 10
figure "watch's CPU time" s "$(calc "$cpu_seconds")" 10
figure "watch's memory" MiB $((peak_kib / 1024))
