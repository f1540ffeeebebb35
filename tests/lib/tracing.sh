# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of --calls, --jvm and --trace. It moves to the scratch folder.

. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

cd "$TMP" || exit
# No test here needs libc's debug file, which takes longer to read than they take to run.
export PROFCTL_DEBUG_DIRS=$TMP/debug

# trace OPTION... -- COMMAND...: as run, into traced.pprof; sets stacks to the counts of calls.
# shellcheck disable=SC2034
trace() {
	rm -f traced.pprof
	run_timed profctl record --no-ticks -o traced.pprof "$@"
	stacks=$(profctl report traced.pprof --value calls --format folded 2>/dev/null | LC_ALL=C sort)
}

# cell VIEW COLUMN [KEY=VALUE...]: the sum over the rows of traced.pprof that match.
cell() {
	profctl report "$1" traced.pprof --format csv 2>/dev/null | csv_sum - "${@:2}"
}

# text_cell VIEW COLUMN [KEY=VALUE...]
text_cell() {
	profctl report "$1" traced.pprof --format csv 2>/dev/null | csv_cell - "${@:2}"
}

# assert_stacks NAME: the last trace has exactly the stacks on standard input.
assert_stacks() {
	assert_equal "$1" "$stacks" "$(LC_ALL=C sort)"
}

# assert_refuses WORDS OPTION...: as wrong usage, before the command runs.
assert_refuses() {
	run profctl record --no-ticks "${@:2}" -- touch ran
	if [[ $status = 2 && $err = *"$1"* && ! -e ran ]]; then
		pass "${*:2} is refused"
	else
		fail "${*:2} is refused" "status $status, and wanted '$1' in:" "$err"
	fi
}

has_jvm_agent() {
	[ -e "$BUILD/user/.libs/libprofctl-jvm.so" ]
}

# shellcheck disable=SC2034
WORK=(java -XX:+UseSerialGC -XX:-UsePerfData -cp "$WORKLOADS/java" Work)
