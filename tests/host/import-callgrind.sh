#!/bin/bash
# SPDX-License-Identifier: MIT
# The files of callgrind and cachegrind, against those tools' own reports.
. tests/lib/imports.sh

cp "$SAVED"/*grind .
assert_rows 'totals come from calls, once in a recursion' 'functions shared.callgrind' 'module function self total' \
	'app main 15 145' 'app sort 80 95' 'libc.so.6 memcpy 50 50'
assert_rows 'so do callers' 'callers memcpy shared.callgrind' 'relation function total' \
	'caller main 35' 'caller sort 15' 'total memcpy 50' 'self memcpy 50'
assert_rows 'calls are counted' 'functions shared.callgrind --value calls' 'function self' 'main 0' 'sort 7' 'memcpy 5'
assert_rows '... for each caller' 'callers sort shared.callgrind --value calls' 'relation function total' \
	'caller main 1' 'caller sort 6' 'total sort 10' 'self sort 7' 'callee sort 6' 'callee memcpy 3'
assert_equal 'a stack has only what is proven' "$(profctl report shared.callgrind --format folded -q | sort | xargs -d '\n')" \
	'[stack cut];memcpy 50 main 15 main;sort 20 main;sort;sort 60'
assert_contains '... which is said' "$(profctl report shared.callgrind)" '--separate-callers'
assert_contains 'the callers in a name are proven' "$(profctl report named.callgrind --format folded -q)" \
	'[stack cut];sort;compare 8'
profctl report shared.callgrind shared.callgrind -o twice.pprof
assert_rows 'calls outlast a merge and a saved file' 'functions twice.pprof' 'function total' 'main 290' 'sort 190' 'memcpy 100'
assert_contains '... as does that the counts are exact' "$(profctl report twice.pprof)" 'exact counts'
cp "$ROOT/tests/data/exact-1.pprof" .
assert_rows '... and the release that saved it' 'functions exact-1.pprof' 'function total' 'main 145' 'sort 95' 'memcpy 50'

sed '$d' shared.callgrind >cut.out
sed 's/^0x900 0 50/0x900 0 51/' shared.callgrind >sum.out
sed 's/^fn=(3)/fn=(9)/' shared.callgrind >name.out
sed 's/^0x40 20 50/0x40 20 5O/' shared.callgrind >letter.out
sed 's/^version: 1/version: 2/' shared.callgrind >newer.out
refuses 'a file without its totals' cut.out 'the file is cut short'
refuses 'a wrong sum' sum.out 'the file is damaged' 'is not the sum'
refuses 'an unknown name' name.out "line 48, 'fn=(9)'"
refuses 'a letter for a digit' letter.out 'line 34' 'no whole number'
refuses 'a newer version' newer.out 'newer format'

"$WORKLOADS/sketch" >ours.pprof <<END
@miss 15
/bin/app!main:5;/bin/app!sort:11>swap:30 250
/bin/app!main:6;/bin/app!even:40;/bin/app!odd:50;/bin/app!even:41 70
/bin/app!main:7;/lib/libc.so.6!write;[kernel]! 90
END
profctl report ours.pprof -o ours.callgrind
assert_equal 'our own export is read back' "$(rows 'functions ours.callgrind' module function self total total_ns)" \
	"$(rows 'functions ours.pprof' module function self total total_ns)"

cat >app.c <<END
__attribute__((noipa)) int leaf(int n)
{
	int sum = 0;
	for (int i = 0; i < n; i++)
		sum += i * i ^ sum;
	return sum;
}
__attribute__((noipa)) int few(void) { return leaf(1000) + 1; }
__attribute__((noipa)) int many(void) { return leaf(3000) + 1; }
int main(void) { return few() + many() == 1; }
END
cc -O1 -g -o app app.c

grind() {
	valgrind -q --tool=callgrind --callgrind-out-file="$1" "${@:2}" ./app
}

# Sums "NAME COUNT" by name, since the peers keep recursions and inlined files apart.
by_name() {
	awk '{ n = $NF; NF--; sum[$0] += n } END { for (name in sum) if (sum[name]) print name, sum[name] }' | LC_ALL=C sort
}

# annotated COMMAND...: the first column of callgrind_annotate or cg_annotate, by function. In the
# folder of the source, they would list a function twice.
annotated() {
	env -C / "$1" "$TMP/$2" "${@:3}" --auto=no --show-percs=no --show=Ir | sed -n 's/,//g; s/^ *\([0-9][0-9]*\)  *[^ :]*:\(.*\)/\2 \1/p' |
		sed "s/ \[[^ ]*\] / /; s/'[0-9]* / /; s/^0x0*/fn@0x/" | by_name
}

grind instr.out --dump-instr=yes --collect-jumps=yes
assert_equal 'each function has the count of callgrind_annotate' "$(rows 'functions instr.out' function self | by_name)" \
	"$(annotated callgrind_annotate instr.out --threshold=100)"
assert_equal '... and its inclusive count' "$(rows 'functions instr.out --module app' function total | grep -E '^(main|few|many|leaf) ')" \
	"$(annotated callgrind_annotate instr.out --threshold=100 --inclusive=yes | grep -E '^(main|few|many|leaf) ')"
profctl report disasm leaf instr.out -o leaf.csv 2>warnings.txt
assert_equal 'an instruction has its exact count' "$(rows 'disasm leaf instr.out' self text | awk '/imul|ret/ && $1 { print $1 }' | xargs)" '2 4000'
assert_equal '... and all add up' "$(csv_sum leaf.csv self)" "$(rows 'functions instr.out --function leaf' self)"
assert_contains '... in code that is said to be unverified' "$(<warnings.txt)" unverified
assert_contains 'a line has what its calls cost' "$(rows 'source many instr.out' line total)" \
	"9 $(rows 'functions instr.out --function many' total)"

grind parts.out --dump-instr=yes --separate-callers=100 --separate-threads=yes --combine-dumps=yes --dump-every-bb=5000
assert_equal 'parts and contexts add up to the same instructions' "$(rows 'pcs parts.out --module app' address line self)" \
	"$(rows 'pcs instr.out --module app' address line self)"
assert_equal '... and the same totals' "$(rows 'functions parts.out --module app' function total)" \
	"$(rows 'functions instr.out --module app' function total)"
assert_matches 'contexts give stacks' "$(profctl report parts.out --format folded -q)" ';main;many;leaf [0-9]{5}$'

valgrind -q --tool=cachegrind --cache-sim=no --branch-sim=yes --cachegrind-out-file=cache.out ./app 2>/dev/null
assert_equal 'each function has the count of cg_annotate' \
	"$(rows 'functions cache.out' function self | sed 's/^\[unknown\]/???/' | by_name)" \
	"$(annotated cg_annotate cache.out --threshold=0)"
assert_contains 'a file may follow the view' "$(profctl report disasm instr.out)" 'Instruction'
run profctl report disasm leaf cache.out
assert_refused 'lines are not instructions' 1 'no counts for its instructions'

cc -O0 -g -o app app.c
run profctl report disasm leaf instr.out
assert_refused 'another build is found out' 1 'is another build'
finish
