#!/bin/bash
# SPDX-License-Identifier: MIT
# What all collectors share: stacks, processes, and a program that behaves as it does alone.
. tests/lib/events.sh

program=$WORKLOADS/events-life
ulimit -c 0

collect_all() {
	collect --heap --io --locks "$@"
}

leaked_by() {
	view leaks
	csv_sum leaks.csv bytes "function=$1"
}

collect_all -- "$program" frames
for function in in_handler in_callback in_large_frame in_aligned_frame in_recursion; do
	assert_matches "the stack reaches main from $function" "$(stack_of $function)" '^_start;.*;main;'
done
assert_equal 'with every level' "$(stack_of in_recursion | grep -o in_recursion | wc -l)" 301
collect --heap --depth 50 -- "$program" frames
assert_matches '--depth cuts it' "$(stack_of in_recursion)" '^\[stack cut\](;in_recursion){50} 15$'

collect --heap -- "$program" nowhere
assert_status 'a wild frame pointer does no harm' 0
assert_contains 'its stack is broken' "$(profctl report --format folded)" \
	'[stack broken];[anon:events-life] 17'
assert_equal 'a coroutine is seen' "$(leaked_by in_coroutine)" 16

cp "$WORKLOADS"/events-{first,second}.so .
collect --heap -- "$program" load ./events-first.so ./events-second.so ./events-first.so
assert_equal 'plugins load at one address' "$(sort -u <<<"$out" | wc -l)" 1
assert_equal 'and each keeps its names' "$(leaked_by in_first) $(leaked_by in_second)" '200 200'
collect --heap -- sh -c "'$program' load ./events-first.so; cp events-second.so events-first.so"
assert_contains 'a library that was overwritten is stale' "$err" 'events-first.so is stale'
assert_equal 'and gets no wrong name' "$(leaked_by in_second)" 0

collect_all -- "$program" fork
assert_equal 'children answer for their own blocks' "$(leaked_by in_child) $(leaked_by leak)" '10000 7'
assert_lacks '_exit() is an orderly end' "$err" incomplete

collect_all -- "$program" fork-exit
assert_status 'a child may exit with locks that another thread held' 0

if chroot / true 2>/dev/null || unshare --user true 2>/dev/null; then
	mkdir -m 777 jail
	for limit in unlimited 300000; do
		# shellcheck disable=SC2016 # the inner shell expands them
		collect_all -- sh -c 'ulimit -v "$1"; cd "$2"; exec ./events-life jail "$3" 3' - \
			$limit "$WORKLOADS" "$PWD/jail"
		assert_equal "workers that a daemon forks in a chroot are exact, with ulimit -v $limit" \
			"$(leaked_by leak) $(leaked_by in_worker) $(csv_sum leaks.csv bytes)" '30 6000 6030'
		assert_lacks 'with no warning' "$err" Warning
	done
	view io
	assert_equal 'their files have names' "$(csv_sum io.csv written_bytes file=/log)" 21
	collect --heap -- sh -c 'ulimit -f 100000; exec "$@"' - "$program" jail jail 3
	assert_matches 'without spare journals, the cause is given' "$err" \
		'3 of the processes that events-life forked could not create a file .* chroot.* ulimit -f'
	assert_lacks 'and no other' "$err" 'no room'
else
	skip 'a daemon in a chroot' 'it takes root or a user namespace'
fi

gcc -shared -fPIC -o last-words.so -x c - <<'END'
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
static void greet(int status, void *unused) { puts(getenv("WORD") ?: "nothing"); }
__attribute__((constructor)) static void start(void) { on_exit(greet, NULL); }
__attribute__((destructor)) static void end(void) { if (getenv("DIE")) raise(SIGKILL); }
int execvp(const char *file, char *const argv[]) { exit(puts("wrapped") < 0); }
END
# shellcheck disable=SC2016 # the inner shell expands them
with_library=(sh -c 'LD_PRELOAD=$LD_PRELOAD:$PWD/last-words.so exec "$@"' -)
WORD=bye collect_all -- "${with_library[@]}" "$program" exec true
assert_equal "a library's exec wrapper and exit handler work as they do alone" "$out" $'wrapped\nbye'
DIE=1 collect_all -- "${with_library[@]}" "$program" frames
assert_contains "a death in a library's destructor is no orderly end" "$err" incomplete

