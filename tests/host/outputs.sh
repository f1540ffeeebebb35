#!/bin/bash
# SPDX-License-Identifier: MIT
# Where every command's output goes, and what becomes of it when memory or the disk runs out.
. tests/lib/perf.sh

echo '/bin/app!main;/bin/app!work 5' | "$WORKLOADS/sketch" >small.pprof

# Placeholders

# writes PATH ARGUMENT...: as rank 2 of a parallel job.
writes() {
	OMPI_COMM_WORLD_RANK=2 run profctl "${@:2}"
	check "${*:2} writes $1" test -s "$1"
}

writes r2.pprof record -o r%r.pprof -- true
assert_contains 'and says so' "$err" 'wrote r2.pprof'
writes t2.json record --trace t%r.json -- true
writes "$(uname -n)-2.csv" report small.pprof -o %h-%r.csv
writes d2.txt diff small.pprof small.pprof --output=d%r.txt
writes s2.pprof symbolize small.pprof -o s%r.pprof
writes doctor2.txt doctor -o doctor%r.txt
writes runs2/after-1.pprof compare -n 1 --warmup 0 --save runs%r true true
writes watch2 watch -o watch%r -- true
writes '50%-a%20b%r%' report small.pprof -o '50%-a%20b%%r%'
profctl report small.pprof -o p%p-%r.txt &
wait $!
check 'without a rank, %r is the pid as %p is' test -s p$!-$!.txt

# A full disk

# assert_runs_kept NAME: the last compare failed, and has left its four runs where it says.
assert_runs_kept() {
	assert_refused "$1 is a failure" 1 'No space left' 'the runs are in'
	[[ $err =~ the\ runs\ are\ in\ ([^ ]+) ]]
	assert_matches 'that costs no run' \
		"$(cd "${BASH_REMATCH[1]:-none}" && profctl diff before-* --vs after-* | tr -s ' \n' ' ')" \
		'Before 2 runs of true After 2 runs of :'
}

TMPDIR=$TMP run profctl compare -n 2 --warmup 0 true : -o /dev/full
assert_runs_kept 'a diff that cannot be written'
mkdir full
ln -s /dev/full full/after-1.pprof
TMPDIR=$TMP run profctl compare -n 2 --warmup 0 true : --save full
assert_runs_kept 'a run that cannot be saved'
assert_contains 'nor the diff' "$out" Total

# Memory

awk 'BEGIN {
	for (i = 0; i < 1000; i++) {
		for (level = 0; level < 20; level++)
			printf "/bin/app!f%d;", (i * 7919 + level * i * i) % 5000
		print "/bin/app!leaf", i + 1
	}
}' | "$WORKLOADS/sketch" >large.pprof

# with_memory KIB ARGUMENT...
with_memory() {
	run prlimit --as=$(($1 << 10)) profctl "${@:2}"
}

for ((least = 4096; least < 262144; least += 1024)); do
	with_memory $least report small.pprof
	[ "$status" != 0 ] || break
done

# starves FILE ARGUMENT...: with more and more memory, it fails cleanly until FILE comes out right.
starves() {
	local kib

	mkdir "$1.d"
	profctl "${@:2}" -o "$1"
	for ((kib = least; ; kib += 1500)); do
		with_memory $kib "${@:2}" -o "$1.d/$1"
		[[ $status = 1 && $err = *'profctl: '*memory* && -z $(ls -A "$1.d") ]] || break
	done
	if ((kib > least)) && [ "$status" = 0 ] && cmp -s "$1" "$1.d/$1"; then
		pass "$1 fails cleanly with less than $kib KiB"
	else
		fail "$1 fails cleanly" "status $status with $kib KiB" "$err" "$(ls -A "$1.d")"
	fi
}

starves page.html report large.pprof
starves tree.json report tree large.pprof
starves diff.svg diff large.pprof large.pprof
finish
