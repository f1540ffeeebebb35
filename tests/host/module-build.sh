#!/bin/bash
# SPDX-License-Identifier: MIT
# A kernel that the module cannot work with is refused when it is built, and with the reason.
# needs: build/guest/6.12/release
. tests/lib/tap.sh

# build MAKE ARGUMENT...: they stand for what another kernel's configuration and headers would say.
build() {
	run env KMOD_TREE=build/kmod/refused scripts/kbuild \
		"${PROFCTL_KERNELS:-build/kernels}/6.12/build" kmod "$@"
}

assert_refused() {
	assert_status "$1: it is refused" 2
	assert_contains "$1: with the reason" "$err" "$2"
	assert_equal "$1: and nothing is compiled" "$(grep -c 'error:' <<<"$err")" 0
}

build modules VERSION=5 PATCHLEVEL=15
assert_refused 'an old kernel' 'needs Linux 6.1 or later'
build modules CONFIG_FSNOTIFY= CONFIG_TRACEPOINTS=
assert_refused 'missing options' 'built with CONFIG_TRACEPOINTS CONFIG_FSNOTIFY'

build scope.o KCFLAGS=-DPROFCTL_HAVE_EXIT_GROUP_DEAD
assert_status 'a probe that does not fit its tracepoint fails to compile' 2
assert_contains 'and the tracepoint is named' "$err" check_trace_callback_type_sched_process_exit
finish
