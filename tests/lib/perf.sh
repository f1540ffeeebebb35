# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests that record through perf events. It skips them where this user may open none.

. "$(dirname "${BASH_SOURCE[0]}")/stacks.sh"

export PROFCTL_ENGINE=perf

may_count user || skip_all "$refusal"

# views PROFILE: writes functions.csv and ledger.csv.
views() {
	view functions "$1"
	view ledger "$1"
}

# is_sampling PID: that recorder has turned its events on, and waits for its target.
is_sampling() {
	find "/proc/$1/fd" -lname '*pidfd*' | grep -q . && grep -qs drainer "/proc/$1"/task/*/comm
}

# when_pinned FILE: shell text that waits until the recorder, two processes up, holds the file.
when_pinned() {
	echo "until ls -l /proc/\$(ps -o ppid= \$PPID | tr -d ' ')/fd | grep -q /$1; do sleep 0.01; done;"
}
