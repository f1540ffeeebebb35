#!/bin/bash
# SPDX-License-Identifier: MIT
# The cost of a tick in real programs, whose stacks differ from tick to tick and cross many files.
# guest: icount
# kernels: 6.1 6.12
# timeout: 1800
. tests/lib/cost.sh

DATA=$ROOT/tests/data/stacks
ALL_CPUS=(-a -F "$COST_RATE" --)
declare -A bare=()

# The work of each program must repeat exactly, and so must the addresses that it hashes.
sysctl -q kernel.randomize_va_space=0
export PYTHONHASHSEED=0

# stage NAME PROGRAM [FILE...]: makes a root in memory that has them, and the program's libraries.
stage() {
	mkdir "$TMP/$1"
	# shellcheck disable=SC2046 # paths of libraries
	cp --parents --dereference -t "$TMP/$1" "${@:2}" $(ldd "$2" | grep -o '/[^ ]*') ||
		bench_abort "cannot copy $1"
}

stage_cc1() {
	stage cc1 "$(gcc -print-prog-name=cc1)"
	sed '$s/.*/SIX(first)/' "$DATA/work.i" >"$TMP/cc1/work.c"
}

stage_python3() {
	local library

	library=$(/usr/bin/python3 -ISc 'import os; print(os.path.dirname(os.__file__))')
	stage python3 /usr/bin/python3 "$library"/{os.py,encodings/{__init__,aliases,utf_8}.py}
	mkdir "$TMP/python3$library/lib-dynload"
	cp tests/workloads/fixed-work.py "$TMP/python3"
}

stage_deep() {
	[ -d "$TMP/python3" ] || stage_python3
	cp -a "$TMP/python3" "$TMP/deep"
	cp tests/workloads/fixed-depth.py "$TMP/deep"
}

stage_node() {
	stage node "$(type -P node)"
	cp "$DATA/work.js" "$TMP/node"
}

# choose NAME: sets work to a command that runs that program for about 1.3 s.
choose() {
	case $1 in
	cc1) work=(6 "$(gcc -print-prog-name=cc1)" -quiet -nostdinc -O2 work.c) ;;
	python3) work=(1 /usr/bin/python3 -BS fixed-work.py 14) ;;
	deep) work=(1 /usr/bin/python3 -BS fixed-depth.py 3000000) ;;
	# Otherwise node compiles and collects garbage by the clock.
	node) work=(1 "$(type -P node)" --predictable --predictable-gc-schedule work.js 8) ;;
	esac
	work=("$WORKLOADS/fixed-work" run "${work[0]}" "$TMP/$1" "${work[@]:1}")
	[ -z "${bare[$1]:-}" ] || return 0
	[ -d "$TMP/$1" ] || "stage_$1"
	elapsed "${work[@]}" >/dev/null
	bare[$1]=$(elapsed "${work[@]}") || exit
	figure "$1 alone" 'million instructions' "$(calc "${bare[$1]} / 1e6")"
}

# cost_in NAME [RECORDER...]: instructions a tick.
cost_in() {
	[ $# = 1 ] || warm_up "${@:2}"
	added_per_tick "${bare[$1]}" "$(elapsed "${@:2}" "${work[@]}")"
}

# require_stacks NAME [EARLIER]: as many as tests/guest/stacks-programs.sh asks for.
require_stacks() {
	if [ "$1" = node ]; then require_complete 95 "${@:2}"; else require_complete 99 "${@:2}"; fi
}

# target NAME FOR_CC1 [FOR_DEEP]: the others have none.
target() {
	case $1 in
	cc1) echo "$2" ;;
	deep) echo "$3" ;;
	esac
}

measure_flat() {
	choose "$1"
	compare "$1, flat" instructions "$(cost_in "$1" in_session --system --rate $COST_RATE --)" \
		'perf record -a' "$(cost_in "$1" "${PERF_RECORD[@]}" "${ALL_CPUS[@]}")"
}

size_of_tables() {
	profctl status --format csv | csv_column - unwind_memory
}

# perf's stacks are cheap here because they break at the first frame without a frame pointer.
measure_loaded() {
	local ours tables

	choose "$1"
	elapsed profctl init --system --stacks --rate $COST_RATE
	elapsed profctl on
	# The shell's own tables must be in too, or the loader would compile them beside the work.
	cost_in "$1" >/dev/null
	elapsed profctl dump -o "$TMP/before.pprof"
	# A library that seldom runs may get its first tick, and so its table, in any later run.
	for try in 1 2 3 4 5; do
		sleep 1
		tables=$(size_of_tables)
		ours=$(cost_in "$1")
		[ "$tables" != "$(size_of_tables)" ] || break
		[ $try != 5 ] || bench_abort "every run of $1 has needed another table"
		echo "# again, since a table was compiled in a run that cost $ours"
	done
	elapsed profctl off
	elapsed profctl dump -o "$TMP/profile.pprof"
	elapsed profctl free
	require_stacks "$1" "$TMP/before.pprof"
	figure "$1, stacks, tables loaded" instructions "$ours" "$(target "$1" 4200 8000)"
	figure "$1, perf -g, with broken stacks" instructions \
		"$(cost_in "$1" "${PERF_RECORD[@]}" -g "${ALL_CPUS[@]}")"
}

# The second recording finds in the cache what the first compiled.
measure_record() {
	local record=("${RECORD[@]}" --system --rate "$COST_RATE" --) first second dwarf

	choose "$1"
	rm -rf "$XDG_CACHE_HOME"
	first=$(cost_in "$1" "${record[@]}")
	second=$(cost_in "$1" "${record[@]}")
	require_stacks "$1"
	# perf copies less of a stack that ends at the top of the address space, as few real ones do.
	sysctl -q kernel.randomize_va_space=2
	dwarf=$(cost_in "$1" "${PERF_DWARF[@]}" "${ALL_CPUS[@]}")
	sysctl -q kernel.randomize_va_space=0
	compare "$1, a first record --system" instructions "$first" "$DWARF" "$dwarf"
	compare "$1, a second record --system" instructions "$second" "$DWARF" "$dwarf" \
		"$(target "$1" 0.4)"
}

run_parts {flat,loaded,record}-{cc1,python3,node} loaded-deep
