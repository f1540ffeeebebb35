#!/bin/bash
# SPDX-License-Identifier: MIT
# report source, and the source on the HTML page.
. tests/lib/listing.sh

# cells CONSTANT COLUMN...: of the line that has it, in source.csv.
cells() {
	local column

	for column in "${@:2}"; do
		csv_cell source.csv "$column" "line=$(line_of "$1")"
	done | xargs
}

list() {
	run profctl report source app.pprof "$@"
}

gcc -O2 -g -o app "$TMP/src/app.c"
main=$(frame app '<hot>')
stacks_profile app.pprof <<END
$main;$(frame app 0x5001) 600
$main;$(frame app 0x5006) 40
$main;$(frame app 0x1001) 160
$main;$(frame app '<warm>');$(frame app 0x3001) 200
[kernel]!schedule 10
END

profctl report source hot app.pprof -o source.csv
assert_equal 'a line has its ticks' "$(cells 0x5001 self total function_percent hot)" '600 600 60.0000 1'
assert_equal 'a call has those of its callee' "$(cells 'warm();' self total)" '0 200'
assert_equal 'an inlined call too' "$(cells 'inlined();' self total)" '0 160'
assert_equal 'under 5% is not hot' "$(cells 0x5006 self hot)" '40 0'
assert_equal 'the function is listed from its name to its brace' \
	"$(csv_column source.csv line | xargs)" "$(seq "$(line_of 'void hot')" "$(($(line_of 0x5007) + 1))" | xargs)"
profctl report source hot app.pprof --hot 4% -o source.csv
assert_equal '--hot moves the threshold' "$(cells 0x5006 hot)" 1
profctl report source inlined app.pprof -o source.csv
assert_equal 'an inlined function has its own lines' "$(cells 0x1001 self function)" '160 inlined'

run profctl report source hot app.pprof
assert_matches 'text opens with the ledger' "${out%%$'\n'*}" '^Ledger'
assert_matches 'a hot line is marked, and tabs are spaces' "$out" '^ +> +600 +600 +60\.0% +[0-9]+ {10}sink = 0x5001;'
assert_matches 'a line without ticks has no zeros' "$out" '^ +[0-9]+ +sink = 0x5002;'
assert_lacks 'a file older than the binary is not flagged' "$out" Warning
run profctl report source hot app.pprof --context 0
assert_matches '--context marks what it leaves out' "$out" '^ +\.\.\.$'
assert_lacks 'and leaves it out' "$out" 0x5002

list -o source.csv
assert_equal 'without a function, the hottest' "$(csv_column source.csv function | uniq | xargs)" 'hot warm inlined'
assert_equal 'with all their ticks' "$(csv_sum source.csv self)" 1000
assert_contains 'and a word on those without lines' "$err" 'cannot list schedule'
list --top 1
assert_contains '--top counts functions' "$out" 'these are the hottest 1'
list --function main -o source.csv
assert_equal '--function chooses too' "$(cells 'hot();' total function)" '1000 main'
run profctl report source nowhere app.pprof
assert_failed 'an unknown function is refused' 1 "matches 'nowhere'"
run profctl report source schedule app.pprof
assert_failed 'so is one without lines' 1 'no lines are known in \[kernel\]'
for wrong in --hot=101 --hot=x --context=-1 --source-map=src; do
	list "$wrong"
	assert_failed "$wrong is wrong usage" 2 "${wrong%=*}: "
done

profctl report app.pprof -o page.html
assert_matches 'the page has the hot line, as text' "$(<page.html)" \
	'<tr class="strong">.*sink = 0x5001; /\* &lt;b&gt;&quot;&amp;amp;'
profctl report app.pprof --no-source -o page.html
assert_lacks 'unless told not to' "$(<page.html)" 0x5001

mv src moved
list
assert_contains 'a missing file is named, with the remedy' "$out" "$TMP/src/app.c: No such file or directory; say where"
assert_matches 'and its ticks are still listed' "$out" "600 +60\.0% +$(line_of 0x5001)$"
list --source-map "$TMP/src=absent" --source-map "$TMP/src/=moved"
assert_contains '--source-map finds it' "$out" 'sink = 0x5001'
list --source-map "$TMP/sr=moved"
assert_contains 'by whole folders only' "$out" "cannot read $TMP/src/app.c"

mkdir src
for ending in '\r\n' '\r'; do
	{ printf '\xef\xbb\xbf'; awk -v ORS="$ending" 1 moved/app.c; } >src/app.c
	list
	assert_matches "lines may end in $ending" "$out" '600 .* sink = 0x5001;.*\*/$'
done
touch -d tomorrow src/app.c
list
assert_contains 'a file newer than the binary is flagged' "$out" 'app.c is newer than the binary app'
profctl report app.pprof -o page.html
assert_contains 'on the page too' "$(<page.html)" 'app.c is newer than the binary app'
sed 's/0x5001/\x1b[31m\xff/' moved/app.c >src/app.c
list
assert_contains 'source cannot drive a terminal' "$out" 'sink = \x1b[31m�;'
head -3 moved/app.c >src/app.c
touch -d yesterday src/app.c
list
assert_contains 'a file too short is flagged' "$out" 'has only 3 lines'
rm src/app.c
mkfifo src/app.c
list
assert_contains 'a pipe is not read' "$out" 'not a regular file'
rm src/app.c
cp moved/app.c private
ln -s ../private src/app.c
profctl report app.pprof -o page.html
assert_lacks 'the page takes no file that is not named as source' "$(<page.html)" 0x5001
rm -r src
mv moved src

mv app kept
list
assert_contains 'the binary is not needed' "$out" 'sink = 0x5001'
gcc -O1 -g -o app "$TMP/src/app.c"
list
assert_failed 'but another build is refused' 1 "is another build.*$(build_id_of kept)"
list --debug kept
assert_status 'until the right one is given' 0

gcc -O2 -g -fdebug-prefix-map="$TMP=." -o relative "$TMP/src/app.c"
flat_profile app.pprof relative 1 0x5001 3
mv src src2 && mkdir tree && mv src2 tree/src
list --source-map .=tree
assert_contains '"." maps relative paths' "$out" 'sink = 0x5001'
finish
