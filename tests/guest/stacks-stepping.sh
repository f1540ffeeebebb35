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

	run timeout 100 "$WORKLOADS/step-through" "${@:3}"
	grep '^#' <<<"$out"
	read -r exit_status checked wrong broken <<<"${out##*$'\n'}"
	assert_equal "$1: it ends well, and no caller is false" "$exit_status $wrong" '0 0'
	assert_between "$1: stacks checked" "$checked" "$2" 1000000
	assert_between "$1: broken ones, of both walkers" "$broken" 0 $((checked / 50))
}

NATIVE_SCENES=(qsort signal signal-stack syscall vdso large realigned assembly maze thread vfork)
SCENES=("${NATIVE_SCENES[@]}" jit edges)

for variant in '' -lld -no-fde -debug-frame -clang-fp; do
	step "frames$variant" 2000 program "$WORKLOADS/frames$variant" 0 "${SCENES[@]}"
done
step frames-static 2000 whole "$WORKLOADS/frames-static" 0 "${SCENES[@]}"
# Clang cannot give one function a frame record, which the caller of generated code needs.
step frames-clang 2000 program "$WORKLOADS/frames-clang" 0 "${NATIVE_SCENES[@]}"
run "$WORKLOADS/step-through" program "$WORKLOADS/frames" 0 bare-jit
assert_matches 'without that record stacks break, and no caller is false' "${out##*$'\n'}" \
	'^0 [0-9]{3,} 0 [0-9]{2,}$'
step xz 3000 briefly xz -0 -c /etc/passwd
finish
