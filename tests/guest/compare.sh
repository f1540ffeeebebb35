#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# compare, diff, listings and exports on real recordings.
. tests/lib/recording.sh

# spin COLUMN: of the spinning function in diff.csv.
spin() {
	csv_cell diff.csv "$1" function=spin_main
}

cp "$LIFETIME" old
cp "$LIFETIME" new

# A spin that is logged makes up for disturbances, and so takes no fixed time.
export -n SPIN_LOG

run profctl compare 'echo a >>turns; ./old spin=200' 'echo b >>turns; ./new spin=300' --runs 4 \
	--no-stacks --warmup 0 --save runs --function spin_main --fail-over 10% -o diff.csv
assert_status 'a slowdown by half fails the gate' 3
assert_equal 'the commands took turns' "$(xargs <turns)" 'a b b a a b b a'
assert_equal 'the function is slower, though its program has another name' "$(spin verdict)" slower
assert_between 'by as much as it was' "$(spin ratio)" 1.3 1.7
mv diff.csv compared.csv
profctl diff runs/before-*.pprof --vs runs/after-*.pprof --function spin_main -o diff.csv
check 'diff says the same of the kept runs' cmp compared.csv diff.csv

# One diff of equal work in twenty may have a verdict, so the verdict is only logged.
run profctl compare './old spin=200' './old spin=200' --runs 3 --rate 500 --no-stacks --warmup 0 \
	--save again --fail-over 10% -o diff.csv
assert_status 'equal work passes the gate' 0
note "verdicts of equal work: $(csv_column diff.csv verdict | sort | uniq -c | xargs)"
profctl diff runs/before-*.pprof --vs again/*.pprof -o diff.csv
assert_between 'and costs the same at half the rate' "$(spin ratio)" 0.85 1.15

run profctl compare true 'exit 7' --no-stacks
assert_refused 'a command that fails ends the comparison' 1 "'exit 7' ended with status 7"

export SPIN_LOG
objcopy --remove-section .note.gnu.build-id old bare
profctl record --bucket 1 -- ./bare spin=200 2>/dev/null
view functions profctl.pprof
ticks=$(self_ticks spin_main)
assert_spun 'a recording with stacks' spin_main 200
profctl report disasm spin_main -o disasm.csv
assert_equal 'disasm has all ticks of a function' "$(csv_sum disasm.csv self)" "$ticks"
assert_matches 'a return address counts for the call before it' \
	"$(profctl report disasm main)" '^ +>.* (callq|bl) .*<spin_main>$'
assert_matches 'and for its line' "$(profctl report source main)" '^ +>.* spin_main\(number\);$'
profctl report -o gmon.out
assert_between "gprof has the function's time" \
	"$(gprof -b bare gmon.out | awk '$NF == "spin_main" { print $3 * 1000 }')" \
	$((ticks - 6)) $((ticks + 6))
touch bare
run profctl report disasm spin_main
assert_refused 'a binary without a build ID must be untouched' 1 'has changed since it ran'

profctl record --no-stacks -- "$WORKLOADS/names-clock" 2>/dev/null
assert_matches 'the vDSO can be listed' "$(profctl report disasm --module vdso)" '^ +>.* 0x[0-9a-f]+ +[a-z]'
finish
