#!/bin/bash
# SPDX-License-Identifier: MIT
# record --mpi on 4 ranks of both kinds of MPI, and the view mpi on generated and saved ranks.
. tests/lib/mpi.sh
. tests/lib/events.sh

# Rows of "rank,call,calls,sent,received", from the workload's files and from the view.
expected_rows() {
	cat truth/[0-3] | awk -F, -v OFS=, '
		{ key = $1 OFS $2; calls[key] += $3; sent[key] += $4; received[key] += $5 }
		END { for (key in calls) print key, calls[key], sent[key], received[key] }' | sort
}

reported_rows() {
	jq -r '.ranks[] | [.rank, .call, .calls, .sent_bytes, .received_bytes] | join(",")' mpi.json |
		sort
}

# The flows of a trace that go forward in time, from one rank to another or to itself.
count_flows() {
	jq '[.traceEvents[] | select(.name == "message")] | group_by(.id) |
		map(select(length == 2 and .[0].ph == "s" and .[0].ts <= .[1].ts)) | length' "$1"
}

for kind in openmpi mpich; do
	rm -rf truth && mkdir truth
	collect --mpi --trace trace.json -- "mpirun.$kind" -n 4 "$WORKLOADS/mpi-calls.$kind" truth
	assert_status "$kind: a program that makes every kind of call runs" 0
	assert_lacks "$kind: without a warning" "$err" Warning
	profctl report mpi -o mpi.json
	view mpi
	check "$kind: calls and bytes are exact in each rank" diff <(expected_rows) <(reported_rows)
	assert_equal "$kind: bytes are those sent, or else those received" \
		"$(csv_cell mpi.csv bytes rank=3 call=MPI_Send) $(csv_cell mpi.csv bytes rank=0 call=MPI_Recv)" \
		'72 1144'
	assert_equal "$kind: a call has its caller" \
		"$(csv_cell mpi.csv own_function rank=3 call=MPI_Ssend)" in_halves
	assert_equal "$kind: peers in other communicators go by their rank in the job" \
		"$(jq -c '[.traffic[] | select(.bytes >= 1000 and .messages <= 2) | [.from, .to, .bytes]] | sort' \
			mpi.json)" '[[2,0,1048],[2,1,2000],[3,1,1000]]'
	assert_equal "$kind: sizes are rounded up to a power of two" \
		"$(jq -c '[.sizes[] | select(.up_to_bytes | . <= 2 or . >= 1024) | [.up_to_bytes, .messages]]' \
			mpi.json)" '[[0,20],[1,20],[2,20],[1024,2],[2048,1]]'
	assert_equal "$kind: each message is a flow in the trace" "$(count_flows trace.json)" \
		"$(csv_sum mpi.csv messages)"
done

if may_count user; then
	check_slow_rank openmpi reduce MPI_Allreduce
else
	skip 'ticks carry the rank' "$refusal"
fi

collect --mpi -- true
assert_refused 'a program without MPI is told what to record' 0 'No process on this machine used MPI' \
	'mpirun profctl record'
run profctl report mpi "$ROOT/tests/data/events-1.pprof"
assert_refused 'so is a profile without it' 1 'record with --mpi'

mkdir generated
(cd generated && "$WORKLOADS/mpi-ranks" 1000 617)
check '1,000 ranks merge' profctl report generated/*.pprof -o merged.pprof
view mpi merged.pprof
profctl report mpi merged.pprof -o mpi.json
assert_equal 'with all their calls and bytes' \
	"$(csv_sum mpi.csv calls) $(csv_sum mpi.csv bytes call=MPI_Sendrecv)" '10000 5000000'
assert_equal 'and all their traffic' \
	"$(jq '[.traffic[] | select(.to == (.from + 1) % 1000 and .bytes == 5000)] | length' mpi.json)" 1000
assert_equal 'the slow one is found, and its function' \
	"$(jq -r '.waits[0] | "\(.rank) \(.function) \(.excess_ns)"' mpi.json)" '617 refine_mesh 250000000'
assert_near 'with the time that the rest waited, though clocks were a second apart' \
	"$(jq '.waits[0].awaited_ns' mpi.json)" $((999 * 250000000)) 0.1
run profctl report mpi merged.pprof
assert_matches 'the report says how well they are aligned' "$out" \
	'^Clocks +125, aligned by barriers and messages to about [1-4]\.[0-9]+ us'
profctl report merged.pprof -o merged.trace.json
assert_equal 'no message arrives before it is sent' "$(count_flows merged.trace.json)" 5000
view imbalance merged.pprof
assert_equal 'imbalance compares functions across them' \
	"$(csv_cell imbalance.csv max_in function=refine_mesh) $(csv_cell imbalance.csv max function=solve)" \
	'rank 617 50000000'
run profctl report mpi generated/r{1,2,3}.pprof
assert_contains 'missing ranks are a warning' "$out" 'the profile has 3 of 1000 ranks'
run profctl report mpi generated/r{616,617}.pprof generated/r{616,617}.pprof
assert_matches 'a rank that comes twice is of another job' "$out" '^Ranks +4 in 2 jobs'

saved=$ROOT/tests/data/mpi-1.pprof
profctl report mpi "$saved" -o mpi.json
assert_equal 'a saved file has its calls, traffic and slow rank' \
	"$(jq -c '[(.calls | map(.calls) | add), (.traffic | length), .waits[0].function]' mpi.json)" \
	'[88,8,"refine_mesh"]'
assert_equal 'whose neighbours in a ring are not blamed for sharing an MPI_Waitall with it' \
	"$(jq '.waits[0].awaited_ns > (.waits[1:] | map(.awaited_ns) | add)' mpi.json)" true
view mpi "$saved" --label rank=1 --label peer=2
assert_equal 'filters select by rank and peer' "$(csv_sum mpi.csv bytes call=MPI_Isend)" 16384
finish
