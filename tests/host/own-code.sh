#!/bin/bash
# SPDX-License-Identifier: MIT
# --no-inline, --own and the column of own functions, on known numbers and on a C++ program.
. tests/lib/rows.sh

app=/srv/app libc=/lib/libc.so.6 libz=/usr/lib/libz.so.1 stl=@/usr/include/c%2B%2B/12/stl.h
# sketch WALK: that many ticks are in an iterator.
sketch() {
	"$WORKLOADS/sketch" <<END
@miss 10
$libc!start;$app!main:1;$app!walk:10>next$stl:100 $1
$libc!start;$app!main:1;$app!walk:11 30
$libc!start;$app!main:2;$app!sort$stl:200>less:20 60
$libc!start;$app!main:2;$app!sort$stl:201 40
$libc!start;$app!main:3;$app!pack:30;$libz!deflate>tally$stl:300;$libc!malloc;[kernel]! 50
$libc!start;$app!main:3;$app!pack:30;$libz!deflate;$libc!malloc 90
$libc!start;$app!main:1;$app!walk:12;$libc!malloc 30
$libc!start;$app!main:4;/srv/libmine.so!hash:40 70
$libz!deflate;$libc!memcpy 20 end=broken
END
}
sketch 600 >profctl.pprof
outside='[outside own code]'

expect '--no-inline' 'walk 630 660, malloc 120 170, sort 100 100' function,self,total functions --no-inline --top 3
expect '--own' "walk 660, pack 140, hash 70, less 60, main 40, $outside 20, [miss] 10" function,self functions --own
expect 'both' "walk 660, pack 140, main 100, hash 70, $outside 20, [miss] 10" function,self functions --own --no-inline
expect 'modules agree' 'app 900, libmine.so 70, libc.so.6 20, [miss] 10' module,self modules --own
expect 'lines are those of the calls' 'walk 10 600, pack 30 140' function,line,self lines --own --top 2
expect 'a callback hangs under its own caller' 'caller main, total less, self less' relation,function callers less --own
assert_equal 'folded stacks' "$(profctl report --own --format folded -q | sort | xargs -d '\n')" \
	"[miss] 10 [stack broken];$outside 20 main 40 main;hash 70 main;less 60 main;pack 140 main;walk 660"
for option in --own --no-inline; do
	profctl report source walk $option -o source.csv 2>/dev/null
	assert_equal "$option: source" "$(csv_cell source.csv self line=10)" 600
	assert_matches "$option: callgrind" "$(profctl report $option --format callgrind -q)" '^0x0 10 600 '
	assert_contains "$option: a picture says so" "$(profctl report $option --format svg)" "$option"
	assert_matches "$option: top" "$(profctl top --once $option profctl.pprof)" '^ +6[36]0 .* walk$'
	refuses 2 'a pprof file keeps all frames' $option -o all.pprof
done

expect 'a filter finds who a library works for' 'pack 140, walk 30' function,self functions --own --function malloc
expect '--own-code with a module' 'deflate 160' function,self functions --own --own-code libz --module libz
expect 'with libc' 'malloc 170' function,self functions --own --own-code libc --function malloc
expect 'with a file' 'next 600' function,self functions --own --own-code stl.h --top 1
expect '--library-code' 'walk 660, main 310' function,self functions --own --top 2 \
	--library-code libmine --library-code pack --library-code less
expect 'only one module' "$outside 730, $outside 140, hash 70" function,self functions --own --top 3 \
	--library-code '*' --own-code libmine
run profctl report --own --own-code libnone
assert_contains 'a pattern that names nothing' "$out" "no module, function or source file matches 'libnone'"

expect 'the own function of each row' 'next 600 walk 100.0000, malloc 120 pack 75.0000, hash 70 hash 100.0000' \
	function,self,own_function,own_percent functions --top 3
expect 'there may be none' 'memcpy ' function,own_function functions --function memcpy
run profctl report summary --width 80
assert_matches 'the first screen has it' "$out" 'libc.so.6 +malloc +pack 75%$'
assert_matches 'but not for own code' "$out" ' hash$'
assert_matches 'and ranks own code' "$out" '^Own code +walk 66.0%, pack 14.0%, hash 7.0%, with libraries'

sketch 900 >slower.pprof
profctl diff profctl.pprof --vs slower.pprof --own -o diff.csv -q
assert_equal 'diff' "$(csv_cell diff.csv delta function=walk) $(csv_cell diff.csv before "function=$outside")" \
	'300000000 20000000'

"$WORKLOADS/sketch" >xz.pprof <<<'/usr/bin/xz!main;/lib/liblzma.so.5!lzma_code 100'
assert_contains "a packaged program's library" "$(profctl report xz.pprof --own)" 'add --own-code liblzma.so.5'
"$WORKLOADS/sketch" >fetched.pprof <<<"$libc!start;$app!run@/root/.cargo/registry/app.rs 100"
assert_contains 'a program that was fetched' "$(profctl report fetched.pprof --own)" 'no caller in your code; name a'
"$WORKLOADS/sketch" >flat.pprof <<<"$libc!memcpy 100"
assert_contains 'a flat profile' "$(profctl report flat.pprof --own)" 'no stacks, so --own knows no callers'

run profctl record --no-ticks --heap -- "$WORKLOADS/containers" 2
assert_matches "the heap's first screen" "$err" ' 8,000 .*allocate.* fill$'
expect '--own on the heap' 'main 400000, fill(long) 8000' function,allocations heap --own --top 2
profctl record --no-ticks --calls -- "$WORKLOADS/calls" plain 10 &>/dev/null
assert_equal "a library's calls are not its caller's" \
	"$(rows function,calls calls --own --library-code '*' --own-code main)" 'main 1'

may_count user || { skip 'ticks of a C++ program' "$refusal" && finish; }
run profctl record --own -- "$WORKLOADS/containers" 150
assert_lacks "record's summary follows --own" "$(grep -v walk <<<"$err")" std::
walk='function=walk(std::__cxx11::list<long, std::allocator<long> > const&)'
profctl report functions -o inlined.csv
profctl report functions --no-inline -o held.csv
profctl report functions --own -o own.csv
total=$(csv_cell inlined.csv total "$walk")
assert_between 'but the file keeps all frames' "$(csv_column inlined.csv function | grep -c '^std::')" 1 1000
in_kernel=$(profctl report --format folded --function walk --hide kernel |
	awk '/\[kernel\] [0-9]+$/ { sum += $NF } END { print sum + 0 }')
assert_equal 'a function gets all that is inlined into it' "$(csv_cell held.csv self "$walk")" $((total - in_kernel))
assert_equal 'and with --own all that it calls' "$(csv_cell own.csv self 'function=fill(long)')" \
	"$(csv_cell inlined.csv total 'function=fill(long)')"
profctl report disasm fill --own -o disasm.csv
assert_equal 'at the instructions that call' "$(csv_sum disasm.csv self)" "$(csv_cell own.csv self 'function=fill(long)')"
finish
