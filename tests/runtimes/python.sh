#!/bin/bash
# SPDX-License-Identifier: MIT
# CPython 3.9 to 3.14.
# timeout: 900
. tests/lib/perf.sh
. "$ROOT/tests/lib/runtimes.sh"
. "$ROOT/tests/lib/scripts.sh"

for version in 3.{9..14}; do
	use_runtime python "$version"
	test_python python3
	test_python_churn python3
done

# The program has the interpreter linked in, and this has it as a library.
echo 'int Py_BytesMain(int, char **); int main(int n, char **words) { return Py_BytesMain(n, words); }' >embed.c
prefix=$(python3 -c 'import sys; print(sys.prefix)')
gcc -o embed embed.c -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lpython3.14
PYTHONHOME=$prefix test_python ./embed

for version in 3.12 3.13; do
	use_runtime python $version
	PYTHONPERFSUPPORT=1 test_python python3
	assert_complete 'with the trampolines of -X perf, stacks are whole' profctl.pprof 95
	rm -f "/tmp/perf-$attached.map"
done

use_runtime python 3.8
run profctl record -- python3 "$SCRIPTS/service.py" serve 0.2
assert_contains 'an older one is named' "$(tr -s ' \n' ' ' <<<"$err")" 'it is Python 3.8 or older'
finish
