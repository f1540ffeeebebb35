#!/bin/bash
# SPDX-License-Identifier: MIT
# Today's CLI and library work with each release's module, and its hook with today's module.
# After a tick that the host held up, the module of 1.0.0 rests for twice as long, and gives that
# time to whatever runs next. Nothing holds up a guest that counts instructions.
# x86-only: no release has run on arm64
# guest: icount
# needs: build/tests/workloads/released-modules
# shellcheck disable=SC2317 # for_each_release calls it
. tests/lib/stacks.sh
. "$ROOT/tests/lib/releases.sh"

try_hook() {
	install -D -t "lib/modules/$(uname -r)" "$release/examples/hook/profctl_nice.ko"
	depmod -b "$PWD" 2>depmod.log
	# It is compiled with today's header, but without the checksums of today's symbols.
	check "$version: its hook loads" modprobe --dirname "$PWD" --force-modversion profctl_nice
	profctl record --hooks --no-stacks -- nice -n 7 "$LIFETIME" spin=100 2>record.log
	profctl report functions --label tag=7 -o functions.csv 2>>report.log
	assert_spun 'and tags ticks' spin_main 100
	rmmod profctl_nice
}

try_module() {
	local option

	eventually rmmod profctl
	check "$version: its module loads" insmod "$release/build/kmod/$(uname -r)/kmod/profctl.ko"
	assert_drives_module "$version's module" today
	for option in --wall --history=1m; do
		[ "$version" = 1.0.0 ] || break
		run profctl init --system "$option"
		assert_refused "$option, which it lacks" 1 'modprobe -r profctl'
	done
	check "today's example runs" "$WORKLOADS/installed_phase"
	assert_matches 'and writes tick tables' "$(<phase.txt)" '^ +0x[0-9a-f]+ +[0-9,]+ .*% +random(_r)?$'
	eventually rmmod profctl
	modprobe profctl
}

try_release() {
	try_hook
	try_module
}

for_each_release try_release
finish
