#!/bin/bash
# SPDX-License-Identifier: MIT
# Functions, lines and inline frames of ELF files, however they were built.
. tests/lib/tap.sh
. tests/lib/names.sh

frames=$(sample_frames)

# The label is no function, and the address after it is in the middle of the inlined code.
check_build() {
	assert_equal "$1: inline frames" "$(frames_at "$2" "$(address_of "$2" in_inner 1)")" "$frames"
	assert_matches "$1: a hidden function" "$(frames_at "$2" "$(address_of "$2" hidden)")" \
		"^hidden .*/sample.c:3[4-6]$"
}

for compiler in gcc clang; do
	for version in 4 5; do
		$compiler -O2 -gdwarf-$version -fPIC -c "$SAMPLE" -o "$TMP/sample.o"
		for linker in bfd lld; do
			for kind in -pie -no-pie -shared; do
				gcc -fuse-ld=$linker $kind "$TMP/sample.o" -o "$TMP/program"
				check_build "$compiler, DWARF $version, $linker, $kind" "$TMP/program"
			done
		done
	done
done
assert_lacks 'clang wrote no .debug_aranges' "$(readelf -SW "$TMP/program")" .debug_aranges

for flags in -gz=zlib -gz=zlib-gnu -gsplit-dwarf -fuse-ld=gold -m32 -static -flto; do
	(cd "$TMP" && gcc -O2 -g $flags "$SAMPLE" -o program)
	check_build $flags "$TMP/program"
done

gcc -O2 -g "$SAMPLE" -o "$TMP/program"
inside=$(address_of "$TMP/program" in_inner 4)
assert_equal 'a narrow bucket has lines' "$(frames_at "$TMP/program" "$inside" --bucket 4)" "$frames"
assert_equal 'a wide bucket has none' "$(frames_at "$TMP/program" "$inside" --bucket 16)" \
	"outer $SAMPLE:0"

# The linker leaves the lines of the dropped function from address 0 on, over the rest.
{
	echo 'extern volatile long sink; void dropped(void) {'
	yes 'sink++;' | head -n 600
	echo '}'
	echo "#include \"$SAMPLE\""
} >"$TMP/dropped.c"
gcc -O2 -g -ffunction-sections -Wl,--gc-sections "$TMP/dropped.c" -o "$TMP/dropped"
assert_equal 'dropped code lends no name and no line' \
	"$("$WORKLOADS/namer" "$TMP/dropped" < <(for i in {0..40}; do
		address_of "$TMP/dropped" outer "$i"
	done) | grep -c dropped)" 0

for flags in -fuse-ld=bfd -fuse-ld=lld -fuse-ld=gold -Wl,-z,now '-fcf-protection -Wl,-z,ibtplt' \
	-m32 '-m32 -fno-pie -no-pie'; do
	# shellcheck disable=SC2086 # several flags
	gcc -O2 $flags "$SAMPLE" -o "$TMP/program"
	objdump -d "$TMP/program" | sed -n 's/^0*\([0-9a-f]*\) <\([a-z_]*@plt\)>:$/\1 \2/p' >"$TMP/stubs"
	strip "$TMP/program"
	assert_contains "$flags: objdump sees stubs" "$(<"$TMP/stubs")" strlen@plt
	assert_equal "$flags: stubs are named alike" \
		"$(cut -d' ' -f1 "$TMP/stubs" | "$WORKLOADS/namer" --bucket 4 "$TMP/program" | cut -f1)" \
		"$(cut -d' ' -f2 "$TMP/stubs")"
done

gcc -O2 -fPIC -shared -fno-toplevel-reorder "$SAMPLE" -o "$TMP/full.so"
strip "$TMP/full.so" -o "$TMP/stripped.so"
hidden=$(address_of "$TMP/full.so" hidden)
assert_equal 'stripped: the exported function' \
	"$(name_at "$TMP/stripped.so" "$(address_of "$TMP/full.so" tiny_exported)")" tiny_exported
assert_equal 'no hint where nothing is missing' "$(<"$TMP/notes")" ''
assert_equal 'stripped: the hidden one after it' \
	"$(name_at "$TMP/stripped.so" "$(address_of "$TMP/full.so" hidden 9)")" "fn@0x$hidden"
assert_matches 'a hint says how to get its name' "$(<"$TMP/notes")" 'stripped.so.*profctl symbolize'

echo 'OLD {};' >"$TMP/versions"
gcc -shared -Wl,--version-script="$TMP/versions" tests/data/symbols/shapes.s -o "$TMP/shapes.so"
strip "$TMP/shapes.so" -o "$TMP/bare.so"

# shape NAME FILE SYMBOL DISTANCE WANTED [NAMER OPTION...]
shape() {
	assert_equal "$2: $1" "$(name_at "$TMP/$2" "$(address_of "$TMP/shapes.so" "$3" "$4")" "${@:6}")" "$5"
}

for file in shapes.so bare.so; do
	shape 'a bucket across two functions' $file left 4 'left|right' --bucket 4
	shape 'padding is no second function' $file right 6 right --bucket 4
	shape 'padding has no name' $file right 8 '?'
	shape 'a bucket across many' $file one 0 'one|two|three|...' --bucket 4
	shape 'a return address belongs to the call' $file right 0 left --return
	shape 'the public alias' $file grab 0 grab
	shape 'the current version' $file release 0 release
	shape 'no version in the name' $file release 16 only_old
	shape 'the resolver of an ifunc' $file chosen 0 chosen@ifunc
	shape 'no size: as far as its FDE' $file unsized_with_frame 15 unsized_with_frame
	shape 'and no further' $file unsized_with_frame 16 \
		"fn@0x$(address_of "$TMP/shapes.so" unsized_with_frame 16)"
	shape C++ $file _ZN5space5Shape4areaEi 0 'space::Shape::area(int)'
	shape 'legacy Rust' $file _ZN5space5Shape4areaEi 16 core::fmt::write
	shape 'v0 Rust' $file _ZN5space5Shape4areaEi 32 mycrate::module::spin
done
shape 'no size and no FDE: up to the next symbol' shapes.so unsized 15 unsized
shape 'which may be far' bare.so unsized 15 '?'
shape 'a label is no function' shapes.so label 0 around
shape 'a function inside another' shapes.so nested 0 nested --bucket 8
shape 'the rest of the outer one' shapes.so nested 8 around
shape 'a bucket shared with unknown code' bare.so before_frameless 0 'before_frameless|[unknown]' \
	--bucket 4
shape 'where a signal handler returns' shapes.so restorer 0 restorer --return
stub=$(objdump -d "$TMP/shapes.so" | sed -n 's/^0*\([0-9a-f]*\) <\*ABS\*.*@plt>:$/\1/p')
assert_equal 'the stub of a local ifunc' "$(name_at "$TMP/shapes.so" "$stub")" local_chosen@plt

finish
