#!/bin/bash
# SPDX-License-Identifier: MIT
# Debug information in other files is found, and that of another build is never used.
. tests/lib/tap.sh
. tests/lib/names.sh

export PROFCTL_DEBUG_DIRS=$TMP/unused:$TMP/debug
frames=$(sample_frames)

# split NAME FLAG...: builds NAME.full, NAME.debug and NAME, which is stripped; sets $address.
split() {
	gcc -O2 -g "${@:2}" "$SAMPLE" -o "$TMP/$1.full"
	objcopy --only-keep-debug "$TMP/$1.full" "$TMP/$1.debug"
	objcopy --strip-all --add-gnu-debuglink="$TMP/$1.debug" "$TMP/$1.full" "$TMP/$1"
	address=$(address_of "$TMP/$1.full" in_inner 1)
}

assert_found() {
	assert_equal "$1" "$(frames_at "$2" "$address" "${@:3}")" "$frames"
}

assert_unnamed() {
	assert_matches "$1" "$(frames_at "$2" "$address" "${@:3}")" '^(fn@0x[0-9a-f]+ :0|\?)$'
}

for id in sha1 none; do
	split other -Wl,--build-id=$id -Douter=impostor -Dtiny_exported=$id
	split program -Wl,--build-id=$id
	mv "$TMP/program.debug" "$TMP/kept"
	for place in "$TMP" "$TMP/.debug" "$TMP/debug$TMP"; do
		install -D "$TMP/kept" "$place/program.debug"
		assert_found "build ID $id: debuglink in .${place#"$TMP"}" "$TMP/program"
		cp "$TMP/other.debug" "$place/program.debug"
		assert_unnamed "build ID $id: not that of another build" "$TMP/program"
	done
done
assert_contains 'the hint knows that there is no build ID' "$(<"$TMP/notes")" 'unstripped build'

# With only the debug file, the layout of the file that ran has to be worked out.
for flags in -fuse-ld={bfd,lld,gold}\ {-pie,-no-pie} -Wl,-z,noseparate-code \
	-Wl,-z,max-page-size=0x200000 '-fuse-ld=lld -Wl,-z,separate-code' -m32; do
	# shellcheck disable=SC2086 # several flags
	split program -Wl,--build-id $flags
	file_by_build_id "$TMP/debug" "$TMP/program.debug"
	rm "$TMP/program.debug"
	assert_found "$flags: the build-ID folder" "$TMP/program"
	assert_found "$flags: the same when the file is gone" "$TMP/program" --gone
done

split program -Wl,--build-id,--section-start=.init=0x8000000
file_by_build_id "$TMP/debug" "$TMP/program.debug"
assert_unnamed 'a layout that cannot be worked out gets no names' "$TMP/program" --gone

rm -r "$TMP/debug"
split other -Douter=impostor
split program
assert_unnamed 'a file that has become another build' "$TMP/program" --now "$TMP/other.full"
assert_contains 'the hint asks for the right one' "$(<"$TMP/notes")" 'symbolize --debug'
file_by_build_id "$TMP/debug" "$TMP/program.debug"
assert_found 'its debug file still names it' "$TMP/program" --now "$TMP/other.full"
cp "$TMP/other.debug" "$TMP"/debug/.build-id/*/*.debug
rm "$TMP/program.debug"
assert_unnamed 'a misfiled debug file is not believed' "$TMP/program"
rm -r "$TMP/debug"

# dwz moves what two files share, the names of inlined functions included, to a third.
split other -Dtiny_exported=another
split program
dwz -m "$TMP/shared.debug" -r "$TMP/program.debug" "$TMP/other.debug"
assert_found 'dwz: by a relative name' "$TMP/program"
file_by_build_id "$TMP/debug" "$TMP/shared.debug"
cp "$TMP/other.full" "$TMP/shared.debug"
assert_found 'dwz: by build ID' "$TMP/program"
rm -r "$TMP/debug"
assert_equal 'dwz: with the wrong shared file, only symbols' \
	"$(frames_at "$TMP/program" "$address")" 'outer :0'
assert_contains 'dwz: and a hint' "$(<"$TMP/notes")" 'dwz moved a part of its DWARF to shared.debug'

(cd "$TMP" && gcc -O2 -g -gsplit-dwarf -c "$SAMPLE" && gcc sample.o -o skeleton)
rm "$TMP/sample.dwo"
mkfifo "$TMP/sample.dwo"
run timeout 10 "$WORKLOADS/namer" "$TMP/skeleton" < <(address_of "$TMP/skeleton" outer)
assert_matches 'a FIFO in place of a .dwo file is passed over' "$out" '^outer.*sample.c:[1-9]'

split program
served=$TMP/server/buildid/$(build_id_of "$TMP/program")
mkdir -p "$served"
mv "$TMP/program.debug" "$served/debuginfo"
assert_unnamed 'no debuginfod unless it is configured' "$TMP/program"
run env LD_DEBUG=files "$WORKLOADS/namer" "$TMP/program" <<<"$address"
assert_contains 'the loader tells what it loads' "$err" libdw
assert_lacks 'which is not the client' "$err" libdebuginfod
export DEBUGINFOD_URLS=file://$TMP/server
assert_found 'debuginfod' "$TMP/program"
assert_found 'debuginfod, when the file is gone' "$TMP/program" --gone
assert_unnamed 'a build that the server lacks' "$TMP/other" --gone
assert_lacks 'is no failure' "$(<"$TMP/notes")" failed
rm -r "$XDG_CACHE_HOME"
cp "$TMP/other.full" "$served/debuginfo"
assert_unnamed 'a server that sends another build' "$TMP/program"
DEBUGINFOD_CACHE_PATH=$TMP/program/cache assert_unnamed 'a client that fails' "$TMP/program"
assert_contains 'is reported' "$(<"$TMP/notes")" 'debuginfod failed'

finish
