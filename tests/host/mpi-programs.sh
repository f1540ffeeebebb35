#!/bin/bash
# SPDX-License-Identifier: MIT
# record --mpi on other languages, patterns, and ways to link and to launch.
# suite: long
# timeout: 300
. tests/lib/mpi.sh
. tests/lib/events.sh

# The calls, bytes and caller of each call of rank 1.
summarize() {
	profctl report mpi --format json | jq -r '[.ranks[] | select(.rank == 1) |
		"\(.call) \(.calls) \(.bytes) \(.own_function)"] | sort | join(", ")'
}

printf -v in_fortran 'MPI_%s exchange_, ' 'Allgather 1 40' 'Barrier 3 0' 'Finalize 1 0' 'Init 1 0' \
	'Irecv 3 240' 'Isend 3 240' 'Waitall 3 0'

cat >plugin.c <<'EOF_C'
#include <mpi.h>
int start(void) { return MPI_Init(0, 0); }
int end(void) { return MPI_Barrier(MPI_COMM_WORLD) || MPI_Finalize(); }
EOF_C
cat >host.c <<'EOF_C'
#include <dlfcn.h>
int main(int argc, char **argv)
{
	void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
	int (*start)(void *, void *) = dlsym(library, argv[2]), (*end)(void) = dlsym(library, argv[3]);
	return start(0, 0) || end();
}
EOF_C
cc host.c -o host
cat >throws.cc <<'EOF_C'
#include <mpi.h>
static void handler(MPI_Comm *, int *, ...) { throw 1; }
int main()
{
	MPI_Errhandler errors;
	MPI_Init(0, 0);
	MPI_Comm_create_errhandler(handler, &errors);
	MPI_Comm_set_errhandler(MPI_COMM_WORLD, errors);
	try { MPI_Send(&errors, 1, MPI_CHAR, 99, 0, MPI_COMM_WORLD); return 1; } catch (int) {}
	MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
	return !MPI_Bcast(&errors, 1, MPI_CHAR, 99, MPI_COMM_WORLD) || MPI_Finalize();
}
EOF_C

for kind in openmpi mpich; do
	mpirun=mpirun.$kind patterns=$WORKLOADS/mpi-patterns.$kind
	for binding in 77 90 2008; do
		collect --mpi -- "$mpirun" -n 2 "$WORKLOADS/mpi-fortran-$binding.$kind"
		assert_equal "$kind, Fortran $binding: each call counts once, at its caller" \
			"$(summarize)" "${in_fortran%, }"
	done

	run "$mpirun" -n 4 profctl record --mpi --no-ticks --trace t%r.json -o "$kind%r.pprof" -- \
		"$patterns" ring 200
	assert_refused "$kind: each rank can be recorded alone" 0 'this is rank 3 of 4'
	profctl report mpi "$kind"[0-3].pprof -o mpi.json
	assert_equal "$kind: and the files merge into one job" \
		"$(jq -c '[.profile.ranks, .profile.waited_for_rank, .profile.clock_error_ns, .warnings]' mpi.json)" \
		'[4,2,0,[]]'
	assert_equal "$kind: with a line for each message" \
		"$(profctl report "$kind"[0-3].pprof --format trace | grep -c '"ph":"f"')" 32

	rm -rf truth profctl.pprof && mkdir truth
	run "$mpirun" -n 1 profctl record --mpi --no-ticks --trace t.json -- \
		"$WORKLOADS/mpi-calls.$kind" truth : -n 3 "$WORKLOADS/mpi-calls.$kind" truth
	assert_status "$kind: a job ends when only one rank is recorded" 0
	view mpi
	assert_equal "$kind: which has all its calls" "$(csv_sum mpi.csv calls)" \
		"$(awk -F, '{ calls += $3 } END { print calls }' truth/0)"

	collect --mpi --by thread -- "$mpirun" -n 1 "$patterns" threads 20000
	view mpi
	assert_equal "$kind: threads that share requests' handles are counted exactly" \
		"$(csv_cell mpi.csv bytes call=MPI_Irecv) $(csv_cell mpi.csv calls call=MPI_Waitall)" '200000 80000'
	assert_equal "$kind: each with its own bytes" \
		"$(profctl report threads --value mpi_received --format csv | csv_column - self | xargs)" \
		'80000 60000 40000 20000'

	"mpicc.$kind" -O2 -shared -fPIC plugin.c -o "plugin-$kind.so"
	collect --mpi -- "$mpirun" -n 2 ./host "./plugin-$kind.so" start end
	view mpi
	assert_equal "$kind: an MPI that only a plug-in links is seen" \
		"$status $(csv_sum mpi.csv calls call=MPI_Barrier)" '0 2'
	collect --mpi -- "$mpirun" -n 1 ./host "./plugin-$kind.so" MPI_Init MPI_Finalize
	assert_refused "$kind: calls through dlsym() are not, and that is said" 0 'dlsym()'
