#!/bin/bash
# SPDX-License-Identifier: MIT
# report instructions: classes, the way back from a tick to its cause, and callgrind's counts.
. tests/lib/fields.sh

# mix PROFILE [OPTION...]: "class mnemonic ticks" of each row, sorted and parted by commas.
mix() {
	profctl report instructions "$@" -q --format csv |
		awk -F, 'NR > 1 { print $(NF - 1), $NF, $1 }' | sort | paste -sd, | sed 's/,/, /g'
}

# causes LABEL [NAMER OPTION...]: the mix of 6 ticks there.
causes() {
	yes "$(address_of paths "$1")" | head -6 | ticks_at one.pprof paths "${@:2}"
	mix one.pprof
}

gcc -o paths "$CASES/paths.s"
tick_everywhere paths
assert_equal 'each kind of instruction has its class' "$(mix paths.pprof --function kinds)" \
	"$(printf '%s 1, ' 'atomic lock xadd' 'atomic xchg' 'branch ret' 'division div' \
		'division sqrtsd' 'load cmp' 'load mov' 'load movsd' 'load pop' 'nop nop' 'scalar lea' \
		'scalar mulsd' 'scalar pxor' 'store add' 'store mov' 'store push' 'system syscall' \
		'vector128 paddd' 'vector128 store movups' 'vector256 division vdivpd' \
		'vector256 load vaddps' 'vector256 vmulpd')vector512 vaddpd 1"

assert_equal 'a tick goes to the instruction before it' "$(causes after_load)" 'load mov 6'
assert_equal 'unless it is precise' "$(causes after_load --precise)" 'scalar imul 6'
assert_equal 'after a call, to the return' "$(causes after_call)" 'branch ret 6'
assert_equal 'at an entry, to the call' "$(causes kinds)" 'branch call 6'
assert_equal 'at the head of a loop, to its branch and not to the load before it' \
	"$(causes loop_head)" 'branch jne 6'
assert_equal 'where two ways meet, to both' "$(causes after_compare)" 'branch je 3, scalar xor 3'
assert_equal 'or to a load that is on both' "$(causes after_either)" 'load cmp 6'
assert_equal 'a string instruction keeps its own' "$(causes at_string)" 'store rep stosb 6'
assert_equal 'in a bucket, the load wins' "$(causes in_bucket --bucket 4)" 'load mov 6'
run profctl report instructions one.pprof
assert_matches 'which the head owns up to' "$out" '^Inferred +100\.0% .*--bucket 1'
assert_matches 'and it says what the figures are' "$out" '^Basis +share of time, .* before each tick'
assert_equal 'under emulation, the whole block shares it' "$(causes loop_head --emulated)" \
	'branch jne 2, scalar imul 2, scalar sub 2'
assert_equal 'unless that is in another function' "$(causes after_call --emulated)" \
	'[unknown] [other block] 6'

run profctl report instructions "$CASES/emulated-1.pprof"
assert_matches 'a saved profile knows that it was emulated' "$out" '^Basis .*emulated'
run profctl report functions "$CASES/emulated-1.pprof"
assert_lacks 'which other views keep to themselves' "$out" 'CPU was emulated'

causes after_load --bucket 64 >/dev/null 2>&1
run profctl report instructions one.pprof
assert_failed 'wide buckets are refused' 1 'buckets are 64 bytes wide; record with --bucket 1'
run profctl report instructions "$ROOT/tests/data/timers/release-1.pprof"
assert_failed 'so is a profile without ticks' 1 'known only for ticks'

causes after_load >/dev/null
mv one.pprof before.pprof
causes loop_head >/dev/null
profctl diff before.pprof one.pprof --rows class -q -o diff.csv
assert_equal 'a diff by class' \
	"$(csv_cell diff.csv delta function=load) $(csv_cell diff.csv delta function=branch)" \
	'-6000000 6000000'
run profctl diff before.pprof one.pprof --rows mnemonic
assert_matches 'or by mnemonic' "$out" '\+6\.00 ms .* jne$'
run profctl diff before.pprof one.pprof --rows colour
assert_failed 'but by nothing else' 2 "--rows: 'colour' is none of"

cat >counted.c <<'END'
volatile unsigned long number = 7, quotient;
__attribute__((noinline)) void divide(void)
{
	for (int i = 0; i < 1234; i++)
		quotient = -1UL / number;
}
int main(void) { divide(); return 0; }
END
gcc -O1 -gdwarf-4 -o counted counted.c
valgrind -q --tool=callgrind --dump-instr=yes --callgrind-out-file=callgrind.out ./counted
profctl report instructions callgrind.out --function divide -q -o exact.csv
assert_equal "callgrind's counts are exact" \
	"$(csv_sum exact.csv self mnemonic=div) $(csv_sum exact.csv self class=store)" '1234 1234'
run profctl report instructions callgrind.out --top 1
assert_matches 'and are called so' "$out" '^Basis +exact counts of Ir'
profctl report instructions callgrind.out -q -o exact.csv
assert_equal 'they add up to its total' "$(csv_sum exact.csv self)" \
	"$(sed -n 's/^totals: //p' callgrind.out)"
profctl report data callgrind.out --function divide -q -o exact.csv
assert_equal 'accesses are counted too' "$(csv_sum exact.csv self field=quotient)" 1234
gcc -O2 -fno-inline -falign-functions=1 -funroll-loops -o counted counted.c
run profctl report instructions callgrind.out --module counted
assert_failed 'another build is refused' 1 'another build than the one that ran'
finish