collect_all -- "$program" exec "$WORKLOADS/events-heap" leak
assert_equal 'exec is followed, and leaks nothing' "$(leaked_by leak_malloc) $(leaked_by leak)" '1000 0'
assert_lacks 'it is an orderly end too' "$err" incomplete
collect --heap -- "$program" exec env -i "$program" frames
assert_contains 'a program that escapes is named' "$err" "no events can be seen in $program"
collect --heap -- sh -c "(sleep 0.1; exec '$program' frames) &"
assert_equal 'an orphan is waited for' "$(leaked_by in_handler)" 11

collect_all -- "$program" interrupt
assert_status 'signal handlers may interrupt any hook' 0

run "$program" state
alone="$status $out"
collect_all -- "$program" state
assert_equal 'errno, dlerror(), descriptors and status are unchanged' "$status $out" "$alone"

for signal in SEGV KILL; do
	number=$(kill -l $signal)
	collect --heap -- "$program" raise "$number"
	assert_status "SIG$signal is passed on" $((128 + number))
	assert_equal 'what came before is kept' "$(leaked_by leak)" 22
	assert_contains 'and the file is marked' "$(<leaks.warnings)" 'incomplete: events-life'
done

collect --heap -- "$program" scribble
assert_contains 'a journal that was overwritten is reported' "$err" 'were overwritten'
collect --heap -- bash -c 'ulimit -f 32; exec "$@"' - "$program" frames
assert_status 'a limit on file size does no harm' 0
# shellcheck disable=SC2016 # the inner shell expands it
collect --heap -- bash -c 'ulimit -f 32; exec "$@"' - bash -c 'f() { (($1)) && f $(($1 - 1)); }; f 20'
assert_contains 'a full journal is reported' "$err" 'no room for some events of bash'
# shellcheck disable=SC2016 # the inner shell expands it
collect --heap -- bash -c '(ulimit -v 200000; text=$(seq 100000); echo ${#text})'
assert_equal 'a program may lower its limit on address space' "$out" 588894
assert_equal 'no journal is left behind' "$(ls -A "$TMPDIR")" ''
TMPDIR=$TMP/missing collect --heap -- true
assert_contains 'a TMPDIR that is missing is explained' "$err" 'set TMPDIR'

if [ -e /dev/profctl ]; then
	skip 'without a source of ticks' 'the module is loaded'
else
	run profctl record --engine module --heap -- "$program" frames
	assert_contains 'without a source of ticks, record says so' "$err" 'no ticks'
	assert_equal 'and has the events' "$(leaked_by in_callback)" 12
fi

make -s -C "$ROOT/build/user" install-binPROGRAMS install-pkglibLTLIBRARIES DESTDIR="$TMP/root" \
	>install.log 2>&1
run "$(find root -type f -name profctl)" record --no-ticks --heap -- printenv LD_PRELOAD
assert_matches 'an installed record finds its own libraries' "$out" \
	"$TMP/root/[^:]*/profctl/libprofctl-heap.so"

saved=$ROOT/tests/data/events-1.pprof
view leaks "$saved"
view io "$saved" --label 'file=*/ofstream'
assert_equal 'a file of release one has its leaks' "$(csv_cell leaks.csv bytes function=leak_new)" 4122
assert_equal 'its I/O' "$(csv_sum io.csv written_bytes)" 70012
assert_matches 'and its cycle' "$(profctl report locks "$saved")" ' b_then_a$'
finish
