#!/bin/bash
# SPDX-License-Identifier: MIT
# report order, by linking again with lld and gold.
. tests/lib/listing.sh

# layout BINARY: the sample's functions by address.
layout() {
	nm -nC "$1" | awk '$3 ~ /^(hot|warm|main|idle_|shape)/ { print $3 }' | uniq | xargs
}

gcc -O2 -g -ffunction-sections -c src/app.c "$ROOT/tests/data/listing/shape.cc"
gcc -o app app.o shape.o
libc='/lib/libc.so.6!memcpy'
main=$(frame app '<hot>')
stacks_profile app.pprof <<END
$main;$(frame app 0x5001) 30
$main;$(frame app 0x1001) 30
$main;$(frame app 0x9001) 50
$main;$(frame app 0x3001) 40
$main;$libc 500
END
wanted='hot shape::shape() warm main'
assert_lacks 'they start apart' "$(layout app)" 'hot shape'

run profctl report order app.pprof
assert_equal "the program's symbols, with inlined ticks counted for their host and callers last" \
	"$(xargs <<<"$out")$err" 'hot _ZN5shapeC1Ev warm main'

profctl report order app.pprof -o lld.txt
check 'lld takes it without a warning' gcc -fuse-ld=lld -Wl,--fatal-warnings \
	-Wl,--symbol-ordering-file=lld.txt -o by-lld app.o shape.o
assert_contains 'and puts them together' "$(layout by-lld)" "$wanted"

profctl report order app.pprof --linker GOLD -o gold.txt
check 'so does gold' gcc -fuse-ld=gold -Wl,--fatal-warnings \
	-Wl,--section-ordering-file=gold.txt -o by-gold app.o shape.o
assert_contains 'with the same result' "$(layout by-gold)" "$wanted"

run profctl report order app.pprof --top 1
assert_equal '--top keeps the hottest' "$out" hot
run profctl report order app.pprof --module libc
assert_equal '--module chooses a library' "$out" memcpy
run profctl report order app.pprof --module '*'
assert_failed 'but only one' 1 'names both app and libc'
run profctl report order app.pprof --linker bfd
assert_failed 'another linker is wrong usage' 2 'neither lld nor gold'
profctl report order app.pprof -o order.csv
assert_equal 'CSV has the ticks' "$(csv_cell order.csv self symbol=hot)" 60

"$WORKLOADS/sketch" >odd.pprof <<'END'
/a!f@a.c 3
/a!f@b.c 3
/a!g.cold 5
/a!puts%40plt 9
/a! 8
/b!h 1
END
run profctl report order odd.pprof
assert_equal 'each name is there once, and none that is not a symbol' "$(xargs <<<"$out")" 'f g.cold'
assert_contains 'what has no symbol is counted' "$err" '8 ticks of a are in code without a symbol'
assert_contains 'a choice among programs is pointed out' "$err" 'this is for a; choose another, such as b'
run profctl report order odd.pprof --linker gold
assert_matches 'a cold part has its own section' "$out" '^\.text\.unlikely\.g$'

g++ -O1 -g -fno-inline -shared -fPIC -o virtual -x c++ - <<'END'
volatile int sink;
struct base { virtual ~base(); };
base::~base() { sink = 0x7001; }
END
flat_profile virtual.pprof virtual 1 0x7001 3 '<_ZdlPvm@plt>' 2
assert_matches 'destructors of one name keep their own symbols' \
	"$(profctl report order virtual.pprof | xargs)" '^_ZN4baseD[12]Ev _ZN4baseD0Ev$'

strip app
flat_profile stripped.pprof app 4 0x5001 5
run profctl report order stripped.pprof
assert_failed 'a stripped program is refused' 1 'no function of app has a symbol'
finish
