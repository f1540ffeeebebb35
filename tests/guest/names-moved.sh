#!/bin/bash
# SPDX-License-Identifier: MIT
# Text that a program has replaced by a copy keeps the names and the stacks of its file.
# tests/host/names-moved.sh has the same for perf events.
# guest: newest
. tests/lib/stacks.sh
. "$ROOT/tests/lib/moved.sh"

# A private mapping reserves a second one.
echo 2 >/proc/sys/vm/nr_hugepages
at_exit 'echo 0 >/proc/sys/vm/nr_hugepages'
as_moved early
as_moved memfd
as_moved forked
as_moved impostor
as_moved patched
as_moved hugetlb -huge
as_moved neighbour -huge

./early mremap stop spin &
eventually is_stopped $!
run profctl record --system -- sh -c "kill -CONT $! && ./memfd memfd spin &&
	./forked shared fork spin && ./hugetlb hugetlb spin && ./neighbour anonymous neighbour &&
	./impostor impostor && ./patched anonymous patch &&
	'$WORKLOADS/names-moved-library' anonymous spin"
wait
assert_status 'programs move their text' 0
read_moved profctl.pprof
assert_moved 'before the session began' early
assert_moved 'into a memfd' memfd
assert_moved 'into shared memory, and fork' forked
assert_moved 'onto a huge page' hugetlb
assert_moved "or a library's" names-moved-library names-moved.so
assert_anonymous 'generated code beside such text is not the file' neighbour
assert_anonymous 'nor is other code in its place' impostor
assert_moved 'a copy is the file until it is patched' patched
assert_anonymous 'and no longer' patched
assert_moved_stacks
finish
