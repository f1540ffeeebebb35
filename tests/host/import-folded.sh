#!/bin/bash
# SPDX-License-Identifier: MIT
# Folded stacks, as other tools and our own export write them.
. tests/lib/imports.sh

cp "$SAVED"/*.folded .
assert_rows 'a frame is in the module that its tool marks' 'functions annotated.folded' 'module function self total' \
	'[unknown] app 0 15' '[unknown] main 0 15' '[unknown] read 0 7' '[kernel] ksys_read 0 7' '[kernel] vfs_read 7 7' \
	'libc.so.6 write 0 5' '[kernel] ksys_write 5 5' '[jit] Work.run 0 40' '[jit] Work.heavy 10 40' \
	'[jit] Work.add 30 30' '[python] <module> 0 20' '[python] parse 20 20' '[unknown] sort(int*) 0 3' \
	'[unknown] apply(void (*)(int)) 3 3' '[unknown] leaf 4 4'
assert_rows 'frames of threads and processes are labels' 'threads annotated.folded' 'pid process tid thread self' \
	'42 worker 1 40' '7 python3 8 pool 20' '[unlabelled] 19'
assert_rows 'a place is a file and a line' 'lines annotated.folded --module python' 'file line self' 'a (old)/b.py 12 20'
assert_rows 'fractions keep their sum' 'functions fractions.folded' 'function total' 'main 2250' 'parse 250' 'sort 2000'
assert_contains '... and are named' "$(profctl report fractions.folded)" '2,250 thousandths of counts'
assert_rows 'of two counts the second is shown' 'functions differential.folded' 'function total' 'main 30' 'parse 30'
assert_rows '... or the first' 'functions differential.folded --value before' 'function total' \
	'main 15' 'parse 10' 'sort 5'
printf 'main;phase 2 10\nmain 1\n' >numbered.txt
assert_rows 'a name may end in a number' 'functions numbered.txt' 'function self' 'main 1' 'phase 2 10'
printf 'main;\e[1mbold 3\n' >escape.txt
assert_contains 'a name stays text' "$(profctl report escape.txt)" '\x1b[1mbold'
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' annotated.folded; } | gzip >windows.gz
assert_equal 'a byte order mark, CRLF and gzip change nothing' "$(profctl report - <windows.gz 2>&1)" \
	"$(profctl report annotated.folded)"
assert_contains 'it says what the file lacks' "$(profctl report annotated.folded)" 'does not say what it counts'

"$WORKLOADS/sketch" >ours.pprof <<END
@miss 15
/bin/app!main:5;/bin/app!sort:11>swap:30 250
/bin/app!main:7;/lib/libc.so.6!write;[kernel]! 90
/bin/app!sort:12;/bin/app!compare:20 30 end=broken
END
profctl report ours.pprof -o ours.folded
assert_equal 'our own export is read back' "$(rows 'functions ours.folded' function self total)" \
	"$(rows 'functions ours.pprof' function self total)"
printf 'main;parse 1000\nmain;sort 1000\n' >before.txt
printf 'main;parse 3000\nmain;sort 1000\n' >after.txt
assert_matches 'diff takes them' "$(profctl diff before.txt after.txt)" '\+2,000.* parse'

printf 'a;b 1\n\na;c 1,234\na 1\n' >comma.txt
printf 'a;b 1\na;c' >cut.txt
printf 'a;b 1\na\0c 2\n' >nul.txt
printf 'a;b 1e30\n' >huge.txt
printf 'a;b 2000000000000000000\n%.0s' {1..5} >sum.txt
{ printf 'f;%.0s' {1..65536} && echo 'g 1'; } >deep.txt
refuses 'a bad count' comma.txt 'the file is damaged' "line 3, 'a;c 1,234', does not end in"
refuses 'a cut file' cut.txt 'the file is cut short'
refuses 'a NUL' nul.txt 'has a NUL at byte 7'
refuses 'a count beyond 64 bits' huge.txt 'line 1' 'too large'
refuses 'a sum beyond them' sum.txt 'too large to add up'
refuses 'a stack beyond the limit' deep.txt 'the limit is 65536 frames in a stack'

may_count user || skip_all "$refusal"
perf record -q -N -e cpu-clock:u -F 2000 -g -o perf.data -- awk 'BEGIN { for (i = 0; i < 3e6; i++) sum += sin(i) }'
perf script report stackcollapse -i perf.data >perf.txt
assert_equal "what perf folds has the samples of perf report" "$(rows 'modules perf.txt' self | jq -s add)" \
	"$(perf report -i perf.data --stdio --no-children -g none -n --sort comm | awk '$1 ~ /%$/ { n += $2 } END { print n }')"
finish
