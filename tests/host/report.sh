#!/bin/bash
# SPDX-License-Identifier: MIT
# The views and filters of profctl report, on profiles whose numbers are known.
. tests/lib/rows.sh

app=/usr/bin/app libc=/lib/libc.so.6
"$WORKLOADS/sketch" >profctl.pprof <<END
@command app --fast
@idle 500
@miss 15
@dropped 5
$app!main:1;$app!sort:10;$libc!qsort;$libc!msort;$app!compare:20+0x100 300 pid=7 process=app tid=7 thread=main cpu=0 time=0
$app!main:1;$app!sort:10;$libc!qsort;$libc!msort+0x2000 200 pid=7 process=app tid=8 thread=worker cpu=1 time=1000000000
$app!main:1;$app!fib:30;$app!fib:30;$app!fib:31>add:40+0x200 250 pid=7 process=app tid=7 thread=main cpu=0 time=2000000000
$app!main:1;$app!fib:32+0x240 50 pid=7 process=app tid=7 thread=main cpu=1 time=2000000000
$app!main:1;$libc!write;[kernel]! 80 pid=71 process=child tid=71 thread=child cpu=1 time=3000000000
$libc!msort;$libc!memcpy+0x3000 100 end=broken pid=71 process=child tid=71 thread=child cpu=0 time=3000000000
END

expect 'modules' 'app 600 880, libc.so.6 300 680, [kernel] 80 80, [miss] 15 15, [dropped] 5 5' \
	module,self,total modules
expect 'functions' 'compare 300 300, add 250 250, msort 200 600, memcpy 100 100' \
	function,self,total functions --top 4
expect 'recursion counts once' 'fib 50 300' function,self,total functions --function fib
expect 'shares leave out idle ticks' '30.0000 300000000' self_percent,self_ns functions --top 1
expect 'the interval' '27.2407 32.9124' self_percent_low,self_percent_high functions --top 1
expect 'lines' 'compare 20 300, add 40 250, fib 32 50' function,line,self lines --module app
expect 'pcs' '0x100 300, 0x200 250, 0x2000 200' offset,self pcs --top 3
expect 'processes' '7 app 800, 71 child 180,  [unlabelled] 20' pid,process,self processes
expect 'threads' '7 main 600, 8 worker 200, 71 child 180' tid,thread,self threads --top 3
expect 'cpus' '0 650, 1 330,  20' cpu,self cpus
expect 'ticks has one header, and modules in order' \
	'app 0x100 300, libc.so.6 0x2000 200, [kernel]  80, [miss]  15, [dropped]  5' \
	module,offset,ticks ticks --top 1
profctl report ledger -o ledger.csv 2>/dev/null
for entry in taken=1500 user=900 kernel=80 idle=500 miss=15 dropped=5 broken_stacks=100; do
	assert_equal "the ledger has $entry" "$(csv_cell ledger.csv ticks "name=${entry%=*}")" "${entry#*=}"
done

expect 'callers and callees' \
	'caller qsort 500, caller [stack broken] 100, total msort 600, callee compare 300, self msort 200, callee memcpy 100' \
	relation,function,total callers msort
expect 'callees of a recursive function' 'total fib 300, callee fib 250, callee add 250, self fib 50' \
	relation,function,total callees profctl.pprof --function fib
expect 'the tree keeps its heaviest rows' '0 main 880, 1 sort 500, 2 qsort 500, 3 msort 500' \
	depth,function,total tree --top 4
expect 'bottom-up' '0 memcpy , 1 msort 1, 2 [stack broken] 2' depth,function,parent \
	tree --bottom-up --function memcpy

expect '--hide' '[libc.so.6] 300 680' function,self,total functions --module libc --hide libc
expect '--api names an entry only where the stack shows it' 'qsort 200 500, [libc.so.6] 100 100, write 0 80' \
	function,self,total functions --module libc --api libc
expect '--show overrides --hide' '[app] 600, msort 200' function,self functions --hide '*' --show libc --top 2
run profctl report --format folded --api libc --function compare --function write
assert_equal 'folded stacks' "$out" $'main;sort;qsort;compare 300\nmain;write;[kernel] 80'
profctl report -o all.folded 2>/dev/null
assert_equal 'folded stacks hold every tick' "$(awk '{ sum += $NF } END { print sum }' all.folded)" 1000

