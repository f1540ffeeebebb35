#!/bin/bash
# SPDX-License-Identifier: MIT
# Time and memory to name one address in every function of a file, beside llvm-symbolizer.
. tests/lib/bench.sh

# race LABEL FILE NM-ARGUMENT...
race() {
	local ours our_peak

	nm -S --defined-only "${@:3}" | awk '$3 ~ /^[tTW]$/ { print "0x" $1 }' | sort -u >"$TMP/addresses"
	measure "$WORKLOADS/namer" "$2" <"$TMP/addresses" >"$TMP/names"
	ours=$seconds our_peak=$peak_mib
	! grep -q '^?' "$TMP/names" || bench_abort "$1: some functions have no name"
	measure llvm-symbolizer -e "$2" <"$TMP/addresses" >/dev/null
	compare "$1, $(wc -l <"$TMP/addresses") functions" s "$ours" llvm-symbolizer "$seconds"
	compare "$1, peak memory" MiB "$our_peak" llvm-symbolizer "$peak_mib"
}

awk 'BEGIN {
	print "static inline __attribute__((always_inline)) int twice(int x) { return 2 * x; }"
	for (i = 0; i < 20000; i++)
		print "int f" i "(int x) { return twice(x) + " i "; }"
}' >"$TMP/many.c"
gcc -g -fPIC -shared "$TMP/many.c" -o "$TMP/many.so"
race 'lines in one unit' "$TMP/many.so" "$TMP/many.so"

libc=$(realpath "$(gcc -print-file-name=libc.so.6)")
id=$(readelf -n "$libc" | sed -n 's/^ *Build ID: //p')
race 'libc with its debug file' "$libc" "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"

cc1=$(gcc -print-prog-name=cc1)
race cc1 "$cc1" -D "$cc1"
