#!/bin/bash
# SPDX-License-Identifier: MIT
# "profctl symbolize" adds names to a saved profile, and names come out demangled in every format.
. tests/lib/tap.sh
. tests/lib/names.sh

export PROFCTL_DEBUG_DIRS=$TMP/none
profile=$TMP/profile.pprof

mkdir -p "$TMP/build/deep" "$TMP/empty"
gcc -O2 -g "$SAMPLE" -o "$TMP/full"
gcc -O2 -g -Douter=impostor "$SAMPLE" -o "$TMP/build/program"
gcc -Wl,--build-id=none "$SAMPLE" -o "$TMP/anonymous"
strip "$TMP/full" -o "$TMP/program"
stub=$(objdump -d "$TMP/full" | sed -n 's/^0*\([0-9a-f]*\) <strlen@plt>:$/\1/p')
printf '%s\n' "$(address_of "$TMP/full" in_inner 1)" "$(address_of "$TMP/full" hidden)"{,,} "$stub" |
	"$WORKLOADS/namer" --save "$profile" "$TMP/program" >/dev/null 2>&1
cp "$profile" "$TMP/original.pprof"
rm "$TMP/program"

list_functions
assert_equal 'at first the code has no names' \
	"$(self_ticks '.*' "fn@0x$(address_of "$TMP/full" hidden)")" 3
assert_contains 'and the report says what to do' "$(profctl report "$profile")" 'profctl symbolize'

run profctl symbolize "$profile" --debug "$TMP/build" -d "$TMP/empty"
assert_status 'only another build is at hand' 0
assert_contains 'which it says' "$err" 'found no names'
check 'the file is untouched' cmp "$profile" "$TMP/original.pprof"

objcopy --only-keep-debug "$TMP/full" "$TMP/build/deep/any name"
run profctl symbolize "$profile" --debug "$TMP/build" -o "$TMP/named.pprof"
assert_contains 'a debug file somewhere in a folder' "$err" 'program: added function names and lines'
check '-o leaves the input alone' cmp "$profile" "$TMP/original.pprof"
assert_contains 'lines are there' "$(profctl report lines "$TMP/named.pprof" --format csv)" sample.c

run profctl symbolize "$profile" --debug "$TMP/build/deep/any name"
assert_status 'in place' 0
list_functions
assert_equal 'a function' "$(self_ticks '.*' hidden)" 3
assert_equal 'an inlined one' "$(self_ticks '.*' inner)" 1
assert_equal 'a name that the debug file lacks is kept' "$(self_ticks '.*' strlen@plt)" 1
assert_equal 'no tick is lost' "$(self_ticks '.*' '.*')" 5
assert_lacks 'the hint is gone' "$(profctl report "$profile")" 'profctl symbolize'

strip "$TMP/full" -o "$TMP/program"
profctl report "$TMP/named.pprof" "$TMP/original.pprof" -o "$TMP/merged.pprof"
profctl symbolize "$TMP/merged.pprof" -o "$profile" 2>/dev/null
list_functions
assert_equal 'the stripped file takes no name from a merge' "$(self_ticks '.*' hidden)" 3

cp "$TMP/full" "$TMP/program"
assert_contains 'a pipe, and the right build at the recorded path' \
	"$(profctl symbolize - <"$TMP/original.pprof" 2>/dev/null | profctl report functions -)" hidden

# refuses STATUS MESSAGE ARGUMENT...
refuses() {
	run profctl symbolize "${@:3}"
	assert_status "$2: status" "$1"
	assert_contains "$2: message" "$err" "$2"
}

refuses 2 'give one profile' "$profile" "$profile"
refuses 2 'profctl report' "$profile" -o "$TMP/names.csv"
refuses 1 'No such file' "$TMP/missing.pprof"
refuses 1 'No such file' "$profile" --debug "$TMP/missing"
refuses 1 'red\x1b[31m' "$TMP/"$'red\e[31m'
refuses 1 'not an ELF file' "$profile" --debug "$SAMPLE"
refuses 1 'no build ID' "$profile" --debug "$TMP/anonymous"

printf '%s\n' '10 4 _ZN5space5Shape4areaEi' '20 4 _ZN4core3fmt5write17h0123456789abcdefE' \
	'30 4 _RNvNtCs1234_7mycrate6module4spin' >"$TMP/map"
"$WORKLOADS/namer" --perf-map --save "$profile" "$TMP/map" <<<'10 20 30' >/dev/null
for format in text csv json html; do
	run profctl report functions "$profile" --format $format
	for name in 'space::Shape::area(int)' core::fmt::write mycrate::module::spin; do
		assert_contains "$format: $name" "$out" "$name"
	done
done

: >"$TMP/map"
run "$WORKLOADS/namer" --perf-map "$TMP/map" <<<10
assert_contains 'a perf map that names nothing leaves a hint' "$err" 'has no names'
finish
