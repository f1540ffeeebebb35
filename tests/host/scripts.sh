#!/bin/bash
# SPDX-License-Identifier: MIT
# Debian's Python, attached to as it runs, and how the frames of scripts are shown.
# timeout: 300
. tests/lib/perf.sh
. "$ROOT/tests/lib/scripts.sh"

PYTHON=/usr/bin/python3

test_python $PYTHON
profctl report profctl.pprof --unfold --format folded >"$TMP/stacks.folded" 2>>report.log
assert_stack '--unfold shows the interpreter' '_start;.*;mixed;größe;_PyEval_EvalFrameDefault.*' 10
assert_lacks 'no hint asks for its symbols' "$(tr '\n' ' ' <record.log)" 'code in python'
run profctl report source packs profctl.pprof
assert_matches 'the source has the ticks of native code at the line that called it' "$out" \
	'[0-9].*# native call'
run profctl report ticks profctl.pprof
assert_contains 'tick tables stay those of machine code' "$out" python3
cp profctl.pprof mixed.pprof
test_python_churn $PYTHON
run profctl diff mixed.pprof profctl.pprof
assert_contains 'diff compares functions of scripts' "$out" Worker.light

# Its calls keep coming back to the evaluator's first bytes, where a stack breaks only in the prologue.
profctl record -- timeout 2 $PYTHON -S -c 'def calls(n): return n and calls(n - 1)
while True: calls(20)' 2>record.log
read_stacks profctl.pprof
assert_between 'calls among Python functions break no stack' \
	"$(ticks_like '\[stack broken\];\[python\]')" 0 1
assert_stack 'and have their frames' ".*;<module>;calls$BELOW" 100

profctl record -- sh -c "for i in \$(seq 12); do $PYTHON -S -c 'import time
def lives():
    while time.process_time() < 0.05: sum(range(30000))
lives()'; done" 2>record.log
read_stacks profctl.pprof
assert_stack 'scripts that live 50 ms' ".*;<module>;lives$BELOW" 100

profctl record --no-scripts -- $PYTHON "$SCRIPTS/service.py" serve 0.2 &>record.log
read_stacks profctl.pprof
assert_no_stack '--no-scripts reads none' '.*heavy.*'

profctl record --wall -- $PYTHON "$SCRIPTS/service.py" waits 1 &>record.log
read_stacks profctl.pprof
assert_stack 'a wait has its function' ".*;waits;naps$BELOW" 350
view waits profctl.pprof
assert_equal 'which heads the waits' "$(csv_cell waits.csv function)" naps

# The same interpreter, but for the version that it gives.
$PYTHON - $PYTHON python3.99 <<'END'
import struct, subprocess, sys

def fields(option, wanted):
    lines = subprocess.check_output(["readelf", "-W", option, sys.argv[1]], text=True).splitlines()
    return [line.split() for line in lines if wanted in line.split()]

address = int(fields("--dyn-syms", "Py_Version")[0][1], 16)
segment = [load for load in fields("-l", "LOAD") if int(load[2], 16) <= address][-1]
program = bytearray(open(sys.argv[1], "rb").read())
struct.pack_into("<I", program, address - int(segment[2], 16) + int(segment[1], 16), 0x036300F0)
open(sys.argv[2], "wb").write(program)
END
chmod +x python3.99
run profctl record -- ./python3.99 "$SCRIPTS/service.py" serve 0.2
assert_contains 'a version that is not known is named' "$(tr -s ' \n' ' ' <<<"$err")" 'it is Python 3.99'
read_stacks profctl.pprof
assert_no_stack 'and has only native frames' '.*heavy.*'

view functions "$ROOT/tests/data/scripts-1.pprof"
assert_equal 'a saved profile still folds' "$(csv_cell functions.csv function)" Worker.heavy

finish
