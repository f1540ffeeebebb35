#!/bin/bash
# SPDX-License-Identifier: MIT
# Compressed, embedded and split debug information gives the names that plain DWARF does, and what
# cannot be read gets a hint with its cause.
. tests/lib/tap.sh
. tests/lib/names.sh

export PROFCTL_DEBUG_DIRS=$TMP/debug
sources=("$SAMPLE" "$ROOT/tests/data/symbols/scattered.c")
cd "$TMP" || exit

# Every byte of every function that has a size.
list_addresses() {
	nm -S -t d "$1" | awk 'NF == 4 && $3 ~ /[tT]/ {
		for (i = 0; i < $2; i++) printf "%x\n", $1 + i }' >addresses
}

names() {
	"$WORKLOADS/namer" "$@" <addresses 2>notes
}

# assert_as_plain NAME NAMER-ARGUMENT...
assert_as_plain() {
	assert_equal "$1" "$(names "${@:2}" | diff plain.names - | head -n 4; cat notes)" ''
}

# assert_hint NAME FILE CAUSE
assert_hint() {
	names "$2" >found
	assert_contains "$1" "$(<notes)" "$3"
}

# build COMPILER FLAG...: "plain", its names, and "app" from the same code with split DWARF.
build() {
	rm -f ./*.dwo app.dwp
	"$@" -O2 "${sources[@]}" -o plain
	"$@" -O2 -gsplit-dwarf -c "${sources[@]}"
	"$@" sample.o scattered.o -o app
	list_addresses plain
	names plain >plain.names
	assert_between "$*: bytes of inlined code" "$(awk -F '\t' 'NF > 2' plain.names | wc -l)" 60 9999
}

# damage FILE SECTION OFFSET
damage() {
	local start

	start=$(readelf -SW "$1" 2>/dev/null | sed -nE "s/.* $2 +PROGBITS +[0-9a-f]+ ([0-9a-f]+) .*/\1/p")
	printf '\x7f\x7f\x7f' | dd of="$1" bs=1 seek=$((0x$start + $3)) conv=notrunc status=none
}

# Clang's skeletons with inline frames of their own are also what rustc makes. Debian 12 has no
# program that can pack GCC's DWARF 5.
while read -r packer compiler; do
	# shellcheck disable=SC2086 # a program and its flags
	build $compiler
	assert_as_plain "$compiler: .dwo" app
	[ "$packer" != - ] || continue
	$packer ./*.dwo -o app.dwp
	rm ./*.dwo
	assert_as_plain "$compiler: $packer" app
done <<-EOF
	- gcc -gdwarf-5 -fdebug-types-section
	dwp gcc -gdwarf-4 -m32
	llvm-dwp clang -gdwarf-4 -fsplit-dwarf-inlining
	llvm-dwp clang -gdwarf-5 -ffunction-sections
EOF

build clang -gdwarf-5
mkdir away
mv ./*.dwo away
assert_hint 'missing .dwo files' app 'neither sample.dwo nor a .dwp package'
assert_contains 'doctor tells of them too' "$(profctl doctor ./app 2>&1 | xargs -0 | tr -s ' \n' ' ')" \
	'nor a .dwp package'
dwp away/*.dwo -o app.dwp
assert_hint "binutils' package of DWARF 5" app 'was packed as DWARF 4'
llvm-dwp away/*.dwo -o other.dwp
rm app.dwp
names app --save lacking.pprof >found
profctl report lines lacking.pprof -o lacking.csv 2>/dev/null
assert_lacks 'without them there are no inline frames' "$(<lacking.csv)" middle
for place in away other.dwp; do
	profctl symbolize lacking.pprof --debug $place -o added.pprof 2>notes
	assert_contains "symbolize --debug $place adds them" "$(profctl report lines added.pprof)" middle
	assert_lacks 'and drops the hint' "$(<notes)" missing
done

build gcc -gdwarf-4
objcopy --compress-debug-sections=zstd sample.dwo
assert_as_plain 'zstd: a .dwo file' app
objcopy --decompress-debug-sections sample.dwo
dwp -e app
rm ./*.dwo
objcopy --only-keep-debug --compress-debug-sections=zstd app app.debug
objcopy --compress-debug-sections=zstd app.dwp
strip app
file_by_build_id debug app.debug
assert_as_plain 'zstd: a debug file, and the package beside the program' app
mv app.dwp "$(echo debug/.build-id/*/*.debug | sed 's/debug$/dwp/')"
assert_as_plain 'the package beside the debug file, with the program gone' app --gone
objcopy --decompress-debug-sections debug/.build-id/*/*.dwp app.dwp
rm debug/.build-id/*/*.dwp
damage app.dwp .debug_cu_index 12
assert_hint 'a damaged index' app 'the index of ./app.dwp is damaged'
mv other.dwp app.dwp
assert_hint 'the package of another build' app 'app.dwp is of another build'
assert_lacks 'gives no inline frames' "$(<found)" middle
rm -r debug

objcopy --compress-debug-sections=zstd plain zstd
assert_contains 'objcopy does compress with zstd' "$(readelf -t zstd)" ZSTD
assert_as_plain 'zstd: the program itself' zstd
assert_contains 'libzstd is loaded for it' "$(LD_DEBUG=files names zstd; cat notes)" libzstd
assert_lacks 'and is not linked' "$(objdump -p "$ROOT/build/user/profctl")" libzstd
cp zstd huge
damage zstd .debug_info 24
assert_hint 'a damaged section' zstd '.debug_info in zstd is damaged (zstd: '
assert_contains 'leaves the symbols' "$(<found)" hidden
damage huge .debug_info 11
assert_hint 'a huge section' huge 'would grow past the limit'

# As Fedora's find-debuginfo does it: what is exported is left out.
gcc -O2 -rdynamic "${sources[@]}" -o plain
list_addresses plain
names plain >plain.names
nm -D --defined-only -j plain | sort >exported
nm --defined-only plain | awk '$2 ~ /[tT]/ { print $3 }' | sort | comm -13 exported - >others
objcopy --only-keep-debug plain mini
objcopy -S --keep-symbols=others mini
xz -0 mini

embed() {
	objcopy --strip-all --add-section .gnu_debugdata="$1" plain app
}

embed mini.xz
assert_as_plain '.gnu_debugdata and the exported symbols together' app
assert_contains 'doctor counts them as names' "$(profctl doctor ./app 2>&1)" 'app has names but no lines'
head -c 300 mini.xz >cut.xz
embed cut.xz
assert_hint 'cut short' app '.gnu_debugdata in app is damaged'
assert_contains 'it leaves the exported names' "$(<found)" tiny_exported
xz -0 <others >text.xz
embed text.xz
assert_hint 'not ELF' app 'holds no ELF file'
xz -0 <zstd >other.xz
embed other.xz
assert_hint 'of another build' app 'is of another build'

finish
