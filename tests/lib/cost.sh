# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2034
# For benchmarks in the instruction-counted guest: what a profiler adds to a fixed piece of work.
# The guest has one CPU, so whatever a recorder does meanwhile is counted too.

. "$(dirname "${BASH_SOURCE[0]}")/bench.sh"

export PROFCTL_ENGINE=module PROFCTL_DEBUG_DIRS=$TMP/debug
COST_RATE=10000
LOOP=("$WORKLOADS/fixed-work" loop 1200000000)
RECORD=(profctl record -o "$TMP/profile.pprof")
PERF_RECORD=(perf record --quiet --no-bpf-event --no-buildid -e cpu-clock -o "$TMP/perf.data")
PERF_DWARF=("${PERF_RECORD[@]}" --call-graph dwarf)
DWARF='perf, DWARF'

# Or perf would lower its rate by itself.
sysctl -q kernel.perf_cpu_time_max_percent=0

# elapsed COMMAND...: what the workload, which ends the command, prints.
elapsed() {
	"$@" 2>"$TMP/.elapsed" || bench_abort "failed: $*: $(<"$TMP/.elapsed")"
}

# in_session OPTION... -- COMMAND...
in_session() {
	local options=()

	while [ "$1" != -- ]; do options+=("$1") && shift; done
	profctl init "${options[@]}" && profctl on && "${@:2}" && profctl free
}

# warm_up RECORDER...: the clock leaps while files come from the host, so fetch them first.
warm_up() {
	elapsed "$@" "${LOOP[@]:0:2}" 50000000 >/dev/null
}

# added_per_tick BARE PROFILED: instructions, from the nanoseconds of two runs of the same work.
added_per_tick() {
	is_number "$1" && is_number "$2" && calc "($2 - $1) / ($2 * $COST_RATE / 1e9)"
}

# tick_cost RECORDER...: instructions a tick, of a command that runs its arguments at COST_RATE.
tick_cost() {
	warm_up "$@"
	added_per_tick "$(elapsed "${LOOP[@]}")" "$(elapsed "$@" "${LOOP[@]}")"
}

# count_stacks PROFILE: prints how many ticks have a complete one, and how many could.
count_stacks() {
	profctl report ledger "$1" -o "$TMP/ledger.csv" 2>/dev/null
	echo "$(csv_cell "$TMP/ledger.csv" ticks name=complete_stacks)" \
		$(($(csv_cell "$TMP/ledger.csv" ticks name=taken) - $(csv_cell "$TMP/ledger.csv" ticks name=idle)))
}

describe_incomplete() {
	profctl report ledger "$TMP/profile.pprof"
	profctl report "$TMP/profile.pprof" --format folded | grep -F '[stack ' |
		awk '{ print $NF, substr($0, 1, 300) }' | sort -rn | head
}

# require_complete PERCENT [EARLIER]: of the stacks in profile.pprof, less those of an earlier dump. A
# cheap walk that stops early would prove nothing.
require_complete() {
	local all earlier=(0 0) complete taken

	read -ra all < <(count_stacks "$TMP/profile.pprof")
	[ $# = 1 ] || read -ra earlier < <(count_stacks "$2")
	complete=$((all[0] - earlier[0])) taken=$((all[1] - earlier[1]))
	((taken > 0 && complete * 100 >= taken * $1)) ||
		bench_abort "only $complete of $taken stacks are complete; with any earlier ticks:
$(describe_incomplete)"
}
