#!/bin/bash
# SPDX-License-Identifier: MIT
# The callgrind and gmon.out exports, as callgrind_annotate and gprof read them.
. tests/lib/listing.sh

# annotated FILE [OPTION...]: "FUNCTION TICKS" for each function with any, sorted.
annotated() {
	callgrind_annotate --threshold=100 --auto=no --show-percs=no --show=ticks "${@:2}" "$1" |
		sed -n 's/,//g; s/^ *\([1-9][0-9]*\)  [^:]*:\(.*\) \[[^ ]*\]$/\2 \1/p' |
		grep -v '^\[stack broken' | sort
}

# reported PROFILE COLUMN [OPTION...]: the same from the native file.
reported() {
	profctl report functions "$1" "${@:3}" -o functions.csv 2>/dev/null
	paste -d ' ' <(csv_column functions.csv function) <(csv_column functions.csv "$2") |
		grep -v ' 0$' | sort
}

# flat BINARY FILE: "FUNCTION SECONDS" from gprof, the hottest first.
flat() {
	gprof -b "$1" "$2" | awk '$1 ~ /^[0-9.]+$/ { print $NF, $3 }' | xargs
}

app=/bin/app libc=/lib/libc.so.6
"$WORKLOADS/sketch" >calls.pprof <<END
@command app --fast
@miss 15
@idle 100
$app!main:5;$app!sort:10;$libc!qsort;$libc!msort;$app!compare:20 1300
$app!main:5;$app!sort:11>swap:30 250
$app!main:6;$app!even:40;$app!odd:50;$app!even:40;$app!odd:51 200
$app!main:6;$app!even:40;$app!odd:50;$app!even:41 70
$app!main:7;$libc!write;[kernel]! 90
$app!sort:12;$app!compare:20 30 end=broken
END
profctl report calls.pprof -o callgrind.out
run callgrind_annotate --auto=no callgrind.out
assert_equal 'callgrind_annotate has no complaint' "$status $err" '0 '
assert_matches 'its totals are those of the ledger' "$out" '^1,955 .* 1,955,000,000 .*PROGRAM TOTALS'
assert_equal 'each function has its own ticks' "$(annotated callgrind.out)" "$(reported calls.pprof self)"
assert_equal 'and its total, through recursion and inlining' \
	"$(annotated callgrind.out --inclusive=yes)" "$(reported calls.pprof total)"
profctl report calls.pprof --hide libc --format callgrind >hidden.txt
assert_equal 'a module can be hidden' "$(annotated hidden.txt --inclusive=yes)" \
	"$(reported calls.pprof total --hide libc)"
profctl report calls.pprof --api libc --function sort -o part.callgrind
assert_matches 'a filter narrows the totals' "$(callgrind_annotate part.callgrind)" '^1,580 .*PROGRAM TOTALS'
"$WORKLOADS/sketch" <<<'a!(7)%0Afn=b%1B 3' | profctl report - -o odd.callgrind
assert_equal 'names stay text' "$(annotated odd.callgrind)" '(7)\nfn=b\x1b 3'

gcc -O2 -g -o app "$TMP/src/app.c"
stacks_profile app.pprof <<END
$(frame app '<hot>');$(frame app 0x5001) 200000
$(frame app '<hot>');$(frame app 0x1001) 500
$(frame app '<hot>');$(frame app 0x3001) 1250
$libc!memcpy 300000
END
profctl report app.pprof -o app.callgrind
assert_matches 'source lines get their ticks' "$(callgrind_annotate app.callgrind)" '^200,000 .*sink = 0x5001;'
assert_equal 'in the folder of the source, a function still has one row' \
	"$(callgrind_annotate --inclusive=yes --auto=no --threshold=100 app.callgrind | grep -c :warm)" 1

run profctl report app.pprof -o gmon.out
assert_equal "gprof has the program's times, beyond 16 bits of ticks" "$err$(flat app gmon.out)" \
	'hot 200.50 warm 1.25'
stacks_profile slow.pprof <<<$'@period 10000000\n'"$(frame app 0x3001) 100000"
profctl report app.pprof slow.pprof -o mixed.gmon
assert_matches 'and after a merge of two rates' "$(flat app mixed.gmon)" '^warm 1001\.2[456] hot 200\.(49|50|51)$'

for variant in '1 -m32' '1 -no-pie' '16 -fuse-ld=lld' '4 -shared -fPIC'; do
	# shellcheck disable=SC2086
	gcc -O2 ${variant#* } -o other src/app.c
	flat_profile other.pprof other "${variant%% *}" 0x5001 120 0x3001 30
	profctl report other.pprof --format gmon >other.bin
	assert_equal "buckets of $variant" "$(flat other other.bin)" 'hot 0.12 warm 0.03'
done

gcc -O1 -g -o app src/app.c
run profctl report app.pprof -o gmon.out
assert_contains 'a binary that was built again is pointed out' "$err" 'is another build'
stacks_profile second.pprof <<<"$(frame app 0x5001) 1"
run profctl report app.pprof second.pprof -o both.gmon
assert_failed 'two builds are refused' 1 'several builds of app'
gcc -O1 -Wl,--build-id=none -o bare src/app.c
for build in 1 2; do
	touch -d "@$build" bare
	flat_profile "bare-$build.pprof" bare 4 0x5001 1
done
run profctl report bare-?.pprof -o both.gmon
assert_failed 'also without build IDs' 1 'several builds of bare'
run profctl report app.pprof --module libc -o libc.gmon
assert_failed 'so is a module without addresses' 1 'no ticks in libc.so.6 have an address'
check 'which leaves no file' test ! -e libc.gmon
finish
