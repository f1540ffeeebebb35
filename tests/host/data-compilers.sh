#!/bin/bash
# SPDX-License-Identifier: MIT
# report data with other compilers, options and forms of DWARF, and on random loops.
# suite: long
# timeout: 600
. tests/lib/fields.sh

for build in 'clang -O2 -g' 'gcc -O1 -g' 'gcc -Os -gdwarf-4 -fno-pie -no-pie' 'gcc -O3 -g -gz' \
	'clang -O3 -gdwarf-4 -fno-pie -no-pie' 'clang -Os -g -fno-omit-frame-pointer' \
	'gcc -O2 -g -flto -rdynamic'; do
	$build -o cases "$CASES/cases.c"
	assert_cases "$build" cases "$CASES/cases.c"
	assert_as_pahole "$build" cases flags
done
for build in 'g++ -O2 -g' 'g++ -O2 -gdwarf-4 -fdebug-types-section' \
	'clang++ -O2 -g -fdebug-types-section'; do
	$build -o classes "$CASES/cases.cc"
	assert_cases "$build" classes "$CASES/cases.cc"
done

gcc -O2 -g -o cases "$CASES/cases.c"
gcc -O1 -g -o twin "$CASES/cases.c"
dwz -m "$TMP/common.debug" cases twin
assert_cases dwz cases "$CASES/cases.c"

gcc -O2 -g -fPIC -shared -o cases.so "$CASES/cases.c"
tick_everywhere cases.so
assert_equal "a library's globals are found through its GOT" \
	"$(fields_of cases.so.pprof indexed | xargs)" 'int:odds[] node:last'

gcc -O0 -g -o cases "$CASES/cases.c"
tick_everywhere cases
assert_equal 'without optimisation, pointers come from the stack' \
	"$(fields_of cases.pprof chase | xargs)" 'long:sum node*:node node:next node:weight'

# Thread-local variables are not read from split units.
grep -v ' = local ' "$CASES/cases.c" >fewer.c
for build in 'gcc -g' 'gcc -gdwarf-4' 'clang -g'; do
	$build -O2 -gsplit-dwarf -c "$CASES/cases.c"
	gcc -o cases cases.o
	assert_cases "$build -gsplit-dwarf" cases fewer.c
done
rm cases.dwo
run profctl report data cases.pprof
assert_contains 'a missing .dwo file is named as the cause' "$out" 'cases.dwo is not where it was built'

gcc -m32 -O2 -g -o cases "$CASES/cases.c"
tick_everywhere cases
run profctl report data cases.pprof
assert_failed 'so is another CPU' 1 'only the code of x86-64'

"$ROOT/tests/lib/make_accesses.py" 2 100 >random.c
for build in 'gcc -O2' 'gcc -O3 -march=haswell -fno-pie -no-pie' 'clang -O2' 'clang -Os -fno-pie -no-pie'; do
	$build -w -g -o random random.c
	assert_random_loops "$build" random random.c
done
finish
