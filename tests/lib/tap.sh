# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Assertions for shell tests, reported as TAP. Each takes the name of the check first, and returns
# whether it held. A test ends with "finish": one that stops earlier has no plan, and so fails.

. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

tap_count=0
tap_failures=0
status='' out='' err='' refusal='' elapsed_ns=''

note() {
	printf '%s\n' "$@" | sed 's/^/# /'
}

# In TAP a "#" would start a directive.
tap_result() {
	local name=${2//$'\n'/ }

	echo "$1 $((++tap_count)) - ${name//#/\\#}${3:+ # $3}"
}

pass() {
	tap_result ok "$1"
}

# fail NAME [EXPLANATION...]
fail() {
	tap_result 'not ok' "$1"
	tap_failures=$((tap_failures + 1))
	[ $# = 1 ] || note "${@:2}"
	return 1
}

# skip NAME REASON
skip() {
	tap_result ok "$1" "SKIP $2"
}

# skip_all REASON: skips what is left of the test.
skip_all() {
	skip "${0##*/}" "$1"
	finish
}

# may_count user|kernel|system|cycles: whether such perf events are allowed. $refusal says why not.
# shellcheck disable=SC2034
may_count() {
	refusal=$("$WORKLOADS/may-count" "$1") && return
	[ $? = 1 ] || { echo 'Bail out! may-count does not run' && exit 1; }
	return 1
}

finish() {
	echo "1..$tap_count"
	exit $((tap_failures > 0))
}

# run COMMAND...: sets status, out and err.
# shellcheck disable=SC2034
run() {
	status=0
	"$@" >"$TMP/.out" 2>"$TMP/.err" || status=$?
	out=$(<"$TMP/.out")
	err=$(<"$TMP/.err")
}

# run_timed COMMAND...: the same, and sets elapsed_ns, which nothing in the command can outlast.
# shellcheck disable=SC2034
run_timed() {
	local start=${EPOCHREALTIME/./}

	run "$@"
	elapsed_ns=$(((${EPOCHREALTIME/./} - start) * 1000))
}

# check NAME COMMAND...: the command succeeds.
check() {
	if "${@:2}" >"$TMP/.check" 2>&1; then
		pass "$1"
	else
		fail "$1" "failed: ${*:2}" "$(<"$TMP/.check")"
	fi
}

# assert_status NAME STATUS: of the last run.
assert_status() {
	if [ "$status" = "$2" ]; then pass "$1"; else fail "$1" "status $status, not $2" "$err"; fi
}

# assert_equal NAME GOT WANTED
assert_equal() {
	if [ "$2" = "$3" ]; then pass "$1"; else fail "$1" "got:    $2" "wanted: $3"; fi
}

# assert_contains NAME TEXT PART
assert_contains() {
	if [[ $2 = *"$3"* ]]; then pass "$1"; else fail "$1" "'$3' is not in:" "$2"; fi
}

# assert_lacks NAME TEXT PART: a command that failed may print nothing, so there must be a text.
assert_lacks() {
	[ -n "$2" ] || { fail "$1" "there is no text to look for '$3' in"; return; }
	if [[ $2 != *"$3"* ]]; then pass "$1"; else fail "$1" "'$3' is in:" "$2"; fi
}

# assert_matches NAME TEXT PATTERN: some line matches the extended regular expression.
assert_matches() {
	if grep -aqE -- "$3" <<<"$2"; then pass "$1"; else fail "$1" "no line matches '$3' in:" "$2"; fi
}

# is_between VALUE LOW HIGH: whole numbers spare a guest the start of awk.
is_between() {
	if [[ "$* " =~ ^((0|[1-9][0-9]{0,17})\ ){3}$ ]]; then
		(($2 <= $1 && $1 <= $3))
	else
		is_number "$1" && is_number "$2" && is_number "$3" &&
			[ "$(calc "$2 <= $1 && $1 <= $3")" = 1 ]
	fi
}

# assert_near NAME VALUE TRUTH PERCENT [MARGIN]: within so many percent of it, and the margin.
assert_near() {
	local bounds

	is_number "$3" || { fail "$1" "the truth, '$3', is no number"; return; }
	bounds=$(calc "$3 * (1 - $4 / 100) - ${5:-0}, $3 * (1 + $4 / 100) + ${5:-0}")
	assert_between "$1" "$2" "${bounds% *}" "${bounds#* }"
}

# assert_refused NAME STATUS WORDS...: the last run failed so, and said all these.
assert_refused() {
	local words

	for words in "${@:3}"; do
		[[ $err = *"$words"* ]] || { fail "$1" "'$words' is not in:" "$err"; return; }
	done
	assert_status "$1" "$2"
}

# assert_between NAME VALUE LOW HIGH: inclusive. The value goes in the log either way.
assert_between() {
	if is_between "$2" "$3" "$4"; then
		pass "$1 ($2, of $3 to $4)"
	else
		fail "$1" "'$2' is not between '$3' and '$4'"
	fi
}