done

collect --mpi --heap --locks -- mpirun.openmpi -n 2 ./host ./plugin-openmpi.so start end
assert_lacks "the search for an MPI does not make other collectors take libc for a plug-in" "$err" \
	'allocator that is built into'

mpicxx.openmpi -DOMPI_SKIP_MPICXX throws.cc -o throws
collect --mpi -- mpirun.openmpi -n 1 ./throws
view mpi
assert_refused 'errors reach the program, as exceptions too, and are warned of' 0 'returned an error'
assert_equal 'a call that fails has no bytes' \
	"$(csv_cell mpi.csv calls call=MPI_Bcast) $(csv_sum mpi.csv bytes)" '1 0'

patterns=$WORKLOADS/mpi-patterns.mpich
collect --mpi -- mpirun.mpich -n 1 "$patterns" crash 50
view mpi
assert_equal 'a rank that is killed keeps its calls' "$(csv_cell mpi.csv calls call=MPI_Isend)" 50
assert_contains 'in a profile that is called incomplete' "$err" 'The profile is incomplete'

collect --mpi --trace t.json --max-events 100 -- mpirun.mpich -n 1 "$patterns" threads 1000
view mpi
assert_contains 'a timeline that is full says so' "$err" 'raise --max-events'
assert_equal 'and the counts go on' "$(csv_cell mpi.csv calls call=MPI_Isend)" 4000

# The blocks that the journals have on disk once so many messages have been sent.
journal_size() {
	# shellcheck disable=SC2016
	profctl record --mpi --no-ticks -- sh -c 'mpirun.mpich -n 1 "$@" >/dev/null && du -s "$PROFCTL_EVENTS"' \
		sh "$patterns" cost "$1" 2>/dev/null | cut -f1
}
assert_near 'without a timeline, memory does not follow the number of messages' \
	"$(journal_size 50000)" "$(journal_size 500)" 10

echo 'int MPI_Init(void *a, void *b) { return 0; } int MPI_Barrier(long c) { return c >> 40; }' >other.c
echo 'int MPI_Init(), MPI_Barrier(); int main(void) { return MPI_Init(0, 0) + MPI_Barrier(7L << 40); }' >app.c
cc -shared -fPIC other.c -o libother.so && cc app.c ./libother.so -o app
collect --mpi -- ./app
assert_refused 'an MPI of another kind runs as it does alone, and is named' 7 libother.so \
	'Open MPI and of MPICH'
echo 'int PMPI_Init(void) { return 0; }' | cc app.c other.c -xc - -o static-app
collect --mpi -- ./static-app
assert_refused 'so is one that is linked into the program' 7 'linked statically, as in static-app'

may_count user || skip_all "$refusal"
check_slow_rank mpich reduce MPI_Allreduce
check_slow_rank openmpi ring MPI_Waitall
check_slow_rank mpich chain MPI_Recv
run profctl record --mpi -- mpirun.mpich -n 4 "$patterns" sleep 800
assert_matches 'no function is blamed for a rank that slept' "$err" '^Waited .* rank 2, .* --wall would show'
run profctl record --mpi --wall -- mpirun.mpich -n 4 "$patterns" sleep 800
assert_matches 'until --wall shows it' "$err" '^Waited .* rank 2, .* meanwhile it ran step'
finish
