# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of record's collectors. They run in $TMP, where the last profile is profctl.pprof.

. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

cd "$TMP" || exit
export TMPDIR=$TMP/journals
mkdir "$TMPDIR"

# collect ARGUMENT...: runs record, without ticks. No earlier profile is left to pass for its own.
collect() {
	rm -f profctl.pprof
	run_timed profctl record --no-ticks "$@"
}

# view NAME [ARGUMENT...]: writes NAME.csv.
view() {
	rm -f "$1.csv"
	profctl report "$@" -o "$1.csv" 2>"$1.warnings"
}

# stack_of FUNCTION [ARGUMENT...]: the folded stacks that end there.
stack_of() {
	profctl report --format folded "${@:2}" 2>/dev/null | grep -a ";$1 [0-9]*\$"
}
