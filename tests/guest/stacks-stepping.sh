#!/bin/bash
# SPDX-License-Identifier: MIT
# On arm64, both walkers find the true stack at every instruction: in leaves, prologues, stubs and
# signal handlers, with signed return addresses, and without call frame information.
# guest: quick
# suite: long
# timeout: 600
. tests/lib/tap.sh

[ "$(uname -m)" = aarch64 ] || skip_all 'on x86-64, unit/unwind-stepping does this on the host'

# step NAME LEAST_STACKS MODE COMMAND...
step() {
	local exit_status checked wrong broken

	run "$WORKLOADS/step-through" "${@:3}"
	grep '^#' <<<"$out"
	read -r exit_status checked wrong broken <<<"${out##*$'\n'}"
	assert_equal "$1: it ends well, and no caller is false" "$exit_status $wrong" '0 0'
	assert_between "$1: stacks checked" "$checked" "$2" 1000000
	assert_between "$1: broken ones, of both walkers" "$broken" 0 $((checked / 50))
}

for variant in '' -lld -no-fde -debug-frame; do
	step "frames$variant" 3000 program "$WORKLOADS/frames$variant" 0 all
done
step frames-static 3000 whole "$WORKLOADS/frames-static" 0 all
step xz 3000 briefly xz -0 -c /etc/passwd
finish
