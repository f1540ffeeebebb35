# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the runners of tests and benchmarks share, on the host and in a guest.

# directive FILE NAME: the value in a comment line such as "# guest: newest" or "/* timeout: 300 */".
directive() {
	sed -nE "/^(#|\/\/|\/\*| \*) $2: /{ s/^[^:]*: //; s/ *\*\/\$//; p; q; }" "$1"
}

# A test's kind is the name of its folder.
kind_of() {
	local folder=${1%/*}

	echo "${folder##*/}"
}

# run_logged LOG SECONDS COMMAND...: the last line of the log is what verdict.awk goes by.
run_logged() {
	local log=$1 start=$SECONDS status=0

	timeout -k 10 "${@:2}" </dev/null >>"$log" 2>&1 || status=$?
	printf '\n# exit status %s after %s s\n' $status $((SECONDS - start)) >>"$log"
}
