# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For a host test that needs a guest unlike the shared ones. It sources this before all else.

# enter_guest OPTION...: starts the test anew in a guest with these options of tests/vm/run, and
# the module loaded. There it does nothing.
enter_guest() {
	local name

	[ -z "${GUEST_KERNEL:-}" ] || return 0
	name=$(basename "$0" .sh)
	# shellcheck disable=SC2016 # expanded in the guest
	exec tests/vm/run --console "build/logs/console-$name.log" "$@" -- \
		sh -c 'modprobe profctl && exec "$0"' "$0"
}
