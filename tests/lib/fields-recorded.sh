# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Planted loops in an ordinary recording, for either engine. Source it after recording.sh.

# share VIEW FUNCTION KEY=VALUE...: of the ticks in that function's own code, in percent.
share() {
	profctl report "$1" fields.pprof --function "$2" -q -o part.csv
	calc "100 * $(csv_sum part.csv self "${@:3}") / $(csv_sum part.csv self)"
}

profctl record -o fields.pprof -- "$WORKLOADS/fields" 0.25 chase lookup count divide 2>record.log
assert_between 'a list is waited for at its link' "$(share data chase type=node field=next)" 80 100
assert_between 'and an array of structs at the field that is read' \
	"$(share data lookup type=account field=balance storage=global)" 80 100
assert_between 'a loop without data gets none' "$(share data divide 'type=[no access]')" 80 100

view functions fields.pprof
for name in data instructions; do
	view $name fields.pprof
	assert_equal "the rows of $name add up" "$(csv_sum $name.csv self)" \
		"$(csv_sum functions.csv self)"
done

# An emulator's ticks are divided among all the instructions of a loop, which has up to ten.
least=50
! profctl report instructions fields.pprof | grep -q '^Basis.*emulated' || least=10
assert_between 'an atomic instruction takes its time' "$(share instructions count class=atomic)" $least 100
assert_between 'as does a load' "$(share instructions chase class=load)" $least 100
