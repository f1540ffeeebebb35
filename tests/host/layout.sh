#!/bin/bash
# SPDX-License-Identifier: MIT
# What runs inside profiled programs needs only libc, and the linter of the layout finds each fault.
. tests/lib/tap.sh

libraries=(build/user/.libs/libprofctl*.so)
# shellcheck disable=SC2046 # libc and the dynamic linker
nm -D --defined-only "${libraries[@]}" $(ldd /bin/sh | grep -oE '/\S*/(libc\.so|ld-)\S*') |
	awk 'NF == 3 { sub(/@.*/, ""); print $3 }' >"$TMP/defined"
assert_between 'the runtime is built' ${#libraries[@]} 9 11
for library in "${libraries[@]}"; do
	needs=$(objdump -p "$library" | awk '$1 == "NEEDED" && $2 !~ /^(ld-|libc\.so)/ { print $2 }'
		nm -D -u "$library" | awk '$1 == "U" { sub(/@.*/, ""); print $2 }' | grep -vxFf "$TMP/defined")
	# libc cancels a thread through the compiler's unwinder, which then has to end the wait.
	[[ $library != *-locks.so ]] ||
		needs=$(grep -vxE 'libgcc_s\.so\.1|_Unwind_Resume|__gcc_personality_v0' <<<"$needs")
	assert_equal "${library##*/} needs only libc" "$needs" ''
done

# plant FILE TEXT...: judges a small tree that keeps the rules, with these files added.
plant() {
	local tree=$TMP/tree file

	rm -rf "$tree"
	mkdir -p "$tree/scripts" "$tree/kmod"
	cp scripts/{check-layout,common.sh} "$tree/scripts"
	set -- cli/main.c $'#include "engine/engine.h"\nint engine(); int cli() { return engine(); }' \
		lib/record/engine/engine.h '' lib/report/views/views.h '' kmod/session.h '' \
		lib/record/engine/engine.c 'int profile(); int engine() { return profile(); }' \
		lib/core/profile/profile.c $'#include "base/base.h"\nint profile() { return 0; }' \
		lib/core/profile/profile.h '' lib/core/base/base.h '' lib/common/heap/format.h '' \
		lib/runtime/heap/hooks.c $'#include <stdlib.h>\nint hook() { return 0; } void free(void *p) {}' \
		lib/core/base/base.c 'void free(void *); void base(void *p) { free(p); }' "$@"
	while [ $# != 0 ]; do
		file=$tree/$1
		mkdir -p "${file%/*}"
		echo "$2" >"$file"
		shift 2
	done
	for file in "$tree"/{cli,lib/*/*}/*.c; do
		cc -w -c -I"$tree/lib/core" -I"$tree/lib/record" -o "${file%c}o" "$file" || exit
	done
	# shellcheck disable=SC2046 # names without spaces
	run "$tree/scripts/check-layout" $(find "$tree" -name '*.o' -printf '%P\n')
}

# finds NAME MESSAGE FILE TEXT
finds() {
	plant "${@:3}"
	assert_matches "$1" "$status ${err//$'\n'/ }" "^1 .*$2"
}

plant lib/core/base/cpu_x86.h 'int rsp;'
assert_equal 'a tree that keeps the rules passes' "$status $err" '0 '
finds 'an include that points up is found' 'common may not use base/base.h' \
	lib/common/heap/up.h '#include "base/base.h"'
finds 'and one that points sideways' 'record may not use views/views.h' \
	lib/record/engine/side.h '#include <views/views.h>'
finds 'and one that goes round by its path' 'views.h is in no room' \
	lib/core/base/round.h '#include "../../report/views/views.h"'
finds "and one of the module's own" 'may not use kmod/session.h' cli/own.h '#include "kmod/session.h"'
finds 'a call that points up, with no include' 'core may not use engine, which is in record' \
	lib/core/base/up.c 'int engine(); int up() { return engine(); }'
finds 'a call into the runtime' 'cli may not use hook, which is in runtime' \
	cli/into.c 'int hook(); int into() { return hook(); }'
finds 'a cycle of includes in core' 'form a cycle: (base profile|profile base)' \
	lib/core/base/back.h '#include "profile/profile.h"'
finds 'a cycle that a call closes' 'form a cycle: (base profile|profile base)' \
	lib/core/base/back.c 'int profile(); int back() { return profile(); }'
finds "a library's header in the runtime" "<glib.h> is no header of libc's" \
	lib/runtime/heap/more.h '#include <glib.h>'
finds 'x86 outside its files' 'spin.h:1: __builtin_ia32_pause belongs' \
	lib/runtime/heap/spin.h '#define SPIN __builtin_ia32_pause()'
finds "and in the module's shared walker" 'unwind_walk.h:2: rbp belongs' \
	kmod/unwind_walk.h $'#include "unwind_walk_x86.h"\nint rbp;'
finish
