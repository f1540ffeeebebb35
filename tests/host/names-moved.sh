#!/bin/bash
# SPDX-License-Identifier: MIT
# With perf events, text that a program has replaced by a copy keeps the names and the stacks of its
# file. tests/guest/names-moved.sh has the same for the module.
# shellcheck disable=SC2317 # it takes the skip in perf.sh for the end
. tests/lib/perf.sh
. "$ROOT/tests/lib/moved.sh"

for name in anonymous mremap memfd forked impostor early; do
	as_moved "$name"
done
as_moved neighbour -huge

run profctl record -- sh -c "./anonymous anonymous spin && ./mremap mremap spin &&
	./memfd memfd spin && ./forked shared fork spin && ./neighbour anonymous neighbour &&
	./impostor impostor && '$WORKLOADS/names-moved-library' anonymous spin"
assert_status 'programs move their text' 0
read_moved profctl.pprof
assert_moved 'into anonymous memory' anonymous
assert_moved 'with mremap' mremap
assert_moved 'into a memfd' memfd
assert_moved 'into shared memory, and fork' forked
assert_moved "or a library's" names-moved-library names-moved.so
assert_anonymous 'generated code beside such text is not the file' neighbour
assert_anonymous 'nor is other code in its place' impostor
assert_moved_stacks

./early mremap stop spin &
early=$!
eventually is_stopped $early
profctl record --pid $early 2>record.log &
eventually is_sampling $!
kill -CONT $early
wait
read_moved profctl.pprof
assert_moved 'before the recording began' early
assert_no_stack 'with whole stacks' '.*;spin_moved' "$MOVED_STACK"
finish
