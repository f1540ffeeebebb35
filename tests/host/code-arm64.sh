#!/bin/bash
# SPDX-License-Identifier: MIT
# The code of an arm64 profile is read on any machine: fields, classes, PLT stubs and listings.
. tests/lib/fields.sh

OBJDUMP=aarch64-linux-gnu-objdump

build() {
	clang --target=aarch64-linux-gnu -Wl,--build-id "$@"
}

build -O2 -g -o cases "$CASES/cases.c"
# Compilers do not say where thread-local variables are.
sed 's/= local .*\*/= local */' "$CASES/cases.c" >expected.c
assert_cases clang cases expected.c

build -o kinds "$CASES/kinds-arm64.s"
$OBJDUMP --disassemble=kinds kinds | sed -n 's/^ *\([0-9a-f]*\):\t.*/\1/p' |
	ticks_at kinds.pprof kinds --precise
assert_equal 'each kind of instruction has its class' \
	"$(profctl report instructions kinds.pprof -q --format csv |
		awk -F, 'NR > 1 { print $(NF - 1), $NF }' | sort)" \
	"$(sed -n 's,.*// = ,,p' "$CASES/kinds-arm64.s" | sort)"
tick_everywhere kinds
run profctl report disasm main kinds.pprof
assert_matches 'a listing names the target of a call' "$out" 'bl +#0x[0-9a-f]+ <kinds>$'
assert_matches 'and of a test of a bit' "$out" 'tbnz +w0, #3, #0x[0-9a-f]+ <\+0x4>$'

for options in -fuse-ld=bfd -fuse-ld=lld '-no-pie -fuse-ld=bfd -Wl,-z,force-bti,-z,pac-plt' \
	'-no-pie -fuse-ld=lld -Wl,-z,force-bti,-z,pac-plt'; do
	# shellcheck disable=SC2086 # several words
	build $options -o stubs "$CASES/cases.c" 2>warnings
	$OBJDUMP -d --no-show-raw-insn -j .plt stubs | awk '$2 == "br" { print $1 }' | tr -d : |
		ticks_at stubs.pprof stubs
	assert_equal "$options: each PLT stub has its name" \
		"$(profctl report functions stubs.pprof -q --format csv | csv_column - function | grep @plt | sort)" \
		"$(readelf -rW stubs | awk '/JUMP_SLOT/ { sub("@.*", "", $5); print $5 "@plt" }' | sort)"
done
finish
