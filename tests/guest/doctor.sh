#!/bin/bash
# SPDX-License-Identifier: MIT
# guest: newest
# The doctor names the true cause, and its remedies work. tests/host/setup-locked.sh has the faults
# that only a reboot undoes.
. tests/lib/doctor.sh

version=$(</sys/module/profctl/version)
other_abi=$(modinfo -n other_abi)
cp "$other_abi" .

examine
assert_status 'a sound set-up passes' 0
assert_equal 'everything is checked' "$(csv_column - check <<<"$out" | xargs)" \
	'kernel headers module version signature permission pmu symbols'
assert_finding 'root may do everything' permission ok everything
assert_finding 'libc without its debug file' symbols note libc.so stripped 'install libc6-dbg'

if has_pmu; then
	skip 'no PMU' 'this guest has one'
else
	assert_finding 'no PMU' pmu note 'hardware events' timer
	run profctl init --system --event cycles
	assert_refused 'a hardware event without one' 1 cycles 'no PMU' 'with the timer'
fi

mkdir upper work
mount -t overlay -o lowerdir=/etc,upperdir=upper,workdir=work overlay /etc
sed -i '/^profctl:/d' /etc/group /etc/gshadow
echo "member:x:$MEMBER:$MEMBER::/:/bin/sh" >>/etc/passwd
chmod 1777 .
install -D -t bin "$(type -P profctl)"

# shellcheck disable=SC2317 # examine calls it
as_new_login() {
	PATH=$TMP/bin:$PATH setpriv --reuid "$MEMBER" --regid "$MEMBER" --init-groups "$@"
}

examine as_member
assert_finding 'no group' permission problem 'no group profctl' groupadd
USER=member follow_remedy permission
examine as_member
assert_finding 'a login from before joining' permission problem 'this login' 'newgrp profctl'
examine as_new_login
assert_finding 'the remedy admits the next login' permission ok 'your own commands'
chmod 600 /dev/profctl
examine as_new_login
assert_finding 'no udev rule' permission problem 60-profctl.rules
follow_remedy permission
sed -i '/^profctl:/s/member$//' /etc/group
examine as_new_login
assert_finding 'no member' permission problem 'not in group' 'usermod -aG profctl'

eventually rmmod profctl
examine as_member
assert_finding 'not loaded, for a user' module problem 'only root' 'sudo modprobe profctl'
examine
assert_finding 'not loaded, for root' module ok 'init and record load it'
check 'the doctor loads nothing' test ! -d /sys/module/profctl

empty_modules
examine
assert_finding 'not installed' module problem 'not installed' modules_install
assert_finding 'no headers to build it with' headers problem "install linux-headers-$(uname -r)"

LC_ALL=C sed 's/vermagic=[0-9]/vermagic=0/' "$BUILT_MODULE" | install_module
examine
assert_finding 'built for another kernel' module problem 'another kernel, 0.' modules_install

LC_ALL=C sed "s/version=$version/version=0${version:1}/" "$BUILT_MODULE" | install_module
modprobe profctl
install_module <"$BUILT_MODULE"
examine
assert_finding 'an older module is still loaded' version note "loaded module is 0${version:1}"
follow_remedy version
examine
assert_finding 'the remedy loads the new one' version ok "both $version"

eventually rmmod profctl
insmod other_abi.ko
at_exit 'rmmod other_abi'
examine
assert_finding 'a module with another interface' device problem 99.0.0 'modprobe -r profctl'
run profctl init --system
assert_refused 'init says the same' 1 'version 99.0.0' 'install the module of this release'
finish
