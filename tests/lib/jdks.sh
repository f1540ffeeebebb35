# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of --jvm on versions of Java that Debian 12 lacks.

. "$(dirname "${BASH_SOURCE[0]}")/tracing.sh"

has_jvm_agent || skip_all 'the agent is built only where a JDK is found'

# use_jdk VERSION: sets java and javac. A JDK that is missing is fetched from conda-forge.
# shellcheck disable=SC2034
use_jdk() {
	local folder=${PROFCTL_JDKS:-$ROOT/build/jdks}/jdk$1

	java=$folder/bin/java javac=$folder/bin/javac
	mkdir -p "${folder%/*}"
	# Two tests may want the same one at once.
	{
		flock 9
		[ -x "$javac" ] || micromamba create -qy -p "$folder" --override-channels -c conda-forge \
			"openjdk=$1" >&2 || exit
	} 9>"$folder.lock"
}
