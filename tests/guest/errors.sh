#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# Each failure names its cause and remedy, and loses no tick. tests/host/recording_usage.sh has the
# values that are refused without asking the kernel.
. tests/lib/recording.sh

run profctl on
assert_refused 'on before init' 1 "no session 'default'" 'profctl init'
run profctl dump -s other
assert_refused 'dump before init' 1 "no session 'other'" 'init --system --session other'
run profctl init --pid 999999
assert_refused 'no such process' 1 'no process 999999' --name
run profctl init --cgroup /tmp
assert_refused 'no cgroup' 1 '/tmp is not a cgroup' cgroup2
run profctl init --cpus 999
assert_refused 'no such CPU' 1 --cpus /sys/devices/system/cpu/possible
run profctl init --system --depth 4096 --memory 64k
assert_refused 'too small a budget' 1 'too small' 'raise --memory'

run profctl record --no-stacks --only libmissing -- "$LIFETIME" spin=50
assert_refused 'a name in --only that matches nothing' 0 'No tick fell' 'report modules'
run profctl record --no-stacks --pid $$ --for 1ms --rate 1
assert_refused 'a target that does not run' 0 'hardly ran' --wall

profctl init --system
run profctl dump
assert_contains 'dump before on' "$out" "start it with 'profctl on'"
profctl on
"$LIFETIME" spin=200
profctl off
taken=$(status_of default taken)
run profctl init --system
assert_refused 'a second init' 1 'already exists' 'profctl free'

mkdir full
mount -t tmpfs -o size=4k tmpfs full
at_exit 'umount full'
echo earlier >full/ticks.pprof
run profctl dump --clear -o full/ticks.pprof
assert_refused 'a full disk' 1 'No space left' 'free some' 'still in the session'
assert_equal 'the earlier file is kept, and no other is left' "$(cat full/* && ls -A full)" \
	$'earlier\nticks.pprof'
status=0
err=$(profctl dump --clear 2>&1 >/dev/full) || status=$?
assert_refused 'a full standard output' 1 'No space left' 'still in the session'
run profctl dump --clear -o missing/ticks.txt
assert_refused 'no such folder' 1 'create the folder' 'still in the session'

chmod 755 .
install -D -t bin "$(type -P profctl)"
run as_member profctl free
assert_refused 'no permission' 1 'no permission' sudo 'group profctl'

profctl dump -o ticks.pprof
view ledger ticks.pprof
view functions ticks.pprof
assert_equal 'after all that, the ticks are still there' "$(ledger taken)" "$taken"
assert_spun 'with their names' spin_main 200
profctl free

run env TMPDIR="$TMP" profctl record -o full/ticks.pprof -- "$LIFETIME" spin=200
assert_refused 'record on a full disk' 1 'No space left' "the profile is in $TMP/profctl-"
view functions profctl-*.pprof
assert_spun 'it saves the profile elsewhere' spin_main 200

eventually rmmod profctl
run profctl dump
assert_refused 'no module' 1 'not loaded' 'profctl init'
run profctl status
assert_refused 'no module to list sessions' 1 'not loaded' 'profctl init'
run as_member profctl init --system
assert_refused 'no right to load it' 1 'only root' 'sudo modprobe profctl'

# init_with_modules FOLDER: the folder stands for the root that the modules are installed under.
init_with_modules() {
	depmod -b "$1" 2>/dev/null
	run env MODPROBE_OPTIONS="-d $TMP/$1" profctl init --system
}

installed=root/lib/modules/$(uname -r)
mkdir -p "$installed"
init_with_modules root
assert_refused 'a module that is not installed' 1 'not installed' modules_install
sed 's/vermagic=[0-9.]*+[^ ]* SMP/\U&/; s/VERMAGIC/vermagic/; s/ mod_unload / mod_UNLOAD /' \
	"$(modinfo -n profctl)" >"$installed/profctl.ko"
init_with_modules root
assert_refused 'a module for another kernel' 1 'another kernel' 'make modules'
finish
