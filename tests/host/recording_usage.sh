#!/bin/bash
# SPDX-License-Identifier: MIT
# Wrong usage is found before the kernel module is needed.
. tests/lib/recording.sh

# refused WORDS ARGUMENT...
refused() {
	run profctl "${@:2}"
	assert_refused "${*:2}" 2 "$1"
}

refused 'say what to profile' init
refused 'say what to profile' record --for 1s
refused 'cannot go with' init --system --pid 1
refused 'cannot go with' init --cpus 0 --pid 1
refused --pid init --pid 0
refused --pid init --pid 1,x
refused --tree init --tree ''
refused --name init --name /usr/sbin/nginx
refused 'cannot go with' init --name nginx --unit nginx
refused 'at most 1024' init --pid "$(seq 1025)"
refused --pid init --pid bash
refused --cpus init --cpus 3-1
refused --cgroup init --cgroup ''
refused '1 to 20000' init --system --rate 0
refused '1 to 20000' init --system --rate 21kHz
refused 'power of two' init --system --bucket 3
refused 'power of two' init --system --bucket 2G
refused '64k to 4G' init --system --memory 1k
refused '1 to 4096' init --system --depth 5000
refused '1ms to 24h' init --system --slice 1us
refused 'thread, cpu or time' init --system --by thread,colour
refused 'a name is empty' init --system --only libc,
refused 'a name is empty' init --system --only ''
run profctl init --system --only "$(seq -s, 5000)"
assert_refused 'too many names' 2 'give fewer'
refused 'no range' init --system --range 1000
refused 'no range' init --system --range ''
refused 'lower address first' init --system --range 2000-1000
refused 'power of two' init --system --range 1000-2000:3
refused overlaps init --system --range 0x1000-0x2000 --range 1FFF-3000
refused 'user and kernel' init --system --range 1000-ffffffff81000000
refused page-faults init --system --event faults
refused '--event or --off-cpu' init --system --event cycles --off-cpu
refused 'give --period' init --system --event cycles --rate 99
refused 'give --rate' init --system --period 10
refused '1000 to' init --system --event Cache_Misses --period 10
refused 'need tables' init --system --no-tables --kernel-verbose
refused 'no session name' on --session a/b
refused 'no session name' free --session "$(printf '%032d' 0)"
refused 'unexpected argument' off now
refused 'unexpected argument' dump ticks.txt
refused format dump --format xml
refused format status --format xml
refused --follow status --follow -o events.csv
refused --for record --for 0 -- true
refused --for record --for soon -- true
refused 'cannot go with' record --no-stacks --depth 9 -- true

run profctl record -o missing/x.pprof -- touch ran
assert_refused 'an output that cannot be written is found first' 1 'create the folder'
check 'before the command runs' test ! -e ran
finish
