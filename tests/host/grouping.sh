#!/bin/bash
# SPDX-License-Identifier: MIT
# Programs, command lines, labels and --root, on a parallel build whose numbers are known.
. tests/lib/rows.sh

# cc1 NAME: as GCC starts it for that source file.
cc1() {
	echo "/usr/lib/gcc/x86_64-linux-gnu/12/cc1 -quiet -I include -imultiarch x86_64-linux-gnu" \
		"-MD build/$1.d -MT build/$1.o -D _GNU_SOURCE lib/$1.c -quiet -dumpdir build/ -dumpbase $1.c" \
		"-dumpbase-ext .c -mtune=generic -march=x86-64 -g -O2 -Wall -o /tmp/cc$1.s"
}

# compiles PID NAME TICKS
compiles() {
	local command

	command=$(cc1 "$2")
	echo "/bin/cc1!main;/bin/cc1!parse $3 pid=$1 process=cc1 unit=build.service command=${command// /%20}"
}

"$WORKLOADS/sketch" >profctl.pprof <<END
@miss 10
$(compiles 11 parser 400)
$(compiles 12 lexer 300)
$(compiles 13 a/folder/so/deep/that/no/screen/of/eighty/columns/holds/it/util 100)
/bin/cc1!main;/bin/cc1!parse 50 pid=11 process=cc1
/bin/db!main;/bin/db!scan 140 pid=20 process=db container=shop command=db%20%1b[2J
END
"$WORKLOADS/sketch" >plain.pprof <<END
/bin/app!main 1 pid=1 process=app
/bin/app!main 1 pid=2 process=app
END

expect 'programs' 'cc1 3 850, db 1 140, [unlabelled]  10' process,processes,self programs
for view in overview summary; do
	assert_matches "$view opens with them" "$(profctl report $view)" '^ +850 .* 3  cc1$'
	assert_lacks 'unless there are few' "$(profctl report $view plain.pprof)" Programs
done
expect 'its CSV is still that of functions' 'parse 850' function,self overview --top 1

expect 'a process is one row' '11 450 build.service , 12 300 build.service , 20 140  shop' \
	pid,self,unit,container processes --top 3
expect 'a saved profile keeps its labels' 'shop build.service cc1 parser.c' container,unit,command \
	processes "$ROOT/tests/data/commands-1.pprof"
expect 'CSV has the whole command' "$(cc1 parser)" command processes --top 1
for locale in C C.UTF-8; do
	for width in 80 100; do
		LC_ALL=$locale run profctl report processes --width $width
		assert_matches "$width columns in $locale keep the source file" "$out" ' 11 .*lib/parser\.c '
		assert_matches 'or the end of its path' "$out" ' 13 .*/it/util\.c'
		assert_between 'and fit' "$(LC_ALL=C.UTF-8 wc -L <<<"$out")" 60 $width
	done
done
assert_contains 'a command stays text' "$out" 'db \x1b[2J'
assert_lacks 'no labels, no columns' "$(profctl report processes plain.pprof)" Unit
"$WORKLOADS/sketch" >shards.pprof <<END
$(for shard in 1 2; do echo "/bin/py!main 1 pid=$shard process=py command=py%20run.py$(printf '%%20--flag%s' {1..20})%20--shard%20$shard$(printf '%%20--more%s' {1..20})"; done)
END
assert_contains 'or whatever else differs' "$(profctl report processes shards.pprof --width 80)" '--shard 2'

expect '--label with a part of a command' '12 300' pid,self processes --label command=lexer.c
expect 'the values of a label' 'build.service 800, [unlabelled] 200' value,self labels unit
profctl report labels -o labels.csv
for label in command container pid process unit; do
	assert_equal "all labels: $label has every tick" "$(csv_sum labels.csv self label=$label)" 1000
done

expect '--root' '0 build.service 800, 1 main 800, 2 parse 800' depth,function,total tree --root unit --top 3
expect 'bottom-up' '0 build.service 800, 1 parse 800, 2 main 800' depth,function,total tree --root unit --top 3 --bottom-up
assert_equal 'in folded stacks' "$(profctl report --root container --format folded | sort | xargs)" \
	'[unlabelled];[miss] 10 [unlabelled];main;parse 850 shop;main;scan 140'
expect 'a number says what it is' 'pid=11 450' function,total tree --root pid --top 1
assert_contains 'a tree keeps the source file' "$(profctl report tree --root command --width 80)" lib/lexer.c
assert_contains 'and so does a graph' "$(profctl report --root command --format svg)" '>cc1 … lib/lexer.c</text>'
assert_contains 'also of a diff' "$(profctl diff profctl.pprof profctl.pprof --root unit --format svg)" '>build.service</text>'
assert_contains 'and in top' "$(profctl top --once --view flame --root unit profctl.pprof)" '[build.service '

refuses 1 'no unit labels to give to --root; no process was seen to be in a unit' tree plain.pprof --root unit
refuses 1 'no command labels to filter by; record it again, without --no-command-lines' plain.pprof --label command=x
refuses 1 'no unti labels to list. Its labels are command, container, pid, process, unit' labels unti
finish
