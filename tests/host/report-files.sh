#!/bin/bash
# SPDX-License-Identifier: MIT
# Profiles as files: merged, read by go tool pprof, written by other tools, and broken.
. tests/lib/tap.sh

RELEASE_1=$ROOT/tests/data/release-1.pprof
[ -z "${PROFCTL_SAMPLES:-}" ] || PROFCTL_SAMPLES=$(realpath "$PROFCTL_SAMPLES")
cd "$TMP" || exit

cell() {
	profctl report "$1" "$2" --format csv 2>/dev/null | csv_cell - "${@:3}"
}

refuses() {
	run profctl report "${@:3}"
	assert_equal "$1: status and no output" "$status$out" 1
	assert_contains "$1: the reason" "$err" "$2"
}

pprof() {
	HOME=$TMP go tool pprof "$@"
}

# Prints "SELF TOTAL NAME" for each function.
pprof_top() {
	pprof -top -nodefraction=0 -sample_index=samples "$1" 2>/dev/null |
		awk 'found { print $1, $4, $6 } $1 == "flat" { found = 1 }' | sort
}

profctl_top() {
	profctl report functions "$1" -o top.csv 2>/dev/null
	paste -d ' ' <(csv_column top.csv self) <(csv_column top.csv total) \
		<(csv_column top.csv function) | sort
}

# agrees NAME FILE: for a CPU profile, each function has the self and total time that pprof finds.
agrees() {
	local theirs

	theirs=$(pprof -top -symbolize=none -nodefraction=0 -unit=ns "$2" 2>/dev/null |
		awk 'found { gsub(/ns/, ""); print $1, $4 } $1 == "flat" { found = 1 }' | sort)
	profctl report functions "$2" -o top.csv 2>/dev/null
	assert_equal "$1" "$(paste -d ' ' <(csv_column top.csv self_ns) <(csv_column top.csv total_ns) | sort)" \
		"${theirs:-nothing from pprof}"
}

"$WORKLOADS/sketch" >fast.pprof <<END
@idle 100
@miss 7
@dropped 3
/bin/app!main:1;/bin/app!fib:2;/bin/app!fib:3>add:4 690 cpu=0
/bin/app!main:1;/lib/libc.so.6!write;[kernel]! 200 cpu=1
/lib/libc.so.6!write;/lib/libc.so.6!+0x40 100 end=broken cpu=1
END
printf '@period 10000000\n/bin/app!main:1;/bin/app!slow:9 300\n' | "$WORKLOADS/sketch" >slow.pprof
printf '@event page-faults\n@period 1\n/bin/app!main 5\n' | "$WORKLOADS/sketch" >faults.pprof

profctl report fast.pprof fast.pprof -o twice.pb.gz
assert_equal 'a saved merge adds ticks' "$(cell functions twice.pb.gz self function=add)" 1380
assert_equal '... and ledgers' "$(cell ledger twice.pb.gz ticks name=taken)" 2200
profctl report fast.pprof slow.pprof -o rates.prof
assert_equal 'after a merge of different rates, shares follow time' \
	"$(cell functions rates.prof self_percent function=slow)" 75.0000
assert_equal '... and so does the order' "$(cell functions rates.prof function)" slow
assert_between '... while the slow ticks widen the interval' \
	"$(cell functions rates.prof self_percent_low function=slow)" 71 71.2
assert_contains '... and folded stacks' "$(profctl report rates.prof --format folded 2>&1)" 'main;slow 3000000000'
assert_equal 'other events are counted as such' "$(cell functions faults.pprof self_events)" 5
assert_contains '... and named in the summary' "$(profctl report summary faults.pprof)" page-faults
refuses 'different events' 'different events: one holds ticks of cpu-time, the other ticks of page-faults' \
	fast.pprof faults.pprof
profctl report fast.pprof --label cpu=1 -o part.pprof
assert_contains 'a filter applies to a saved profile' "$(profctl report part.pprof)" 'of 300 ticks'
run profctl report part.pprof --function misspelt -o part.pprof
assert_matches 'one that leaves nothing is refused' "$status $err" "^1 .*no function matches 'misspelt'"
assert_contains '... and the file stays' "$(profctl report part.pprof)" 'of 300 ticks'
assert_equal 'standard input, not compressed' "$(zcat fast.pprof | cell modules - self module=app)" 690
assert_equal 'a file of release 1' "$(cell functions "$RELEASE_1" self 'function=twice(int)')" 510

