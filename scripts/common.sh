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

# packages_of GROUP...: their packages in packages.txt, sorted, for this machine or $DEB_HOST_ARCH.
packages_of() {
	read_list "$ROOT/scripts/packages.txt" |
		awk -v groups=" $* " -v own="${DEB_HOST_ARCH:-$(dpkg --print-architecture)}" \
			'index(groups, " " $1 " ") && (NF == 2 || $3 == own) { print $2 }' | sort -u
}

project_version() {
	sed -n 's/^#define PROFCTL_VERSION "\(.*\)"/\1/p' kmod/version.h
}

release_date() {
	sed -n '/^ -- /{ s/.*>  //p; q; }' debian/changelog
}

# The folder of the programs that are built for a guest's kernel.
build_for() {
	if [[ $1 = arm64* ]]; then echo build/arm64; else echo build; fi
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

# use_own_apt ARCHITECTURE [SUITE...]: gives apt a state of its own in ./apt, in which nothing is
# installed. It knows these suites, or else those of Debian that the machine knows.
# shellcheck disable=SC2016 # apt's own variables
use_own_apt() {
	local source='deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]' mirror suite

	mkdir -p apt/{lists,archives}/partial
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	[ -n "$mirror" ] || die "apt knows no mirror of Debian; run 'apt-get update'"
	if [ $# = 1 ]; then
		apt-get indextargets --format "$source"' $(REPO_URI) $(RELEASE) main' 'Origin: Debian'
	else
		for suite in "${@:2}"; do echo "$source $mirror $suite main"; done
	fi | sort -u >apt/sources.list
	cat >apt/conf <<-EOF
		Dir::State "$PWD/apt"; Dir::State::status "/dev/null"; Dir::Cache "$PWD/apt";
		Dir::Etc::sourcelist "$PWD/apt/sources.list"; Dir::Etc::sourceparts "/dev/null";
		APT::Architecture "$1"; APT::Architectures "$1";
		APT::Sandbox::User "$(id -un)"; Acquire::Languages "none";
	EOF
	export APT_CONFIG=$PWD/apt/conf
	apt-get update -qq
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
