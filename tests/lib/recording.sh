# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of recording. It moves to the scratch folder.

. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

cd "$TMP" || exit
export LIFETIME=$WORKLOADS/lifetime
export PROFCTL_ENGINE=module
# An emulated CPU takes seconds over libc's debug file.
export PROFCTL_DEBUG_DIRS=$TMP/debug

MEMBER=4242
# On arm64 a program's own addresses start with ffff too, but are shorter.
if [ "$HOSTTYPE" = x86_64 ]; then KERNEL_ADDRESS=ffffffff; else KERNEL_ADDRESS='ffff[0-9a-f]{12}'; fi

# Where the test modules turn interrupts back on. On arm64 the kernel's function for that is inline.
if [ "$HOSTTYPE" = x86_64 ]; then UNMASKING=_raw_spin_unlock_irqrestore; else UNMASKING=set_spin_masked; fi
export UNMASKING

# Workloads log what time their spins really got; see tests/workloads/spin.h.
exec {SPIN_LOG}>>"$TMP/.spins"
export SPIN_LOG

# view VIEW PROFILE: writes VIEW.csv.
view() {
	rm -f "$1.csv"
	profctl report "$1" "$2" -o "$1.csv" 2>>report.log
}

# assert_no_kernel_address NAME TEXT
assert_no_kernel_address() {
	if [[ $2 =~ $KERNEL_ADDRESS ]]; then
		fail "$1" "'${BASH_REMATCH[0]}' is in:" "$2"
	else
		check "$1" test -n "$2"
	fi
}

# self_ticks FUNCTION: from functions.csv.
self_ticks() {
	csv_sum functions.csv self "function=$1"
}

# ledger NAME: from ledger.csv.
ledger() {
	[[ $(<ledger.csv) =~ $'\n'"$1",([0-9]+) ]] && echo "${BASH_REMATCH[1]}"
}

# ledger.csv has ticks, and each is in one place.
is_balanced() {
	local sum=$(($(ledger user) + $(ledger kernel) + $(ledger idle) + $(ledger miss) +
		$(ledger dropped)))

	[ $sum != 0 ] && [ "$(ledger taken)" = $sum ]
}

# assert_balanced NAME
assert_balanced() {
	if is_balanced; then pass "$1"; else fail "$1" "$(<ledger.csv)"; fi
}

# spun FUNCTION MILLISECONDS [RATE]: prints the least and the most ticks of the function's latest
# spins, which were to take that long together.
spun() {
	awk -v name="$1" -v ms="$2" -v rate="${3:-1000}" -f "$ROOT/tests/lib/spun.awk" "$TMP/.spins"
}

# assert_ticks NAME TICKS FUNCTION MILLISECONDS [RATE]: they are those of these spins.
assert_ticks() {
	local bounds

	bounds=$(spun "${@:3}") || { fail "$1" "$3 has not spun for $4 ms"; return; }
	assert_between "$1" "$2" "${bounds% *}" "${bounds#* }"
}

# assert_spun NAME FUNCTION MILLISECONDS [RATE]: so are the function's own in functions.csv.
assert_spun() {
	assert_ticks "$1" "$(self_ticks "$2")" "${@:2}"
}

# Gives an x86 guest a PMU whose overflows are NMIs, until the test ends. Its events count nanoseconds.
use_nmi_pmu() {
	has_pmu && return
	modprobe nmi_pmu
	at_exit 'eventually rmmod nmi_pmu'
}

# status_of SESSION COLUMN
status_of() {
	profctl status --format csv | csv_cell - "$2" "session=$1"
}

is_stopped() {
	[ "$(ps -o state= "$1")" = T ]
}

is_on() {
	[ "$(status_of "$1" state)" = on ]
}

# admit_users [PROGRAM...]: does what the udev rule does, and opens the scratch folder to as_member.
# The programs are copied to its bin/, since the project may lie in a private folder.
admit_users() {
	chgrp $MEMBER /dev/profctl
	chmod 660 /dev/profctl
	chmod 1777 "$TMP"
	install -D -t "$TMP/bin" "$(type -P profctl)" "$@"
}

as_member() {
	PATH=$TMP/bin:$PATH setpriv --reuid $MEMBER --regid $MEMBER --clear-groups "$@"
}

# The loader of the one session with stacks, leaving out those that only await their reaper.
loader_pid() {
	pgrep --exact --runstates R,S,D profctl-loader
}

no_loader() {
	! loader_pid >/dev/null
}

no_session() {
	[ "$(profctl status --format csv | wc -l)" = 1 ]
}
