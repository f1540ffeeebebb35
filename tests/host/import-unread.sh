#!/bin/bash
# SPDX-License-Identifier: MIT
# A file of a kind that we know and do not read is named as that.
. tests/lib/imports.sh

python3 -m cProfile -o python.prof -m this >/dev/null
refuses pstats python.prof "Python's pstats" pyprof2calltree
cc -pg -x c -o counted - <<<'int main(void) { return 0; }' && ./counted
refuses gprof gmon.out "gprof's gmon.out"
valgrind -q --tool=massif --massif-out-file=massif.out true
refuses massif massif.out massif ms_print
node --heap-prof --heap-prof-name=heap.json --trace-events-enabled -e 0
refuses 'trace events' node_trace.1.log 'trace events'
refuses "V8's heap profile" heap.json 'a heap profile of V8'
profctl report "$SAVED/annotated.folded" -o flame.svg
refuses 'a flame graph' flame.svg SVG
xz -c "$SAVED/annotated.folded" >stacks.xz
refuses xz stacks.xz 'xzcat FILE | profctl report -'
iconv -t UTF-16 "$SAVED/annotated.folded" >wide.txt
refuses UTF-16 wide.txt 'iconv -f UTF-16'
printf 'FLR\0\0\2\0\1' >start.jfr
refuses JFR start.jfr 'Java Flight Recorder' jfrconv
printf 'v 10400 3\nX ./app\nI 1000 20\n' | gzip >heaptrack.gz
refuses 'heaptrack, whose lines end in numbers' heaptrack.gz heaptrack_print
printf 'app  4242 [001] 17.000250:     250000 cpu-clock: \n\t  1139 main+0x10 (/bin/app)\n' >script.txt
refuses 'perf script' script.txt 'perf script'
seq 5 >numbers.txt
refuses 'other text' numbers.txt 'not a profile: the file is text'

# pprof's readers pass over a field that they do not know, which here looks like folded stacks.
{ printf '\xfa\x20\xac\x22' && printf 'a;b 1\n%.0s' {1..740} | head -c 4396 &&
	zcat "$ROOT/tests/data/release-1.pprof"; } >odd.pprof
assert_equal 'a pprof file stays one however it starts' "$(rows 'functions odd.pprof' function self)" \
	"$(rows "functions $ROOT/tests/data/release-1.pprof" function self)"
finish
