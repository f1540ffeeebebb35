#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# Code keeps its own names, whatever becomes of its file or its address. tests/host/names-*.sh have
# the cases that need no kernel.
. tests/lib/recording.sh

SPIN=$WORKLOADS/names-spin
DECOY=$WORKLOADS/names-decoy

# ticks_in MODULE [FUNCTION]: from functions.csv.
ticks_in() {
	csv_sum functions.csv self "module=$1" ${2:+"function=$2"}
}

# assert_named NAME MODULE FUNCTION MILLISECONDS [SPIN]: by default, of that program's spin_original.
assert_named() {
	assert_ticks "$1" "$(ticks_in "$2" "$3")" "${5:-$2/spin_original}" "$4"
}

# spin_in_module NAME PARAMETER MILLISECONDS: prints where the kernel module was. NAME.ms gets the
# CPU time that it took.
spin_in_module() {
	modprobe "$1"
	"$WORKLOADS/cpu-time" "$1.ms" sh -c "echo $3 >/sys/module/$1/parameters/$2"
	cat "/sys/module/$1/sections/.text"
	rmmod "$1"
}

# shellcheck disable=SC2317 # record runs it
change_files() {
	./replaced 200 'mv next replaced'
	./deleted 200 'rm deleted'
	"$WORKLOADS/names-plugins" ./overwritten.so 200 >/dev/null
	cat "$WORKLOADS/names-second.so" >overwritten.so
	unshare --mount sh -c "mount -t tmpfs tmpfs private && cp '$SPIN' private/contained &&
		private/contained 200"
}

cp "$SPIN" replaced
cp "$DECOY" next
# Copies of one build would lend each other their names.
objcopy --remove-section .note.gnu.build-id "$SPIN" deleted
cp "$WORKLOADS/names-first.so" overwritten.so
install -D "$DECOY" private/contained
export SPIN
export -f change_files
run profctl record --no-stacks -o functions.csv -- bash -c change_files
assert_status 'files change while they are recorded' 0
assert_named 'another build is renamed over a program' replaced spin_original 200
assert_named 'a program is deleted' deleted spin_original 200
assert_named 'a private mount namespace, with a decoy outside' contained spin_original 200
assert_named 'a library that is overwritten in place keeps its ticks' overwritten.so '' 200 \
	spin_first
assert_contains 'and is marked stale' "$err" 'overwritten.so is stale'
assert_equal 'no later build lends a name' "$(grep -cE 'spin_(impostor|second)' functions.csv)" 0

cp "$SPIN" replaced
cp "$DECOY" next
run profctl record --no-stacks --no-pin -o functions.csv -- ./replaced 200 'mv next replaced'
assert_named 'with --no-pin a replaced program has no names' replaced '[replaced]' 200

run profctl record --no-stacks -o functions.csv -- "$WORKLOADS/names-plugins" \
	"$WORKLOADS/names-first.so" 300 "$WORKLOADS/names-second.so" 600
assert_equal 'two plugins load at one address' "${out#*$'\n'}" "${out%$'\n'*}"
assert_spun 'the first has its ticks' spin_first 300
assert_spun 'the second has twice as many' spin_second 600

run profctl record -o functions.csv -- "$WORKLOADS/names-clock"
assert_between 'a loop on clock_gettime is in the vDSO' "$(ticks_in '[vdso]')" 20 650
assert_between 'under its caller' "$(csv_sum functions.csv total function=read_clock)" \
	400 650

# The namespace, its /tmp and its map are gone before the dump. That /tmp may hide the project.
run profctl record --no-stacks -o functions.csv -- sh -c "'$WORKLOADS/names-jit' 'JS:*outside a.js' &
	unshare --pid --fork --mount sh -c 'cd \"\$0\" && mount -t tmpfs tmpfs /tmp &&
		exec ./names-jit inside' '$WORKLOADS'; wait"
assert_contains 'a runtime has a PID namespace' "$out" /tmp/perf-1.map
assert_spun 'generated code is named by its perf map' 'JS:*outside a.js' 400
assert_spun 'also in that namespace' inside 400

profctl init --pid $$ --kernel-verbose
profctl on
first=$(spin_in_module spin_first spin 300)
second=$(spin_in_module spin_second spin 300)
note "the kernel modules were at $first and $second"
profctl dump -o kernel.pprof
view functions kernel.pprof
assert_between 'a kernel module that was unloaded' "$(ticks_in '[spin_first]' first_loop)" 150 \
	"$(<spin_first.ms)"
assert_between 'and another after it' "$(ticks_in '[spin_second]' second_loop)" 150 \
	"$(<spin_second.ms)"
finish
