# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2153,SC2154 # installed.sh sets those in capitals, and for_each_release the others
# An upgrade from each release's packages to those in $OUT. Source it after installed.sh.

. "$(dirname "${BASH_SOURCE[0]}")/releases.sh"

# On the host, for for_each_release: puts its packages, and its module from DKMS, where the guest sees them.
stage_release() {
	local package staged=$TMP/out/releases/$version

	mkdir -p "$staged"
	for package in "${PACKAGES[@]}"; do
		cp "$release/build/packaging/build/deb/${package}_"*.deb "$staged/$package.deb"
	done
	dpkg -x "$staged/profctl-dkms.deb" root
	check "DKMS builds the module of $version" build_with_dkms x86_64 "$PWD" "$version"
	tar -cf "$staged/dkms.tar" -C dkms "profctl/$version/$RELEASE"
}

# install_from FOLDER VERSION: as on a machine whose DKMS has headers to build with.
install_from() {
	dpkg --no-triggers --install "$1"/*.deb && tar -xf "$1/dkms.tar" -C /var/lib/dkms &&
		dkms install "profctl/$2"
}

start_watch() {
	profctl watch --output watched --system --rate 99 --every 2s 2>>watch.log &
	watcher=$!
}

stop_watch() {
	kill "$watcher" && wait "$watcher"
}

has_files() {
	[ "$(find watched -name '*.pprof' | wc -l)" -ge "$1" ]
}

# ticks_of PROCESS PROFILE: a line for each place in the code, with its module, offset and ticks.
ticks_of() {
	profctl report pcs "$2" --process "$1" --format csv --top all 2>>report.log >pcs.csv
	paste <(csv_column pcs.csv module) <(csv_column pcs.csv offset) <(csv_column pcs.csv self) | sort
}

# The module, a session, a recorder and a watcher of the release are all at work.
start_work() {
	check "$1: init" profctl init --system --rate 99 --stacks
	check "$1: on" profctl on
	head -c 300k /bin/bash | xz -6 >/dev/null
	check "$1: dump" profctl dump -o before.pprof
	start_watch
	mkfifo upgraded
	profctl record --no-stacks -o across.pprof -- \
		sh -c 'read -r _ <upgraded; head -c 1M /bin/bash | gzip -9' >/dev/null 2>record.log &
	recorder=$!
	check "$1: its watcher writes" eventually has_files 1
}

check_session() {
	local before

	assert_equal 'the session is still on' \
		"$(profctl status --format csv | csv_cell - state session=default)" on
	run modprobe -r profctl
	assert_equal 'and holds its module' "$status $(</sys/module/profctl/version)" "1 $1"
	check "today's CLI turns it off" profctl off
	check 'and dumps it' profctl dump -o after.pprof
	before=$(ticks_of xz before.pprof)
	assert_contains 'it had ticks before the upgrade' "$before" liblzma
	assert_equal 'and has each of them still' "$(ticks_of xz after.pprof)" "$before"
	assert_matches 'it has those of the upgrade too' "$(ticks_of 'dpkg*' after.pprof)" '[1-9]'
	profctl report ledger after.pprof -o ledger.csv
	assert_equal 'and has dropped none' "$(csv_cell ledger.csv ticks name=dropped)" 0
}

# systemd restarts the unit after an upgrade.
check_watch() {
	local files

	check "the old watcher ends well" stop_watch
	sha256sum watched/*.pprof >watched.sums
	files=$(wc -l <watched.sums)
	start_watch
	check "today's goes on in its folder, with the old module" eventually has_files $((files + 1))
	stop_watch
	check 'and keeps its files' sha256sum --quiet --check watched.sums
	assert_matches 'which are read together' "$(ticks_of 'dpkg*' watched)" '[1-9]'
}

# try_upgrade FOLDER: in the guest, with no package installed; it leaves none.
try_upgrade() {
	local from=${1##*/} recorder watcher

	mkdir "$TMP/$from" && cd "$TMP/$from" || return
	check "$from is installed" install_from "$1" "$from"
	start_work "$from"
	check "and upgraded to $VERSION" install_from "$OUT" "$VERSION"
	assert_equal 'DKMS knows only the new module' "$(dkms status | cut -d, -f1)" "profctl/$VERSION"

	echo 1<>upgraded
	check 'a recording that spans the upgrade ends well' wait "$recorder"
	assert_contains 'and has its ticks' "$(ticks_of gzip across.pprof)" gzip
	check_watch
	check_session "$from"

	run profctl doctor
	assert_contains 'the doctor says how to change over' "$out" 'modprobe -r profctl'
	profctl free
	check 'which works once the session is freed' eventually modprobe -r profctl
	check 'record loads the new module' profctl record -- true
	assert_equal 'of this version' "$(</sys/module/profctl/version)" "$VERSION"
	eventually modprobe -r profctl
	dpkg --no-triggers --purge "${PACKAGES[@]}" >purge.log
}
