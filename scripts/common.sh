# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by the scripts of the build. It changes to the project's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
ROOT=$(pwd -P)
# Debian leaves depmod and modinfo off a plain user's path.
PATH=$PATH:/usr/sbin:/sbin
# Several checkouts may share one cache of kernels, and with it the lock on running a guest.
KERNELS=$(realpath -m "${PROFCTL_KERNELS:-$ROOT/build/kernels}")

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

step() {
	printf '  %-8s %s\n' "$1" "$2"
}

# The lines of a list, without comments and blanks.
read_list() {
	sed -E '/^[[:space:]]*(#|$)/d' "$1"
}

project_version() {
	sed -n 's/^#define PROFCTL_VERSION "\(.*\)"/\1/p' kmod/version.h
}

release_date() {
	sed -n '/^ -- /{ s/.*>  //p; q; }' debian/changelog
}

# The release that a kernel's build folder makes modules for.
release_of() {
	sed -n 's/^#define UTS_RELEASE "\(.*\)"/\1/p' "$1/include/generated/utsrelease.h"
}

# Holds the lock on one entry of the cache until the script ends.
lock_cache_entry() {
	mkdir -p "$KERNELS"
	exec 9>"$KERNELS/.$1.lock"
	flock 9
}

# unpack_packages FOLDER PACKAGE...: Debian's files without installing them, so /boot stays as it is.
unpack_packages() {
	local folder=$1 package
	shift
	mkdir -p "$folder"
	(cd "$folder" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$@") ||
		die "cannot download $*; this needs Debian 12's packages, and maybe 'apt-get update'"
	for package in "$folder"/*.deb; do
		dpkg -x "$package" "$folder"
		rm "$package"
	done
}