if command -v go >/dev/null; then
	assert_contains 'go tool pprof finds all ticks' "$(pprof -top -nodefraction=0 fast.pprof 2>&1)" '100% of 1000ms total'
	assert_equal '... and the same self and total for each function' "$(pprof_top fast.pprof)" \
		"$(profctl_top fast.pprof)"
	assert_matches '... and CPU 0' "$(pprof -tags fast.pprof 2>&1)" '690.0ms .*: 0'
	pprof -proto fast.pprof >rewritten.pprof 2>/dev/null
	assert_equal 'what it rewrites keeps the totals' "$(profctl_top rewritten.pprof)" "$(profctl_top fast.pprof)"
	assert_contains '... but not the ledger' "$(profctl report rewritten.pprof)" 'ledger unavailable'
	assert_contains '... nor does a merge with it' "$(profctl report fast.pprof rewritten.pprof)" 'ledger unavailable'
	assert_equal 'it keeps each kind of mapping apart' \
		"$(pprof -raw "$RELEASE_1" 2>&1 | sed '1,/^Mappings/d' | wc -l)" 10

	HOME=$TMP go run "$ROOT/tests/data/self-profile.go"
	agrees "a CPU profile of Go's" cpu.pprof
	assert_equal '... its hottest function' "$(cell functions cpu.pprof function)" main.fib
	assert_equal "a heap profile of Go's" \
		"$(profctl report functions heap.pprof --value alloc_space --format csv |
			csv_cell - self function=main.allocate)" 1048576
	if [ -n "${PROFCTL_SAMPLES:-}" ]; then
		for file in "$PROFCTL_SAMPLES"/*.pprof; do
			agrees "the sample ${file##*/}" "$file"
		done
	fi
else
	skip 'go tool pprof' 'Go is not installed'
fi

# foreign FILE NAME UNIT AMOUNT NAME UNIT AMOUNT: one sample in "work", as another tool would save it.
foreign() {
	protoc-c --encode=wire.Profile -I"$ROOT/lib/core/profile" pprof.proto >"$1" <<END
strings: ["", "work", "$2", "$3", "$5", "$6"]
value_types [{ name: 2 unit: 3 }, { name: 4 unit: 5 }]
functions { id: 1 name: 1 }
locations { id: 1 lines { function_id: 1 } }
samples { location_ids: 1 values: [$4, $7] }
END
}

foreign freed.pprof alloc_space bytes 4096 inuse_space bytes 0
assert_contains 'a default value of 0 points to the others' "$(profctl report freed.pprof)" \
	'inuse_space, is 0 in every sample; try --value alloc_space'
run profctl report freed.pprof --format folded
assert_contains '... also where the output is empty' "$err" 'try --value alloc_space'
assert_contains '... and in a diff' "$(profctl diff freed.pprof freed.pprof)" 'try --value alloc_space'
assert_lacks '... unless it was asked for' "$(profctl report freed.pprof --value inuse_space)" 'try --value'
foreign weightless.pprof samples count 7 cpu nanoseconds 0
assert_contains 'so do samples without time' "$(profctl report weightless.pprof)" 'try --value samples'
assert_equal '... which then have shares' \
	"$(profctl report functions weightless.pprof --value samples --format csv | csv_cell - self_percent)" 100.0000

foreign delay.pprof contentions count 3 delay microseconds 1500
run profctl report delay.pprof
assert_contains 'another unit is named' "$out" 'of 1,500 microseconds of delay'
assert_contains '... over its column' "$out" 'Self (microseconds)'
assert_contains '... in a picture' "$(profctl report delay.pprof --format svg)" '100.0%, 1,500 microseconds of delay'
assert_contains '... and in a diff' "$(profctl diff delay.pprof delay.pprof)" 'microseconds of delay per run'
assert_equal '... while CSV has the number as it is' "$(cell functions delay.pprof self)" 1500
foreign wall.pprof samples count 3 wall milliseconds 30
assert_contains 'so is that of ticks' "$(profctl report wall.pprof)" '3 ticks (30 milliseconds of wall)'

head -c -1 fast.pprof >cut-trailer.pprof
head -c 100 fast.pprof >cut.pprof
{ head -c -8 fast.pprof && printf 'XXXX' && tail -c 4 fast.pprof; } >checksum.pprof
{ zcat fast.pprof && printf '\xc2\xb5\x03\x02\x08\x63'; } | gzip >newer.pprof
: >empty.pprof
# The first words of its header: a count of 0, and a length of 3.
printf '\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0' >legacy.prof
profctl report fast.pprof -o report.txt
# One string that says it is 1 GiB long, and is.
head -c 32M /dev/zero | gzip -1 >zeros.gz
{ printf '\x32\x80\x80\x80\x80\x04' | gzip && for _ in {1..32}; do cat zeros.gz; done; } >bomb.pprof

refuses 'a cut file' 'cannot read cut.pprof: the file is cut short' cut.pprof
refuses 'a file that lacks one byte' 'cut short' cut-trailer.pprof
refuses 'a wrong checksum' 'the file is damaged' checksum.pprof
refuses 'a newer format' 'newer format (version 99' newer.pprof
refuses 'an empty file' 'not a profile: the file is empty' empty.pprof
refuses 'gperftools' 'legacy format of gperftools' legacy.prof
refuses 'a report' 'not a profile: the file is text' report.txt
refuses 'a program' 'the file is a program' "$WORKLOADS/sketch"
refuses 'endless zeros' 'not a profile' /dev/zero
refuses 'a bomb' 'the limit is 512 MiB' bomb.pprof
refuses 'a folder' "no profile from 'profctl watch'" "$TMP"
refuses 'no such file' 'cannot read missing.pprof: No such file' fast.pprof missing.pprof
refuses 'a full disk' 'No space left' fast.pprof -o /dev/full
cp fast.pprof kept.pprof
profctl report kept.pprof cut.pprof -o kept.pprof 2>/dev/null
check 'a failed merge leaves its output as it was' cmp fast.pprof kept.pprof
finish
