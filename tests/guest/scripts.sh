#!/bin/bash
# SPDX-License-Identifier: MIT
# Python and Go with the module. tests/runtimes/module.sh has Java and Node, which start slowly here.
# guest: newest
# suite: long
. tests/lib/stacks.sh
. "$ROOT/tests/lib/scripts.sh"

test_python /usr/bin/python3
test_python_churn /usr/bin/python3
test_python_chain /usr/bin/python3

profctl init --system --stacks && profctl on
for _ in {1..5}; do
	/usr/bin/python3 -S -c 'def lives(): sum(range(300000))
lives()'
	has_found '.*lives.*' && break
done
/usr/bin/python3 -S -c 'def lives_too(): sum(range(1000000))
lives_too()'
profctl dump -o profctl.pprof && profctl free
read_stacks profctl.pprof
assert_stack 'a script that has exited keeps its names' ".*;<module>;lives_too$BELOW" 10

profctl record --wall -- /usr/bin/python3 -S "$SCRIPTS/service.py" waits 1.5 &>record.log
read_stacks profctl.pprof
assert_stack 'a wait has its function' ".*;waits;naps$BELOW" 700

test_go "$WORKLOADS/switches"
finish
