#!/bin/bash
# SPDX-License-Identifier: MIT
# record --heap beside heaptrack. Time is the CPU time of all processes, up to the saved file with
# its names; memory is the peak of the largest process.
# needs: build/tests/workloads/events-heap
. tests/lib/bench.sh

ROUNDS=3
cd "$TMP" || exit

cat >objects.py <<'EOF'
import json
rows = [{"id": i, "name": str(i) * 3, "tags": [i, i + 0.5]} for i in range(30000)]
for _ in range(3):
    rows = json.loads(json.dumps(rows))
EOF

# cost COMMAND...: sets cpu and mib to the medians.
cost() {
	local cpus=() mibs=() user system kib i

	for ((i = 0; i < ROUNDS; i++)); do
		/usr/bin/time -f '%U %S %M' -o cost.txt "$@" >output.txt 2>&1 ||
			bench_abort "failed: $*: $(<output.txt)"
		read -r user system kib <cost.txt
		cpus+=("$(calc "$user + $system")")
		mibs+=("$(calc "$kib / 1024")")
	done
	cpu=$(median "${cpus[@]}")
	mib=$(median "${mibs[@]}")
}

# against_heaptrack LABEL COMMAND...
against_heaptrack() {
	local label=$1 peer_cpu peer_mib

	shift
	cost "$@"
	figure "$label: alone" s "$cpu"
	figure "$label: alone" MiB "$mib"
	cost heaptrack -o peer "$@"
	peer_cpu=$cpu peer_mib=$mib
	cost profctl record --no-ticks --heap -- "$@"
	compare "$label: --heap" s "$cpu" heaptrack "$peer_cpu" 1
	compare "$label: --heap" MiB "$mib" heaptrack "$peer_mib"
	profctl report heap -o heap.csv 2>/dev/null
	compare "$label: allocations" blocks "$(csv_sum heap.csv allocations)" heaptrack \
		"$(awk '$1 == "allocations:" { print $2 }' <<<"$(heaptrack -o peer "$@" 2>&1)")"
	cost profctl record --no-ticks --heap-sample 512k -- "$@"
	figure "$label: --heap-sample 512k" s "$cpu"
}

PYTHONMALLOC=malloc against_heaptrack python /usr/bin/python3 objects.py
against_heaptrack '2 threads' "$WORKLOADS/events-heap" churn 2 500000 100000

# The program's own peak, which record's would hide.
program_mib() {
	profctl record --no-ticks --heap -- /usr/bin/time -f %M -o cost.txt \
		"$WORKLOADS/events-heap" churn 1 "$1" 100000 2>/dev/null
	calc "$(<cost.txt) / 1024"
}
compare 'memory after 5 million blocks' MiB "$(program_mib 5000000)" '0.5 million' \
	"$(program_mib 500000)" 1.1
