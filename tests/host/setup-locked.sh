#!/bin/bash
# SPDX-License-Identifier: MIT
# A kernel that refuses modules stays so until it reboots, so these checks get a guest of their own.
# needs: build/guest/6.12/release
# suite: long
# timeout: 600
# shellcheck disable=SC2119 # examine needs no argument
if [ -z "${GUEST_KERNEL:-}" ]; then
	. tests/lib/common.sh
	openssl req -new -x509 -newkey rsa:2048 -nodes -subj '/CN=Test key' -outform DER \
		-keyout "$TMP/MOK.key" -out "$TMP/MOK.der" 2>/dev/null
	tests/vm/run --out "$TMP" --console "$TMP/console" -- "$0"
	exit
fi
. tests/lib/doctor.sh

headers=$(readlink "$MODULES/build")
empty_modules
ln -s "$headers" "$MODULES/build"
install_module <"$BUILT_MODULE"
cp "$OUT"/MOK.{key,der} .

modprobe profctl
echo confidentiality >/sys/kernel/security/lockdown
examine
assert_finding 'lockdown takes kernel detail away' permission note lockdown --kernel-verbose
assert_status 'but profiling works' 0
eventually rmmod profctl
run profctl init --system
assert_refused 'an unsigned module under lockdown' 1 lockdown 'only signed' 'profctl doctor'
examine
assert_finding 'the doctor finds it unsigned' signature problem unsigned sign-file

follow_remedy signature
echo 1 >/sys/module/module/parameters/sig_enforce
run profctl init --system
assert_refused 'an unknown key under enforcement' 1 key 'profctl doctor'
examine
assert_finding 'the doctor names the key' signature problem "'Test key'" 'mokutil --import'

install_module <"$BUILT_MODULE"
run profctl init --system
assert_refused 'an unsigned module under enforcement' 1 'only signed' 'profctl doctor'

install_module <"$ROOT/build/guest/$GUEST_KERNEL/$MODULES/kernel/dummy.ko"
examine
assert_finding "the distribution's own key is known" signature ok 'has a key'

echo 1 >/proc/sys/kernel/modules_disabled
run profctl init --system
assert_refused 'modules are disabled' 1 modules_disabled modules-load.d
examine
assert_finding 'the doctor says so too' kernel problem modules_disabled modules-load.d
finish
