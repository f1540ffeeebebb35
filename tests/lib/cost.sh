# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For benchmarks in the instruction-counted guest: what a profiler adds to a fixed piece of work.
# The guest has one CPU, so whatever a recorder does meanwhile is counted too.

. "$(dirname "${BASH_SOURCE[0]}")/bench.sh"

export PROFCTL_ENGINE=module PROFCTL_DEBUG_DIRS=$TMP/debug
COST_RATE=10000
LOOP=("$WORKLOADS/fixed-work" loop 1200000000)
# shellcheck disable=SC2034
PERF_RECORD=(perf record --quiet --no-bpf-event --no-buildid -e cpu-clock -o "$TMP/perf.data")

# Or perf would lower its rate by itself.
sysctl -q kernel.perf_cpu_time_max_percent=0

# elapsed COMMAND...: what fixed-work, which ends the command, prints.
elapsed() {
	"$@" 2>"$TMP/.elapsed" || bench_abort "failed: $*: $(<"$TMP/.elapsed")"
}

# tick_cost RECORDER...: instructions a tick, of a command that runs its arguments at COST_RATE.
tick_cost() {
	local bare profiled

	# The clock leaps while files come from the host, so fetch them first.
	elapsed "$@" "${LOOP[@]:0:2}" 50000000 >/dev/null
	bare=$(elapsed "${LOOP[@]}") && profiled=$(elapsed "$@" "${LOOP[@]}") &&
		calc "($profiled - $bare) / ($profiled * $COST_RATE / 1e9)"
}
