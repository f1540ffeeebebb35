#!/bin/bash
# SPDX-License-Identifier: MIT
# report disasm, against objdump.
. tests/lib/listing.sh

# cells BINARY TEXT COLUMN...: of that instruction, in disasm.csv.
cells() {
	local column address

	address=$(at "$1" "$2")
	for column in "${@:3}"; do
		csv_cell disasm.csv "$column" "address=0x$address"
	done | xargs
}

# assert_as_objdump NAME BINARY FUNCTION: disasm.csv has the same instruction boundaries.
assert_as_objdump() {
	assert_equal "$1" "$(csv_column disasm.csv address kind=instruction | xargs)" \
		"$(objdump --disassemble="$3" --no-show-raw-insn "$2" |
			sed -n 's/^ *\([0-9a-f]*\):\t.*/0x\1/p' | xargs)"
}

for flags in '-m32 -g' '-no-pie -fuse-ld=lld -g' '-g'; do
	# shellcheck disable=SC2086
	gcc -O2 $flags -o app "$TMP/src/app.c"
	flat_profile app.pprof app 1 0x5001 60 0x5002 2 0x1001 38 0x3001 10
	profctl report disasm hot app.pprof -o disasm.csv
	assert_as_objdump "$flags: the instructions are objdump's" app hot
	assert_equal "$flags: with their ticks and lines" "$(cells app 0x5001 self hot line)" \
		"60 1 $(line_of 0x5001)"
done
assert_equal 'inlined code is listed in place' "$(cells app 0x1001 self line)" "38 $(line_of 0x1001)"
assert_equal 'under 5% is not hot' "$(cells app 0x5002 self hot)" '2 0'

run profctl report disasm hot app.pprof
assert_matches 'text marks a hot instruction' "$out" '^ +> +60 +60\.0% +0x[0-9a-f]+ +app\.c:[0-9]+ +movl +.0x5001, '
assert_matches 'a call names its target' "$out" 'call.* 0x[0-9a-f]+ <warm>$'
assert_lacks 'there is no source unless asked for' "$out" 'sink ='
run profctl report disasm hot app.pprof --source --syntax Intel
assert_matches '--source puts each line before its code' "$(grep -A1 'sink = 0x5002;' <<<"$out")" \
	'mov +dword ptr .*, 0x5002$'
touch -d tomorrow src/app.c
run profctl report disasm hot app.pprof --source
assert_contains 'and flags a newer file' "$out" 'newer than the binary'
run profctl report disasm inlined app.pprof --context 0 -o disasm.csv
assert_equal 'an inlined function leads to its host; --context keeps what has ticks' \
	"$(csv_column disasm.csv kind function=hot | xargs)" 'instruction instruction gap instruction gap'

stacks_profile stacks.pprof <<<"$(frame app '<warm>');$(frame app 0x3001) 7"
profctl report disasm hot stacks.pprof -o disasm.csv
assert_equal 'a call has the ticks of its callee' "$(cells app '<warm>' self total)" '0 7'

flat_profile wide.pprof app 16 0x5001 60
run profctl report disasm hot wide.pprof -o disasm.csv
assert_equal 'instructions in one bucket are shown as such' \
	"$(cells app 0x5001 self shared), $(cells app 0x5002 self shared)" '0 1, 60 0'

mv app kept
run profctl report disasm hot app.pprof
assert_failed 'a missing binary is refused' 1 'cannot open .*--debug PATH'
gcc -O1 -g -o app src/app.c
run profctl report disasm hot app.pprof
assert_failed 'so is another build' 1 "build ID is $(build_id_of app), and $(build_id_of kept) was recorded"
run profctl report disasm hot app.pprof --debug . -o disasm.csv
assert_as_objdump '--debug finds the right one' kept hot
objcopy --only-keep-debug kept app
run profctl report disasm hot app.pprof
assert_failed 'a debug file has no code' 1 'is a debug file'

strip -o app kept
offset=$(address_of kept hot)
flat_profile stripped.pprof app 1 0x5001 5
profctl report disasm "fn@0x$offset" stripped.pprof -o disasm.csv
assert_as_objdump 'stripped code is listed too' kept hot

"$WORKLOADS/sketch" >kernel.pprof <<<'[kernel]!schedule 4'
run profctl report disasm schedule kernel.pprof
assert_failed 'kernel code is refused' 1 'report pcs'

as -o vector.o "$ROOT/tests/data/listing/vector.s"
ld --build-id -e vector -o vector vector.o
flat_profile vector.pprof vector 1 0x8001 5 0x8002 3 0x8003 1
run profctl report disasm vector vector.pprof -o disasm.csv
assert_as_objdump 'AVX-512 does not throw it out of step' vector vector
run profctl report disasm garbled vector.pprof
assert_contains 'what may have is pointed out' "$out" 'is unknown, so those just after it may be wrong'
flat_profile vector.pprof vector 4 0x8001 5 int3 2
run profctl report disasm vector vector.pprof
assert_contains 'and so are buckets across functions' "$out" 'left out, with 2 ticks'

clang --target=aarch64-linux-gnu -O2 -nostdlib -fuse-ld=lld -Wl,--build-id,-e,main -o arm src/app.c
"$WORKLOADS/namer" --save arm.pprof "$TMP/arm" <<<"$(address_of arm hot)" >/dev/null 2>&1
assert_matches 'arm64 code is read anywhere' "$(profctl report disasm arm.pprof)" 'bl +#0x[0-9a-f]+ <warm>$'
finish
