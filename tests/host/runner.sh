#!/bin/bash
# SPDX-License-Identifier: MIT
# The test runner and the assertions fail when they should.
. tests/lib/tap.sh

mkdir "$TMP/host"

# counts NAME COUNT_LINE SCRIPT
counts() {
	printf '#!/bin/bash\n# timeout: %s\n. tests/lib/tap.sh\n%s\n' "${limit:-60}" "$3" >"$TMP/host/t.sh"
	chmod +x "$TMP/host/t.sh"
	run env LOGS="$TMP/logs" tests/run "$TMP/host/t.sh"
	assert_equal "$1" "${out##*$'\n'}, status $status" "$2"
}

counts 'passes and skips are counted' '1 passed, 0 failed, 1 skipped, status 0' \
	'pass "a # SKIP in a name"; skip b reason; finish'
assert_contains 'a skip says why' "$out" 'b # SKIP reason'

one_failure='1 passed, 1 failed, 0 skipped, status 1'
counts 'a failed check fails' "$one_failure" 'pass a; fail b; finish'
counts 'a missing plan fails' "$one_failure" 'pass a'
counts 'a short run fails' "$one_failure" 'echo 1..2; pass a'
counts 'a bad exit status fails' "$one_failure" 'echo 1..1; pass a; exit 3'
counts 'a crash fails' "$one_failure" 'echo 1..1; pass a; kill -SEGV $$'
# shellcheck disable=SC2016 # the test expands it
counts 'a check that the shell drops fails' "$one_failure" 'pass a
	assert_equal b $(($(false) * 2)) 2
	finish'
counts 'so does a misspelt one' "$one_failure" 'pass a; assert_eqaul b 1 2; finish'
limit=2 counts 'a hang fails' "$one_failure" 'echo 1..1; pass a; sleep 60'
counts 'a test without checks fails' '0 passed, 1 failed, 0 skipped, status 1' finish

counts 'each assertion can fail' '0 passed, 13 failed, 0 skipped, status 1' '
	run false; assert_status a 0; check b false; assert_equal c 1 2
	assert_contains d abc "a*"; assert_lacks e abc b; assert_matches f abc ^b
	assert_between g 1.5 2 3; assert_between h 10 2 3; assert_between i "" -1 1
	assert_near j 112 100 10 1; assert_near k 88 100 10 1; assert_near l 0 "" 10; assert_lacks m "" a
	finish'

run tests/run --host-only --targets
assert_contains '--host-only builds the unit tests' "$out" build/tests/unit/value
assert_equal 'and nothing for a guest' "$(grep -E '(^|/)(guest|kselftest)' <<<"$out")" ''
run tests/run --host-only tests/host/vm.sh tests/guest/smoke.sh
assert_contains 'nor does it run one' "$status $err" '1 run: each of these tests needs a guest'

printf '%s\n' 'name,kind,n' '"a,""b""",x,1' '"two' 'lines",x,20' 'c,y,300' >"$TMP/t.csv"
assert_equal 'a quoted CSV cell is found' "$(csv_cell "$TMP/t.csv" n 'name=a,"b"')" 1
assert_equal 'CSV cells add up' "$(csv_sum - n kind=x <"$TMP/t.csv")" 21
run csv_sum "$TMP/t.csv" typo
assert_equal 'a missing CSV column has no sum' "$status:$out" 1:
finish