expect '--process by pid' 'memcpy 55.5556' function,self_percent functions --process 71 --top 1
expect '--process by name' '7' pid processes --process app
expect '--thread twice' 'worker, child' thread threads --thread 8 --thread 'ch*'
expect '--label' 'msort 200' function,self functions --label cpu=1 --label thread=worker --top 1
expect '--from and --to' 'add 250, msort 200, fib 50' function,self functions --from 1s --to 3s --top 3
expect '--to' '0 300' cpu,self cpus --to 1000ms
expect 'a whole name wins over a part' 'sort' function functions --function sort
expect 'a part matches otherwise' 'msort, qsort, sort' function functions --function SOR
expect 'a filter on code leaves shares alone' '10.0000' self_percent functions --function memcpy
expect '--sort by an amount' 'main, msort' function functions --sort total --top 2
expect '--sort by a name' '[dropped], [kernel]' module modules --sort MODULE --top 2
expect '--value' '300000000' self functions --value cpu --top 1
expect 'a pattern that matches nothing leaves no rows' '' function functions --module nothing
assert_contains '... and says so' "$(<rows.err)" "warning: no module matches 'nothing'"
printf '%s\n' '/app!parse(char*) 6' '/app!parse(char*,int) 19' | "$WORKLOADS/sketch" >stars.pprof
expect 'a star in a name is no wildcard' 6 self functions stars.pprof --function 'parse(char*)'
expect 'elsewhere it is' '19, 6' self functions stars.pprof --function 'parse(c*)'

"$WORKLOADS/sketch" >alike.pprof <<END
@stale /lib/old.so
/a/tool!init@one.c:1 4
/a/tool!init@two.c:1 3
/a/tool!init 1
/b/tool!init@one.c:1 2
/lib/old.so!+0x10 1
END
expect 'namesakes stay apart' '/a/tool init 5, /a/tool init 3, /b/tool init 2, old.so [old.so] 1' \
	module,function,self functions alike.pprof
assert_contains 'a stale file is reported' "$(<rows.err)" '/lib/old.so is stale'

for view in overview summary ledger modules functions lines pcs ticks processes threads cpus tree 'callers main'; do
	# shellcheck disable=SC2086 # a view and its argument
	run profctl report $view
	assert_matches "$view opens with the ledger" "${out%%$'\n'*}" '^Ledger'
	assert_contains "$view gives the share of complete stacks" "$out" '89.8% complete, 10.2% broken'
done
run profctl report
assert_matches 'the overview has the command' "$out" '^Command +app --fast$'
assert_matches '... what shares are of' "$out" '^Shares +of 1,000 non-idle ticks'
assert_matches '... and losses' "$out" '^Warning +ticks dropped: 5;'
run profctl report ticks --histogram --width 60
assert_matches 'a histogram' "$out" '^ +0x100 +300 +30.0% +█+ +compare$'
assert_between 'it fits --width' "$(wc -L <<<"$out")" 50 60
run profctl report functions --width 80
assert_matches 'at 80 columns a function keeps its module' "$out" ' libc.so.6 +msort +sort$'
run profctl report ticks
assert_matches 'a module without lines has no column for them' "$out" 'Percent  Function$'
LC_ALL=C run profctl report ticks --histogram
assert_matches 'without UTF-8 it is ASCII' "$out" '30.0% +#{32} +main.c:20 +compare$'

refuses 2 "unknown view 'function'" function profctl.pprof
refuses 2 "unknown format 'xml'" --format xml
refuses 2 'the columns are self, self_percent' functions --sort ticks
refuses 2 'an order of its own' tree --sort self
refuses 2 '--top: ' --top many
refuses 2 '--width: ' --width 5
refuses 2 '--to must be later' --from 2s --to 1s
refuses 2 'needs a FUNCTION' callers
refuses 2 'KEY=PATTERN' --label cpu
refuses 1 "no function with ticks matches 'nowhere'" callers nowhere
refuses 1 'functions match' callers '*'
refuses 1 'record it with --by thread' alike.pprof --thread 1
refuses 1 'record it with --by time' alike.pprof --from 1s
refuses 1 'it has samples, cpu' --value bytes
finish
