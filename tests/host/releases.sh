#!/bin/bash
# SPDX-License-Identifier: MIT
# What worked with a release still does: its programs, its command lines and its files.
# needs: build/tests/workloads/released-programs
# timeout: 300
# shellcheck disable=SC2317 # for_each_release calls them
. tests/lib/stacks.sh
. "$ROOT/tests/lib/releases.sh"

# assert_none_lost NAME FUNCTION: each line that it prints for the release, it prints today.
assert_none_lost() {
	"$2" old | sort >old.list
	"$2" today | sort >today.list
	assert_equal "$version: $1" "$(comm -23 old.list today.list; [ -s old.list ] || echo 'no list')" ''
}

library_of() {
	if [ "$1" = old ]; then echo "$release/build/user/.libs"; else echo "$TODAYS_LIBRARY"; fi
}

symbols() {
	nm -D --defined-only "$(library_of "$1")/libprofctl.so.1" | awk '{ sub(/@@/, "@"); print $3 }'
}

options() {
	local command

	for command in $(old profctl --help | awk '/^  [a-z]/ && $1 != "help" { print $1 }'); do
		"$1" profctl help "$command" | grep -oE '^ +(-., )?--[a-z0-9-]+' | grep -oE -- '-[a-z0-9-]+' |
			sed "s/^/$command /"
	done
}

views_of() {
	"$1" profctl help report | sed -n '/^Views:/,$s/^  \([a-z-]\+\).*/\1/p'
}

# calls_in FILE: of the example's timers.
calls_in() {
	echo "$(csv_cell "$1" calls timer=solve) $(csv_cell "$1" calls timer=relax)"
}

try_examples() {
	local example library cli

	for example in "$release"/examples/*.c; do
		check "$version: ${example##*/} compiles with today's header" cc -Wall -Werror -o example \
			"$example" -I"$TODAYS_LIBRARY/../include" -L"$TODAYS_LIBRARY" -lprofctl
	done
	for cli in today:today today:old old:today; do
		library=${cli%:*} cli=${cli#*:}
		example=(env LD_LIBRARY_PATH="$(library_of "$library")" "$release/examples/timers")
		rm -f timers.csv recorded.csv
		PROFCTL_TIMERS=timers.csv "$cli" "${example[@]}"
		assert_equal "$version: its timers are saved (library: $library, CLI: $cli)" \
			"$(calls_in timers.csv)" '1 20'
		"$cli" profctl record --no-ticks -o timers.pprof -- "${example[@]}" 2>record.log &&
			"$cli" profctl report timers timers.pprof -o recorded.csv
		assert_equal 'and recorded' "$(calls_in recorded.csv)" '1 20'
	done
}

# has_same_rows OLD.csv TODAY.csv: today's may have more columns.
has_same_rows() {
	local column

	cmp -s "$1" "$2" && return
	[ -s "$1" ] && [ -s "$2" ] || return
	for column in $(head -n 1 "$1" | tr , ' '); do
		csv_column "$2" "$column" >today.column &&
			csv_column "$1" "$column" | diff --label "$column" - today.column || return
	done
}

# assert_same_rows FILE VIEW: in that view, and in each other that the release can show.
assert_same_rows() {
	local view shown=' ' changes=''

	for view in "${old_views[@]}"; do
		old profctl report "$view" "$1" --format csv >old.csv 2>old.log || continue
		shown+="$view "
		profctl report "$view" "$1" --format csv >today.csv 2>today.log &&
			has_same_rows old.csv today.csv >today.log || changes+="$view: $(head today.log)"$'\n'
	done
	[[ $shown = *" $2 "* ]] || changes+="the release cannot show $2"$'\n'
	cmp -s <(old profctl report "$1" --format folded 2>old.log) \
		<(profctl report "$1" --format folded 2>today.log) || changes+='the folded stacks differ'
	assert_equal "$version: ${1##*/} gives the same rows in $(wc -w <<<"$shown") views" "$changes" ''
}

# record_old VIEW ARGUMENT...: the release makes a profile that has this view.
record_old() {
	old profctl record -o "$1.pprof" "${@:2}" &>record.log
	assert_same_rows "$1.pprof" "$1"
}

try_files() {
	local old_views file

	mapfile -t old_views < <(views_of old)
	if may_count user; then
		record_old threads --engine perf --by thread,cpu,time -- "$FRAMES" 0.05 qsort jit thread 600
	else
		skip "$version: a profile of ticks" "$refusal"
	fi
	record_old heap --no-ticks --heap -- "$WORKLOADS/events-heap" churn 2 1000 100
	record_old io --no-ticks --io -- "$WORKLOADS/events-io"
	record_old locks --no-ticks --locks -- "$WORKLOADS/events-locks" cycle
	record_old calls --no-ticks --calls -- "$WORKLOADS/calls" plain 10
	record_old timers --no-ticks -- env LD_LIBRARY_PATH="$(library_of old)" \
		"$release/examples/timers"
	# It saved these itself. They have what this machine may be unable to record, such as a JVM.
	assert_same_rows "$release/tests/data/jvm-1.pprof" jvm-gc
	assert_same_rows "$release/tests/data/release-1.pprof" functions
	for file in "$release"/tests/data/timers/*.raw; do
		assert_same_rows "$file" timers
	done
}

try_release() {
	assert_none_lost "the library has each of its symbols" symbols
	assert_none_lost "the CLI has each of its commands and options" options
	assert_none_lost "and each of its views" views_of
	try_examples
	try_files
}

for_each_release try_release
finish
