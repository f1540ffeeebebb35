# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of the set-up, in a guest. The test gets a mount namespace of its own.

[ -n "${OWN_MOUNTS:-}" ] || OWN_MOUNTS=1 exec unshare --mount "$0"
. "$(dirname "${BASH_SOURCE[0]}")/recording.sh"

MODULES=/lib/modules/$(uname -r)
BUILT_MODULE=$TMP/built.ko
cp "$MODULES/updates/profctl.ko" "$BUILT_MODULE"

# examine [RUNNER...]: runs the doctor, and leaves its table in $out.
examine() {
	run "$@" profctl doctor --format csv
}

# assert_finding NAME CHECK VERDICT WORDS...: the last examination has such a row.
assert_finding() {
	local row words

	[[ $out =~ $'\n'("$2,$3,"[^$'\n']*) ]] || { fail "$1" "no row '$2,$3' in:" "$out"; return; }
	row=${BASH_REMATCH[1]}
	for words in "${@:4}"; do
		[[ $row = *"$words"* ]] || { fail "$1" "'$words' is not in:" "$row"; return; }
	done
	if [ "$3" = problem ]; then assert_status "$1" 1; else pass "$1"; fi
}

# follow_remedy CHECK: runs the command of the last examination, as it was printed.
follow_remedy() {
	# shellcheck disable=SC2317 # the command calls it
	sudo() { "$@"; }
	eval "$(csv_cell - remedy "check=$1" <<<"$out")"
}

# empty_modules: from here on nothing is installed for the running kernel, not even headers.
empty_modules() {
	mount -t tmpfs tmpfs "$MODULES"
	depmod 2>/dev/null
}

# install_module: from standard input.
install_module() {
	cat >"$MODULES/profctl.ko"
	depmod 2>/dev/null
}
