#!/bin/bash
# SPDX-License-Identifier: MIT
# The HTML page and the SVG flame graph in Chromium. This makes the files, and lib/page.js uses them.
. tests/lib/common.sh
set -e

cd "$TMP"
app=/usr/bin/app libc=/lib/libc.so.6
main='pid=7 process=app tid=7 thread=main' worker='pid=7 process=app tid=8 thread=worker'
"$WORKLOADS/sketch" >app.pprof <<END
@command app --fast
@slice 1000000000
@idle 500
$app!main;$app!sort;$libc!qsort;$app!compare 300 $main time=0
$app!main;$app!sort;$libc!qsort 200 $worker time=1000000000
$app!main;$app!fib;$app!fib;$app!operator[] 250 $main time=2000000000
$app!main;$app!fib 150 $main time=2000000000
$app!main;$libc!write;[kernel]! 91 $worker time=3000000000
$app!main;$app!tiny 9 $main time=3000000000
END

# Markup that would end a script, an attribute and a title; a newline, an escape code, no UTF-8.
odd='%3C/script%3E%3C/title%3E%22%3E%3Cimg%20src=x%20onerror=alert(1)%3E%26amp%3B%0A%1B%FF'
"$WORKLOADS/sketch" >odd.pprof <<END
@command $odd
@slice 1000000000
@stale /lib/${odd//\//}
/lib/${odd//\//}!main;/lib/${odd//\//}!$odd 300 pid=1 tid=1 process=$odd thread=$odd time=0
/lib/${odd//\//}!main;app!a_name_that_is_too_long_for_its_box 20 pid=1 tid=1 process=$odd thread=$odd time=0
END

{
	echo "app!main$(printf ';app!recurse%.0s' {1..2000});app!leaf 100000"
	printf 'app!main;app!f%s 1\n' {1..2000}
} | "$WORKLOADS/sketch" >large.pprof
"$WORKLOADS/sketch" </dev/null >empty.pprof

for name in app odd large empty; do
	profctl report $name.pprof -o $name.html
	profctl report $name.pprof -o $name.svg
done
profctl report app.pprof --from 1s --to 3s -o span.html
profctl report app.pprof --bottom-up -o bottom-up.html

HOME=$TMP node "$ROOT/tests/lib/page.js"
