#!/bin/bash
# SPDX-License-Identifier: MIT
# report remarks, and remarks in the source and on the page, from both compilers.
. tests/lib/remarks.sh

# ticks_between FIRST LAST: the self of those lines of kernels.c, by their marks.
ticks_between() {
	local line sum=0

	for line in $(seq "$(line_of "$1")" "$(line_of "$2")"); do
		((sum += $(csv_sum lines.csv self "file=$TMP/src/kernels.c" "line=$line")))
	done
	echo "$sum"
}

# loop_between FIRST LAST: GCC has a loop at its test, and Clang at its keyword.
loop_between() {
	echo $(($(csv_sum remarks.csv self kind=vectorize "line=$(line_of "$1")") +
		$(csv_sum remarks.csv self kind=vectorize "line=$(line_of "$2")")))
}

source_remark() {
	csv_cell source.csv remark "line=$(line_of "$1")"
}

for cc in gcc clang; do
	mkdir "$cc"
	(cd "$cc" && $cc "${FLAGS[@]}" ../src/kernels.c ../src/mix.c -o app)
	record "$cc/app"
	profctl report lines "$cc/app.pprof" -o lines.csv
	rank "$cc/app.pprof"
	assert_equal "$cc: fresh records give no warning" "$status $(grep -c 'record' <<<"$err")" '0 0'
	assert_equal 'a loop is at its head' "$(loop_cell file) $(loop_cell function)" \
		"$TMP/src/kernels.c carried"
	assert_near 'with the ticks of its body' "$(loop_cell self)" \
		"$(ticks_between carried carried-end)" 5 2
	assert_equal 'and once' "$(csv_column remarks.csv line function=carried)" "$(line_of carried)"
	assert_matches 'it has the reason' "$(loop_cell remark)" \
		'^loop not vectorized: .*(depend|unsupported use|reduction)'
	assert_near 'of two loops in a function, each has its own ticks' \
		"$(loop_between first first-end)" "$(ticks_between first first-end)" 10 3
	assert_near 'and so has the other' "$(loop_between second second-end)" \
		"$(ticks_between second second-end)" 10 3
	assert_equal 'a vectorised loop is no failure' \
		"$(csv_column remarks.csv remark function=vectorized)" ''
	assert_equal 'nor is a call that a later pass inlined' "$(csv_column remarks.csv remark callee=late)" ''
	assert_near 'a call has the ticks of its callee' "$(csv_sum remarks.csv self callee=mix)" \
		"$(csv_sum lines.csv self function=mix)" 20 5
	assert_matches 'and its reason' "$(csv_cell remarks.csv remark "line=$(line_of mix)")" \
		'^mix not inlined: .*available$'
	assert_between "but not those of its callee's loops" "$(csv_sum remarks.csv self callee=carried)" 0 5
	assert_near 'which are in its total' "$(csv_sum remarks.csv total callee=carried)" \
		"$(loop_cell self)" 5 5
	assert_equal 'the hottest come first' "$(csv_column remarks.csv self)" \
		"$(csv_column remarks.csv self | sort -rn)"
	rank "$cc/app.pprof" --function carried
	assert_equal 'a filter keeps its function' "$(csv_column remarks.csv function | sort -u)" carried

	run profctl report remarks "$cc/app.pprof" --width 80
	assert_equal 'the text fits' "$(LC_ALL=C.UTF-8 grep -cE '.{81}' <<<"$out")" 0
	assert_contains 'and has the place' "$out" "kernels.c:$(line_of carried) in carried"

	profctl report source "$cc/app.pprof" --top all --context all -o source.csv
	assert_matches 'source has a failure at its line' "$(source_remark carried)" '^loop not vectorized: '
	assert_matches 'and a success' "$(source_remark vectorized)" '^loop vectorized '
	assert_lacks 'which has no failure beside it' "$(source_remark vectorized)" 'not'
	profctl report source calls "$cc/app.pprof" --context all -o source.csv
	assert_equal 'and what was inlined' "$(source_remark late)" 'inlined: late'
	run profctl report source carried "$cc/app.pprof" --context 0
	assert_contains 'the head of a hot loop is listed without context' "$out" 'loop not vectorized'
	profctl report "$cc/app.pprof" -o page.html
	assert_matches 'the page has remarks' "$(<page.html)" 'class="notes".*<div>loop not vectorized: '
	assert_matches 'and the command line' "$(<page.html)" '<dt>Compiled</dt><dd>(mix\.c, )?kernels\.c'
