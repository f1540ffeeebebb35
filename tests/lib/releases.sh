# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2034
# For tests of earlier releases, which tests/build-releases builds. Source it after stacks.sh.

TODAYS_LIBRARY=$WORKLOADS/stage/usr/local/lib
# Release one does not look there for debug files, and so would find fewer lines.
export PERF_BUILDID_DIR=$TMP/no-cache

# for_each_release FUNCTION: calls it with $version and $release, the release's tree, set.
for_each_release() {
	local releases line commit

	mapfile -t releases < <(grep '^[^#]' "$ROOT/tests/releases.txt")
	for line in "${releases[@]}"; do
		read -r version commit <<<"$line"
		release=$ROOT/build/releases/$commit
		if [ -d "$release" ]; then
			mkdir "$TMP/$version" && cd "$TMP/$version" && "$1"
		elif [ -e "$ROOT/.git" ] && git -C "$ROOT" cat-file -e "$commit" 2>/dev/null; then
			fail "release $version" 'it is not built; "make check" does that'
		else
			skip "release $version" "the git history with commit ${commit:0:12} is not at hand"
		fi
	done
}

# old COMMAND...: runs it with the release's profctl on the path.
old() {
	PATH=$release/build/bin:$PATH "$@"
}

today() {
	"$@"
}

# assert_drives_module NAME old|today: that CLI does its work with the module that is loaded.
assert_drives_module() {
	local name=$1 cli=$2

	run "$cli" profctl record -- "$FRAMES" 0.2 qsort
	assert_status "$name: record" 0
	view ledger profctl.pprof
	view functions profctl.pprof
	read_stacks profctl.pprof
	assert_balanced "$name: the ledger balances"
	assert_spun "$name: the ticks have their names" spin 200
	assert_stack "$name: the module walks by its unwind tables" \
		"$MAIN;in_qsort;qsort.*;compare;spin" "$(self_ticks spin)"

	cp "$LIFETIME" deleted
	check "$name: init" "$cli" profctl init --system --kernel-verbose --by thread --memory 8M
	check "$name: on" "$cli" profctl on
	./deleted spin=200
	rm deleted
	check "$name: off" "$cli" profctl off
	"$cli" profctl status -o status.csv
	check "$name: dump" "$cli" profctl dump --clear -o session.pprof
	view ledger session.pprof
	view functions session.pprof
	assert_spun "$name: a deleted program has its names" spin_main 200
	assert_matches "$name: so has the kernel" \
		"$(csv_column functions.csv function 'module=[kernel]')" '^[a-z_]+$'
	assert_equal "$name: status agrees" "$(csv_cell status.csv taken state=off)" "$(ledger taken)"
	assert_equal "$name: --clear clears" "$(status_of default taken)" 0
	check "$name: free" "$cli" profctl free

	"$cli" profctl record --no-stacks --event page-faults --period 1 -o faults.csv -- \
		"$LIFETIME" touch=500 2>faults.log
	assert_between "$name: page faults" "$(csv_sum faults.csv self function=touch_pages)" 500 502
}
