# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2154 # "run" sets them
# record --data and report memory, on either engine, on data whose addresses the program prints.

# address CASE 1|2
address() {
	awk -v name="$1" -v field=$(($2 + 1)) '$1 == name { print $field }' addresses
}

# line_cell COLUMN CASE [1|2]
line_cell() {
	csv_cell lines.csv "$1" "address=$(address "$2" "${3:-1}")"
}

run profctl record --data -- "$WORKLOADS/sharing" 100 padded adjacent
assert_status 'a program is recorded with the addresses of its data' 0
echo "$out" >addresses
assert_matches 'the first screen points at two counters on one line, and at their code' \
	"$(sed -n '/^Likely false sharing/,/^$/p' <<<"$err")" \
	"$(address adjacent 2) +adjacent\+8 +write .* sharing.c:[0-9]+ .* count\$"
assert_contains 'and says what to do' "$err" 'alignas(64)'

cases=(padded adjacent common constants mixed turns heap areas foreign chase)
if [ "$PROFCTL_ENGINE" = module ]; then
	# Ticks that wait for their tables lose their mapping, and an emulated CPU takes long for those.
	profctl init --name sharing --data --slice 10ms
	profctl on
	"$WORKLOADS/sharing" 20 foreign >addresses
	profctl dump --clear -o profctl.pprof
	"$WORKLOADS/sharing" 100 "${cases[@]}" >addresses
	profctl dump -o profctl.pprof
else
	profctl record --data --slice 10ms -- "$WORKLOADS/sharing" 100 "${cases[@]}" >addresses
fi 2>record.log
for table in lines pages mappings sharing; do
	profctl report memory $table -o $table.csv 2>>report.log
done
view functions profctl.pprof

assert_equal 'counters, a reader beside a writer, and a heap block are falsely shared, and no more' \
	"$(csv_column lines.csv address sharing=false | sort)" \
	"$(for case in adjacent mixed heap; do address $case 1; done | sort)"
assert_equal 'one counter for both is truly shared' "$(line_cell sharing common)" true
for case in padded constants turns; do
	assert_between "$case has ticks" "$(line_cell self $case)" 30 1000
	assert_equal 'and no sharing' "$(line_cell sharing $case)" ''
done
assert_equal 'the reader and the writer of a line are told apart' \
	"$(line_cell writers mixed) $(line_cell readers mixed)" \
	"$(for n in 1 2; do csv_cell sharing.csv tid "address=$(address mixed $n)"; done | xargs)"
assert_equal 'a line that is only read has two readers and no writer' \
	"$(line_cell readers constants | wc -w) $(line_cell writers constants | wc -w)" '2 0'
assert_between "percent of a loop's ticks at its address" \
	"$(calc "100 * $(csv_sum lines.csv self function=count) / $(self_ticks count)")" 60 100

assert_equal 'a global has its symbol and its file' \
	"$(line_cell variable padded 2) $(line_cell mapping padded 2)" 'padded+64 sharing'
assert_equal "so it has in a library's code" "$(line_cell variable foreign 2) $(line_cell module foreign 2)" \
	'lock libc.so.6'
assert_equal 'other data has its mapping' \
	"$(line_cell mapping heap) $(line_cell mapping foreign) $(line_cell mapping areas) $(line_cell mapping areas 2)" \
	"[heap] [stack] table.db [anon]"
assert_equal 'a page holds its lines' \
	"$(csv_cell pages.csv self "address=$(address areas 1)")" "$(line_cell self areas)"
assert_equal 'a load that overwrites its base gives no false address' \
	"$(csv_column lines.csv address function=chase | grep -v "^$(address chase 1)\$" | xargs)" ''
for table in lines pages mappings; do
	assert_equal "$table add up to all ticks" "$(csv_sum $table.csv self)" "$(csv_sum functions.csv self)"
done

if [ "$(uname -m)" = aarch64 ]; then
	assert_equal 'each form of address is computed' "$("$WORKLOADS/operands-arm64")" checked
fi
