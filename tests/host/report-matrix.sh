#!/bin/bash
# SPDX-License-Identifier: MIT
# Every view in every format: the output is that view, or the pair is refused by name.
. tests/lib/events.sh

DATA=$ROOT/tests/data
export PROFCTL_DEBUG_DIRS=$TMP/debug

views=$(profctl report --help | sed -n '/^Views:/,$s/^  \([a-z-]*\) .*/\1/p')
formats=$(profctl report --format none 2>&1 | sed -n 's/.*choose one of //p' | tr -d ,)
assert_equal 'the formats are those that this test knows' "$formats" \
	'text csv trace json html svg folded callgrind gmon pprof'
assert_between 'the views are found' "$(wc -w <<<"$views")" 32 100

# The views that are stacks, and the value that weighs them.
declare -A weighed_by=([overview]=samples [tree]=samples [timers]=wall [heap]=alloc_space
	[leaks]=inuse_space [io]=io_time [locks]=lock_time [calls]=call_time
	[jvm-alloc]=jvm_alloc_space [jvm-live]=jvm_live_space [races]=race_accesses [mpi]=mpi_time)

# No saved file has waits for locks, or a binary that is at hand.
collect --locks -o waited.pprof -- "$WORKLOADS/events-locks" wait
collect --calls -o traced.pprof -- "$WORKLOADS/calls" plain 10
g++ -O2 -g -fsave-optimization-record -o remarked "$DATA/remarks/templates.cc"
collect --heap -o remarked.pprof -- ./remarked
nm "$WORKLOADS/fields" | sed -n 's/ T main$//p' | "$WORKLOADS/namer" --save ticked.pprof "$WORKLOADS/fields" >/dev/null

profile_for() {
	case $1 in
	timers | imbalance) echo "$DATA/timers/release-1.pprof" ;;
	disasm) echo traced.pprof ;;
	remarks) echo remarked.pprof ;;
	data | layout | instructions) echo ticked.pprof ;;
	locks) echo waited.pprof ;;
	races) echo "$DATA/races-1.pprof" ;;
	heap | leaks | io | descriptors) echo "$DATA/events-1.pprof" ;;
	waits | stats) echo "$DATA/wall-1.pprof" ;;
	memory) echo "$DATA/addresses-1.pprof" ;;
	calls) echo "$DATA/calls-1.pprof" ;;
	mpi) echo "$DATA/mpi-1.pprof" ;;
	jvm-*) echo "$DATA/jvm-1.pprof" ;;
	*) echo "$DATA/release-1.pprof" ;;
	esac
}

# report VIEW FORMAT: as run, into the file "got".
report() {
	local argument=()

	[[ $1 != calle[er]s ]] || argument=(main)
	[ "$1" != layout ] || argument=(node)
	rm -f got
	run profctl report "$1" "${argument[@]}" "$(profile_for "$1")" --format "$2" -o got
}

is_refused() {
	[[ $status = 2 && $err = *"the view $1 cannot be written as $2;"* && ! -e got ]]
}

# shows_tables VIEW FORMAT: they are the view's own, and not the overview's.
shows_tables() {
	[[ $status = 0 && -s got ]] || return
	[ "$2" != json ] || [ "$(jq -r .view got)" = "$1" ] || return
	[ "$1" = overview ] || [ "$1 $2" = 'summary csv' ] || [ "$1 $2" = 'functions csv' ] ||
		! profctl report overview "$(profile_for "$1")" --format "$2" -q | cmp -s - got
}

# shows_stacks VIEW FORMAT: they are those of the view's value.
shows_stacks() {
	local whole=(profctl report "$(profile_for "$1")" --value "${weighed_by[$1]}" -q)

	[[ $status = 0 && -s got ]] || return
	if [ "$2" = pprof ]; then
		cmp <(profctl report got --format folded -q | sort) <("${whole[@]}" --format folded | sort)
	else
		cmp got <("${whole[@]}" --format "$2")
	fi
}

# exports.sh and timeline-saved.sh check the overview as gmon and as trace.
for view in $views; do
	wrong=()
	for format in $formats; do
		report "$view" "$format"
		case $format in
		text | csv | json | html) shows_tables "$view" "$format" ;;
		gmon | trace) [ "$view" = overview ] || is_refused "$view" "$format" ;;
		*) if [ -n "${weighed_by[$view]:-}" ]; then
			shows_stacks "$view" "$format"
		else
			is_refused "$view" "$format"
		fi ;;
		esac || wrong+=("$format: status $status: $err")
	done
	assert_equal "$view" "${wrong[*]}" ''
done

for format in svg folded callgrind pprof; do
	run profctl report heap "$DATA/release-1.pprof" --format $format -o got
	assert_contains "$format shows no ticks in place of a heap that was not recorded" "$status $err" \
		"1 profctl: the view heap cannot be written as $format, since the profile has no value"
done
finish