done

run profctl report source carried gcc/app.pprof
assert_matches "source has GCC's options" "$out" '^Compiled +kernels.c: GNU C.* -O3 .*\(for '
run profctl report source carried clang/app.pprof
assert_matches "and says how to get Clang's" "$out" '^Compiled +kernels.c: .*clang.* -grecord-command-line'
gcc_record=gcc/app-kernels.c.opt-record.json.gz clang_record=clang/kernels.opt.yaml

mkdir elsewhere
mv clang/*.opt.yaml elsewhere
rank clang/app.pprof
assert_refused 'missing records are explained' 1 kernels.c -fsave-optimization-record --remarks
run profctl report source carried clang/app.pprof
assert_lacks 'source does without them' "$out" Warning
assert_record '--remarks takes a folder' clang/app.pprof elsewhere/kernels.opt.yaml --remarks elsewhere
cp -p elsewhere/kernels.opt.yaml any-name
assert_record 'and a file, and may be repeated' clang/app.pprof any-name --remarks any-name --remarks gcc
rank clang/app.pprof --remarks nowhere
assert_refused 'a path that does not exist is refused' 1 '--remarks: cannot read nowhere'

# damaged NAME PROFILE RECORD WORDS: with standard input in the place of the record.
damaged() {
	cat >"$3"
	rank "$2" --function carried
	assert_refused "$1" 1 "$TMP/$3" "$4"
}

cp -p "$gcc_record" whole.gz
damaged 'a gzip that is cut short' gcc/app.pprof "$gcc_record" 'cut short' < <(head -c 9000 whole.gz)
damaged 'JSON that is cut short' gcc/app.pprof "$gcc_record" 'cut short' < <(zcat whole.gz | head -c -2 | gzip -1)
damaged 'an empty one' gcc/app.pprof "$gcc_record" 'cut short' </dev/null
damaged 'JSON of another kind' gcc/app.pprof "$gcc_record" 'damaged' <<<'[1, 2]'
damaged 'a later format' gcc/app.pprof "$gcc_record" 'format 1' <<<'[{"format": "2"}, [], []]'
damaged 'YAML that is cut short' clang/app.pprof "$clang_record" 'cut short' < <(head -n -2 any-name)
damaged 'YAML that is not valid' clang/app.pprof "$clang_record" 'damaged (line ' < <(tr -d '}' <any-name)
damaged 'other text' clang/app.pprof "$clang_record" 'is no optimisation record' <<<hello
rm "$clang_record"
damaged 'bitstream' clang/app.pprof clang/kernels.opt.bitstream '=yaml' <<<RMRK
run profctl report source carried gcc/app.pprof
assert_matches 'source warns of damage, and lists' "$status $(xargs -0 <<<"${out//$'\n'/ }")" '^0 .*Warning.*format 1.*carried-body'

cp -p whole.gz "$gcc_record"
echo junk >gcc/other.c.opt-record.json.gz
rank gcc/app.pprof
assert_equal 'records that the profile does not need are not read' "$status $(grep -c other <<<"$err")" '0 0'
touch "$gcc_record"
rank gcc/app.pprof
assert_contains 'a record that is newer than the binary gets a warning' "$err" 'is newer than app'
touch -d '1 hour ago' "$gcc_record"
rank gcc/app.pprof
assert_contains 'and so does one that is older than its source' "$err" "older than its source $TMP/src/kernels.c"
run profctl report source carried gcc/app.pprof
assert_contains 'in source too' "$out" 'older than its source'

(cd gcc && gcc -O3 -g ../src/kernels.c ../src/mix.c -o app && gcc -O3 ../src/kernels.c ../src/mix.c -o bare)
rank gcc/app.pprof
assert_refused 'another build is refused' 1 'another build'
record gcc/app
rank gcc/app.pprof
assert_refused 'a record that is left over is not taken' 1 'build with -g -fsave-optimization-record'
record gcc/bare
rank gcc/bare.pprof
assert_refused 'without debug information it says how to build' 1 'bare has code without debug' ' -g '
finish
