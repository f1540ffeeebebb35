# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of runtimes in versions that Debian 12 lacks.

# use_runtime PACKAGE VERSION: puts it first in the path. One that is missing is fetched from conda-forge.
use_runtime() {
	local folder=${PROFCTL_RUNTIMES:-$ROOT/build/runtimes}/$1-$2

	[ -d "$folder/bin" ] ||
		micromamba create -qy -p "$folder" --override-channels -c conda-forge "$1=$2" >&2 || exit
	PATH=$folder/bin:$PATH
}
