# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of an installation: they build on the host, then run again in a writable guest.

. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"
PATH=$PATH:/usr/sbin:/sbin

# A test may choose another guest before it sources this.
: "${INSTALL_GUEST:=6.12}"
KDIR=$(realpath "${PROFCTL_KERNELS:-build/kernels}/$INSTALL_GUEST/build" 2>/dev/null)
RELEASE=$(cat "build/guest/$INSTALL_GUEST/release" 2>/dev/null)
VERSION=$(sed -n 's/^#define PROFCTL_VERSION "\(.*\)"/\1/p' kmod/version.h)
export KDIR VERSION

# A make of its own, as someone would type it in another folder.
fresh_make() {
	env -u MAKEFLAGS -u MAKELEVEL -u T -u K make -j"$(nproc)" "$@"
}

# build_with_dkms ARCHITECTURE [FOLDER VERSION]: from the package's files in root/ of $TMP or of that
# folder, into its dkms/. An emulated CPU would compile for a quarter of an hour, so DKMS builds here
# and installs there.
build_with_dkms() {
	local folder=${2:-$TMP}

	mkdir "$folder/dkms"
	# shellcheck disable=SC2016 # the inner shell expands them
	unshare --map-root-user --mount sh -c 'mount --bind "$1/dkms" /var/lib/dkms &&
		mount --bind "$1/root/usr/src" /usr/src &&
		env -u MAKEFLAGS dkms build "profctl/$3" -k "$2" --kernelsourcedir "$KDIR"' \
		sh "$folder" "$RELEASE/$1" "${3:-$VERSION}"
}

# build_hook_example NAME FOLDER HOOK_FILES: leaves profctl_nice.ko in FOLDER, a copy of the example.
build_hook_example() {
	check "$1" fresh_make -C "$KDIR" M="$2" PROFCTL="$3" CONFIG_DEBUG_INFO_BTF_MODULES= modules
	cp "$2/profctl_nice.ko" "$TMP/out"
}

# Ends the test by running it in a guest, where $OUT is $TMP/out. The count of checks carries on.
continue_in_guest() {
	[ "$tap_failures" = 0 ] || finish
	tests/vm/run --kernel "$INSTALL_GUEST" --writable --out "$TMP/out" --console "$TMP/console" \
		--timeout 900 --env CHECKS_SO_FAR="$tap_count" -- unshare --mount "$0"
	exit
}

# In the guest: leaves it with stock modules only, no kernel headers, and no sight of the checkout.
leave_checkout() {
	local modules=/lib/modules/$RELEASE

	tap_count=$CHECKS_SO_FAR
	cp -r "$modules" "$TMP/modules"
	rm -r "$TMP"/modules/{updates,build}
	umount "$modules"
	# What this machine has installed is hidden, or DKMS would build for each kernel with headers.
	mount -t tmpfs -o mode=755 tmpfs /lib/modules || exit
	[ ! -d /var/lib/dkms ] || mount -t tmpfs -o mode=755 tmpfs /var/lib/dkms || exit
	cp -r "$TMP/modules" "$modules"
	depmod
	cp "$ROOT/tests/lib/csv.awk" "$TMP"
	cd "$TMP" && mount -t tmpfs tmpfs "$ROOT" || exit
	# The checks read CSV with it.
	install -D -t "$ROOT/tests/lib" csv.awk
	export PATH=/usr/local/bin:/usr/sbin:/usr/bin PROFCTL_DEBUG_DIRS=$TMP/debug
}

# What every kind of installation must give.
check_installation() {
	head -c 200k /bin/bash >big.file
	check 'init loads the installed module' profctl init --system
	check on profctl on
	xz -6 big.file
	check off profctl off
	run profctl dump
	assert_matches 'dump has ticks by code module' "$out" '^liblzma\.so.*: [0-9,]+ ticks'
	check free profctl free

	run profctl record -o flame.svg -- xz -d big.file.xz
	assert_status 'record makes a flame graph' 0
	run profctl record --heap -o heap.pprof -- xz big.file
	assert_matches 'it finds its collectors' "$status $(profctl report modules heap.pprof)" liblzma
	check 'a program that links the library runs' "$OUT/phase"
	check 'a module built against the hooks loads' insmod "$OUT/profctl_nice.ko"
	rmmod profctl_nice
	run profctl doctor
	assert_status 'the doctor is content' 0
}
