#!/bin/bash
# SPDX-License-Identifier: MIT
# What it costs to compile unwind tables and to walk them, in user space.
. tests/lib/bench.sh

LIBC=/usr/lib/x86_64-linux-gnu/libc.so.6

# count_instructions FUNCTION ARGUMENT...: prints those run in FUNCTION and its callees.
count_instructions() {
	valgrind --quiet --tool=callgrind --toggle-collect="$1" --callgrind-out-file="$TMP/counts" \
		"$WORKLOADS/unwind-cost" "${@:2}" >"$TMP/printed" || bench_abort "failed: $*"
	sed -n 's/^totals: //p' "$TMP/counts"
}

instructions_per_frame() {
	local instructions

	instructions=$(count_instructions "$@")
	calc "$instructions / $(<"$TMP/printed")"
}

median_ms() {
	local times

	mapfile -t times < <(for _ in 1 2 3 4 5; do "$WORKLOADS/unwind-cost" "$@"; done | cut -d' ' -f1)
	calc "$(median "${times[@]}") / 1000"
}

compare 'walk: a frame, with its lookup' instructions \
	"$(instructions_per_frame profctl_unwind_step walk)" \
	'backtrace(3)' "$(instructions_per_frame backtrace backtrace)"
figure 'table for libc' 'million instructions' \
	"$(calc "$(count_instructions unwind_compile_file compile $LIBC) / 1000000")"

# Debian's node is a small program around this library.
node=$(ldd "$(command -v node)" | awk '/libnode/ { print $3 }')
for file in $LIBC /usr/bin/python3 "$(gcc -print-prog-name=cc1)" "${node:-$(command -v node)}"; do
	compare "table for ${file##*/}: CPU time" ms "$(median_ms compile "$file")" \
		dwarf_cfi_addrframe "$(median_ms libdw "$file")"
	read -r _ bytes < <("$WORKLOADS/unwind-cost" compile "$file")
	figure "table for ${file##*/}: memory" KiB "$(calc "$bytes / 1024")"
done
