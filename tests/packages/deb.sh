#!/bin/bash
# SPDX-License-Identifier: MIT
# A clone's packages are clean, and install, work and go again in a guest. They also upgrade
# each release's.
# needs: build/guest/6.12/release build/tests/workloads/released-packages
# timeout: 2400
. tests/lib/installed.sh
. tests/lib/upgrade.sh

PACKAGES=(profctl profctl-dkms libprofctl1 libprofctl-dev)

on_host() {
	local package root=$TMP/root

	[ -e .git ] || skip_all 'this is no git checkout, so there is nothing to clone'
	mkdir "$TMP/out"
	git clone --quiet "file://$ROOT" "$TMP/clone"
	# One is build-essential, and the other comes with default-jdk-headless.
	assert_equal 'the source package asks for all that the tests need' "$(
		awk '$1 == "check" { print $2 }' scripts/packages.txt | sort -u |
			grep -vxFf <(grep -oP '^ \K[^ ,]+' debian/control) | xargs)" \
		'g++ openjdk-17-jdk-headless'
	check 'a clone makes packages' fresh_make -C "$TMP/clone" deb || finish
	assert_matches 'and runs the host tests' "$(<"$TMP/clone/build/logs/deb.log")" \
		'^[1-9][0-9]* passed, 0 failed'
	run lintian --fail-on error,warning "$TMP"/clone/build/deb/*.changes
	assert_equal 'lintian has nothing to say' "$status $out" '0 '

	for package in "${PACKAGES[@]}"; do
		cp "$TMP/clone/build/deb/${package}_"*.deb "$TMP/out/$package.deb"
		dpkg -x "$TMP/out/$package.deb" "$root"
	done
	rm -rf "$TMP/clone"
	assert_contains 'the disassembler is a dependency' "$(dpkg -f "$TMP/out/profctl.deb" Depends)" \
		"libcapstone$(pkgconf --modversion capstone | cut -d. -f1)"
	check 'the example builds' cc -o "$TMP/out/phase" -I"$root/usr/include" \
		"$root/usr/share/doc/libprofctl-dev/examples/phase.c" \
		-L"$root/usr/lib/x86_64-linux-gnu" -lprofctl
	check 'DKMS builds the module' build_with_dkms x86_64
	build_hook_example 'the hooks can be built against' \
		"$root/usr/share/doc/libprofctl-dev/examples/hook" \
		"$TMP/dkms/profctl/$VERSION/$RELEASE/x86_64/hook"
	tar -cf "$TMP/out/dkms.tar" -C "$TMP/dkms" "profctl/$VERSION/$RELEASE"
	for_each_release stage_release
	cd "$ROOT" && continue_in_guest
}

[ -n "${GUEST_KERNEL:-}" ] || on_host
leave_checkout
/lib/systemd/systemd-udevd --daemon 2>/dev/null
check 'dpkg installs them' dpkg --no-triggers --install "$OUT"/*.deb
assert_contains 'DKMS knows the module' "$(dkms status)" "profctl/$VERSION"
assert_equal 'the unit is disabled' "$(systemctl --root=/ is-enabled profctl-watch)" disabled
check 'completion is installed' test -s /usr/share/bash-completion/completions/profctl
run profctl doctor
assert_contains 'without headers, the doctor asks for them' "$out" "install linux-headers-$RELEASE"
assert_contains 'and then for DKMS' "$out" "sudo dkms install --force profctl/$VERSION"

tar -xf "$OUT/dkms.tar" -C /var/lib/dkms
check 'DKMS installs what it built' dkms install "profctl/$VERSION"
assert_equal 'with the files for hooks' "$(cd "/lib/modules/$RELEASE/profctl" && echo *)" \
	'Module.symvers profctl_hook.h'
check_installation
check 'there are manual pages' man -w profctl profctl-record

udevadm settle
assert_equal 'udev gives the device to the group' "$(stat -c %G:%a /dev/profctl)" profctl:660
chmod 1777 .
check 'a member records a command' setpriv --reuid 4242 --regid profctl --clear-groups \
	profctl record -o member.pprof -- xz -d big.file.xz -c

check 'dpkg purges them' dpkg --no-triggers --purge "${PACKAGES[@]}"
assert_equal 'and no module is left' "$(find "/lib/modules/$RELEASE" /var/lib/dkms -name '*profctl*')" ''

eventually rmmod profctl
for release in "$OUT"/releases/*; do
	[ ! -d "$release" ] || try_upgrade "$release"
done
finish
