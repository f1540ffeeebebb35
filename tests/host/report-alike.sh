#!/bin/bash
# SPDX-License-Identifier: MIT
# Stacks that read the same are one, and those that differ in a line are not.
. tests/lib/events.sh

cat >unrolled.c <<'EOF'
#include <stdlib.h>
void *volatile kept;
__attribute__((noinline)) void take(size_t size) { kept = malloc(size); }
int main(void)
{
#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
		take(1000);
	take(3000);
	take(2000);
	return 0;
}
EOF

# heaviest VIEW: the bytes of each stack.
heaviest() {
	profctl report "$1" --format json |
		jq -r '[.. | objects | select(.level? == 0) | .bytes] | join(" ")'
}

gcc -O2 -g unrolled.c -o unrolled
assert_equal 'the compiler has unrolled the loop' "$(objdump -d unrolled | grep -c 'call.*<take>')" 6
collect --heap -- ./unrolled
for view in leaks heap; do
	assert_equal "$view ranks the loop as one" "$(heaviest $view)" '4000 3000 2000'
done
strip -g unrolled
collect --heap -- ./unrolled
assert_equal 'without lines, all calls from one function read the same' "$(heaviest leaks)" 9000

"$WORKLOADS/sketch" >twins.pprof <<END
/bin/app!main;/bin/app!init@a.c;/lib/libc.so.6!write 1
/bin/app!main;/bin/app!init@b.c;/lib/libc.so.6!write 2
/bin/app!main;/lib/libz.so.1!init;/lib/libc.so.6!write 4
/bin/other!main;/bin/other!a%3Bb 8
/bin/other!main;/bin/other!a%3Ab 16
END
assert_equal 'folded stacks have only names, so no line comes twice' \
	"$(profctl report twins.pprof --format folded | xargs)" 'main;a:b 24 main;init;write 7'

finish
