#!/bin/bash
# SPDX-License-Identifier: MIT
# The HTML page and the SVG flame graph in Chromium, or in the browser that is its argument. This
# makes the files, and lib/page.js uses them.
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

"$WORKLOADS/sketch" >build.pprof <<END
/bin/cc!main;/bin/cc!parse;/bin/cc!hash 40 pid=1 process=cc
/bin/cc!main;/bin/cc!emit;/bin/cc!hash 10 pid=2 process=cc
/bin/as!main;/bin/as!hash 20 pid=3 process=as
/bin/as!main;/bin/as!fn%400x40 30 pid=3 process=as
END

flags=$(printf '%%20-Wflag%s' {1..20})
"$WORKLOADS/sketch" >units.pprof <<END
/bin/cc!main;/bin/cc!parse;$libc!malloc 60 pid=1 process=cc unit=build command=cc$flags%20slow.c
/bin/cc!main;/bin/cc!emit;$libc!malloc 20 pid=2 process=cc unit=build command=cc$flags%20quick.c
/bin/db!main 20 pid=3 process=db command=$odd
END

arguments=$(printf 'std%%3A%%3Apair<int,char%%3E,%.0s' {1..1000})int
tree="$app!std%3A%3A_Rb_tree<$arguments%3E%3A%3A"
"$WORKLOADS/sketch" >long.pprof <<END
$app!main;${tree}_M_insert($arguments) 80
$app!main;${tree}_M_erase($arguments) 20
END

"$WORKLOADS/sketch" >wall.pprof <<END
@event wall-time
$app!main;$app!load 20 $main state=running
$app!main;$app!load 30 $main state=blocked reason=disk call=read
$app!main;$app!work 50 tid=8 thread=worker state=blocked reason=lock call=futex waker=main waker_function=unlock
END

seq 200 >hot.c
printf '%s\n' "$app!hot@$TMP/hot.c:"{1..200}' 1' "$app!hot@$TMP/hot.c:150 500" "$app!moved@$TMP/gone.c:1 100" |
	"$WORKLOADS/sketch" >source.pprof

printf '%s\n' "$app!main;$app!"{'steady 1000','parse 100'} | "$WORKLOADS/sketch" >before.pprof
printf '%s\n' "$app!main;$app!"{'steady 1000','parse 400',rare{1..30}' 1'} | "$WORKLOADS/sketch" >after.pprof

for name in app odd large empty build; do
	profctl report $name.pprof -o $name.html
	profctl report $name.pprof -o $name.svg
done
for name in long wall source; do
	profctl report $name.pprof -o $name.html
done
profctl report units.pprof --root unit -o units.html
profctl report units.pprof --own -o own.html
profctl report long.pprof --module app -o long.svg
profctl report app.pprof --function fib --from 1s --to 3s -o filtered.html
profctl report app.pprof --bottom-up --sort total --top 1 -o options.html
events=$ROOT/tests/data/events-1.pprof
profctl report "$events" -o events.html
profctl report "$events" --function tidy -o tidy.pprof
profctl report "$ROOT/tests/data/scripts-1.pprof" -o scripts.html
profctl diff before.pprof after.pprof --module app -o diff.html
profctl diff tidy.pprof "$events" -o unjudged.html

HOME=$TMP node "$ROOT/tests/lib/page.js" "${1:-chromium}"
