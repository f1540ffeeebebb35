#!/bin/bash
# SPDX-License-Identifier: MIT
# --races with other ways to link and start a program, and where it can see nothing.
# suite: long
# timeout: 400
. tests/lib/races.sh

data=$ROOT/tests/data/races
sanitize gcc gcc "$racy"
sanitize clang clang "$racy"

assert_equal 'the library that runs first calls nothing of libc that the sanitizer replaces' \
	"$(nm -Du "$ROOT"/build/user/.libs/libprofctl-races-attach.so |
		awk '$1 == "U" { sub(/@.*/, ""); print $2 }' |
		grep -vxE 'profctl_.*|_dl_find_object|__stack_chk_fail')" pthread_create

for build in 'gcc -static-libtsan' 'gcc -no-pie -fno-pie' 'gcc -Wl,--build-id=none' \
	'clang -no-pie' 'clang -fuse-ld=lld -ffunction-sections -Wl,--icf=all'; do
	# shellcheck disable=SC2086 # the compiler and its flags
	sanitize ${build%% *} linked "$racy" ${build#* }
	collect --races -- ./linked global memset
	view races
	assert_equal "$build" "$(pairs) $(cells variable function=audit)" \
		'audit/deposit drain/copy balance'
done

for compiler in gcc clang; do
	# With its symbolizer, the sanitizer repeats an address for each function inlined there.
	for symbolize in 0 1; do
		TSAN_OPTIONS=symbolize=$symbolize collect --races -- ./$compiler element
		assert_lacks "$compiler, symbolize=$symbolize: the profile is complete" "$err" Warning
	done
	TSAN_OPTIONS='' collect --races -- ./$compiler recursion
	assert_equal "$compiler: inlining is told from recursion" \
		"$(profctl report races --format json | jq -r '[.stacks[] | select(.part == "other") |
			.function] | join(" ")')" \
		'fill recurse inlined recurse inlined recurse inlined recurse worker'

	sanitize $compiler libearly.so -shared -fPIC "$data/early.c"
	sanitize $compiler early "$racy" -Wl,--no-as-needed ./libearly.so
	collect --races -- ./early
	view races
	assert_equal "$compiler: a race in a library's constructor" \
		"$(cells 'variable module function')" 'early_setting libearly.so start_early'

	sanitize $compiler hooked "$racy" -DOWN_HOOK
	collect --races -- ./hooked global
	assert_equal "$compiler: the program's own hook is still called" "$out $(pairs)" \
		'own hook audit/deposit'

	collect --races -- ./$compiler fork global
	assert_equal "$compiler: a forked child" "$(pairs)" audit/deposit

	collect --races -- ./$compiler freed leak
	view races
	assert_equal "$compiler: a block that was freed" "$(cells 'kind other_call variable')" \
		'heap-use-after-free free freed heap block'
	assert_contains "$compiler: a report after exit()" "$(<races.warnings)" thread-leak

	echo race:deposit >suppressions
	TSAN_OPTIONS="suppressions=suppressions exitcode=5" collect --races -- ./$compiler global heap
	assert_equal "$compiler: the user's options and suppressions hold" "$status $(pairs)" '5 drain/fill'
	assert_contains "$compiler: and what they hide is counted" "$err" 'at least 1 suppressed'
	TSAN_OPTIONS=halt_on_error=1 collect --races -- ./$compiler global heap
	assert_equal "$compiler: halt_on_error" "$status $(pairs)" '66 audit/deposit'
	TSAN_OPTIONS=report_bugs=0 collect --races -- ./$compiler global
	assert_refused "$compiler: report_bugs=0 is no clean bill" 1 'take report_bugs out'

	$compiler -O1 -c "$racy" -o plain.o && sanitize $compiler linked plain.o
	collect --races -- ./linked global
	assert_refused "$compiler: nor is a program that is only linked so" 1 'none of its code is checked'

	# shellcheck disable=SC2016 # for that shell
	collect --races -- sh -c 'ulimit -v 2000000; "$0" global' ./$compiler
	assert_matches "$compiler: a runtime that cannot start" "${err//$'\n'/ }" \
		"no races can be seen in ./$compiler. It ended before main.*no program was checked|no program was checked.*It ended before main"

	sanitize $compiler calls "$racy" -finstrument-functions
	collect --races --calls -- ./calls global
	view calls
	assert_equal "$compiler: --calls goes with it" "$(pairs) $(csv_cell calls.csv calls function=audit)" \
		'audit/deposit 1'
done

for compiler in g++ clang++; do
	sanitize $compiler ledger "$data/ledger.cc"
	collect --races -- ./ledger
	view races
	assert_matches "$compiler: a race in std::vector is that of its users" \
		"$(cells 'variable function other_function')" '^bank::entries bank::Ledger::count.* bank::Ledger::post'
done

strip -o stripped clang
collect --races -- ./stripped global
assert_contains 'a stripped runtime is not taken for a silent one' "$err" \
	'no races can be seen in stripped. ThreadSanitizer is linked into it'

if ./gcc seal; then
	collect --races -- ./gcc seal exec global
	assert_contains 'nor is one whose code cannot be changed' "$err" 'does not let it change its own code'
else
	skip 'nor is one whose code cannot be changed' 'the kernel has no PR_SET_MDWE'
fi

gcc -O1 -o plain "$racy"
printf 'test:\n\t./plain global\n\t-./gcc global\n\t-./clang heap\n' >Makefile
collect --races -- make test
assert_equal 'make test' "$status $(pairs)" '0 audit/deposit drain/fill'
assert_contains 'names the test that was built without' "$err" 'not looked for in plain, which ran threads'

# Clang's runtime drops a race whose earlier stack it has lost, and so does GCC's from release 13.
TSAN_OPTIONS=history_size=0 collect --races -o forgotten.pprof -- ./gcc forgotten
if [[ $err = *'failed to restore the stack'* ]]; then
	assert_matches 'a stack that was not restored' "$(profctl report races forgotten.pprof)" '\[stack not restored\]'
	assert_contains 'has a remedy' "$err" history_size=7
	collect --races -o known.pprof -- ./gcc element
	assert_equal 'a run that knows it stands for both' "$(pairs forgotten.pprof known.pprof)" drain/fill
	run profctl diff known.pprof --vs forgotten.pprof --fail-on-new-race
	assert_status 'and it is not new' 0
else
	skip 'a stack that was not restored' "this GCC's runtime reports no such race"
fi

run profctl compare --races --no-ticks -n 1 --warmup 0 --fail-on-new-race './gcc global || true' \
	'./clang global heap || true'
assert_refused 'compare has the gate too' 3 '1 race is new'

if may_count user; then
	check_with_ticks gcc
	check_with_ticks clang
else
	skip 'races go with ticks' "$refusal"
fi
finish
