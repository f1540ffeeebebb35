#!/bin/bash
# SPDX-License-Identifier: MIT
# Cross-built packages for arm64 install and work in a guest, and Debian has what an arm64 host needs.
# needs: dist build/guest/arm64/release
# timeout: 2400
INSTALL_GUEST=arm64
. tests/lib/installed.sh

# apt_on_arm64 ARGUMENT...: what apt would do on an arm64 machine that has nothing installed.
# shellcheck disable=SC2317 # check calls it
apt_on_arm64() {
	APT_CONFIG=$TMP/apt/conf apt-get --simulate --no-install-recommends "$@"
}

check_dependencies() {
	local packages

	packages=$(
		# shellcheck source=/dev/null # what it sets stays in this subshell
		. scripts/common.sh
		cd "$TMP" && use_own_apt arm64
		# shellcheck disable=SC2046 # a list of groups
		DEB_HOST_ARCH=arm64 packages_of $(read_list "$ROOT/scripts/packages.txt" |
			cut -d ' ' -f 1 | grep -vx arm64-root)
	)
	# shellcheck disable=SC2086 # a list of package names
	check 'arm64 has all that packages.txt installs' apt_on_arm64 install ${packages:?}
	check 'and what the source package asks for' apt_on_arm64 build-dep "$ROOT"
	check 'and what the packages depend on' apt_on_arm64 install "$TMP"/out/*.deb
}

on_host() {
	local kernels package root=$TMP/root sources=$TMP/profctl-$VERSION

	kernels=$(realpath "${PROFCTL_KERNELS:-build/kernels}")
	mkdir "$TMP/out" "$TMP/bin"
	tar -xf "build/profctl-$VERSION.tar.gz" -C "$TMP"
	PROFCTL_KERNELS=$kernels check 'the tarball makes packages' fresh_make -C "$sources" deb-arm64 ||
		finish
	# The manual pages are made by running the program.
	run lintian --fail-on error,warning --suppress-tags no-manual-page "$sources"/build/deb/*.changes
	assert_equal 'lintian misses only the manual pages' "$status $out" '0 '

	for package in profctl profctl-dkms libprofctl1 libprofctl-dev; do
		cp "$sources/build/deb/${package}_"*.deb "$TMP/out/$package.deb"
		dpkg -x "$TMP/out/$package.deb" "$root"
	done
	rm -rf "$sources"
	assert_matches 'the libraries are dependencies, by their symbols' \
		"$(dpkg -f "$TMP/out/profctl.deb" Depends)" 'libc6 \(>= 2\.3.*libglib2\.0-0 \(>= '
	check_dependencies

	# DKMS knows only the machine's own strip.
	ln -s "$(command -v aarch64-linux-gnu-strip)" "$TMP/bin/strip"
	PATH=$TMP/bin:$kernels/arm64-root/bin:$PATH
	check 'the example builds' aarch64-linux-gnu-gcc -o "$TMP/out/phase" -I"$root/usr/include" \
		"$root/usr/share/doc/libprofctl-dev/examples/phase.c" \
		-L"$root/usr/lib/aarch64-linux-gnu" -lprofctl
	check 'DKMS builds the module' build_with_dkms aarch64
	build_hook_example 'the hooks can be built against' \
		"$root/usr/share/doc/libprofctl-dev/examples/hook" \
		"$TMP/dkms/profctl/$VERSION/$RELEASE/aarch64/hook"
	tar -cf "$TMP/out/dkms.tar" -C "$TMP/dkms" "profctl/$VERSION/$RELEASE"
	continue_in_guest
}

[ -n "${GUEST_KERNEL:-}" ] || on_host
leave_checkout
# The guest's Debian is only unpacked, so its dpkg knows of no package.
check 'dpkg installs them' dpkg --no-triggers --force-depends --install "$OUT"/*.deb
tar -xf "$OUT/dkms.tar" -C /var/lib/dkms
check 'DKMS installs what it built' dkms install "profctl/$VERSION"
check_installation

check 'dpkg purges them' dpkg --no-triggers --purge profctl profctl-dkms libprofctl-dev libprofctl1
assert_equal 'and no module is left' "$(find "/lib/modules/$RELEASE" /var/lib/dkms -name '*profctl*')" ''
finish
