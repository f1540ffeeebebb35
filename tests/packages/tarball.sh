#!/bin/bash
# SPDX-License-Identifier: MIT
# The tarball builds with Clang, installs with make, and works in a guest.
# needs: dist build/guest/6.12/release
# timeout: 2400
. tests/lib/installed.sh

on_host() {
	local name=profctl-$VERSION stage=$TMP/stage

	mkdir "$TMP/out"
	tar -xf "build/$name.tar.gz" -C "$TMP"
	cd "$TMP/$name" || exit
	check 'Clang builds it without a warning' fresh_make -k CC=clang \
		CFLAGS="${CFLAGS:--O2 -g} -Werror" || finish
	assert_contains 'it was Clang' "$(readelf -p .comment build/profctl)" clang
	check 'it installs' fresh_make install modules_install DESTDIR="$stage" \
		INSTALL_MOD_PATH="$stage/usr"
	fresh_make dist >/dev/null
	check 'it packs into the same tarball, and so into the same packages' \
		cmp "build/$name.tar.gz" "$ROOT/build/$name.tar.gz"

	# shellcheck disable=SC2046 # a list of flags
	check 'pkg-config leads to the library' cc -o "$TMP/out/phase" examples/phase.c \
		$(PKG_CONFIG_PATH=$stage/usr/local/lib/pkgconfig PKG_CONFIG_SYSROOT_DIR=$stage \
			pkgconf --cflags --libs profctl)
	build_hook_example 'the hooks can be built against' "$PWD/examples/hook" \
		"$stage/usr/lib/modules/$RELEASE/profctl"
	tar -cf "$TMP/out/stage.tar" -C "$stage" --exclude 'modules.*' usr
	check 'it uninstalls' fresh_make uninstall DESTDIR="$stage"
	assert_equal 'and leaves no file' "$(find "$stage/usr/local" ! -type d)" ''

	cd "$ROOT" && rm -r "${TMP:?}/$name" "$stage"
	continue_in_guest
}

[ -n "${GUEST_KERNEL:-}" ] || on_host
leave_checkout
tar -xf "$OUT/stage.tar" -C / --no-overwrite-dir
depmod
export LD_LIBRARY_PATH=/usr/local/lib
check_installation
check 'there are manual pages' man -w profctl profctl-record
finish
