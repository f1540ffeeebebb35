#!/bin/bash
# SPDX-License-Identifier: MIT
# The collectors need glibc. A program that uses musl runs without them, and record says why.
. tests/lib/events.sh

command -v musl-gcc >/dev/null || skip_all 'musl-gcc is not installed'
musl-gcc -x c -o on-musl - <<'END'
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	puts("ran");
	fflush(stdout);
	return argc > 1 ? execvp(argv[1], argv + 1) : 7;
}
END
WARNING='no events can be seen in ./on-musl. The collectors cannot be loaded into a program that uses musl'

for option in --heap --io --locks --calls; do
	collect $option -- ./on-musl
	assert_equal "it runs under $option" "$status $out" '7 ran'
	assert_contains 'with the true cause' "$err" "$WARNING"
	assert_lacks 'and no other' "$err" statically
done

printf 'all:\n\t@./on-musl || echo status $$?\n' >Makefile
collect --heap -- env -u MAKEFLAGS make -s
assert_equal 'it runs when make and a shell start it' "$out" $'ran\nstatus 7'
assert_contains 'with the same warning' "$err" "$WARNING"

collect --io -- ./on-musl dd if=/dev/zero of=written bs=1234 count=1
view io
assert_equal 'a glibc program that it starts is seen' \
	"$(csv_sum io.csv written_bytes "file=$TMP/written")" 1234
finish
