#!/bin/bash
# SPDX-License-Identifier: MIT
# The page's figures beside those of the command line, for real profiles from the module. A guest
# records them, with less work since its CPU may be emulated, and the browsers run here.
# needs: build/guest/6.12/release
# timeout: 1200
. tests/lib/common.sh
. tests/lib/page_profiles.sh
set -e

if [ -n "${GUEST_KERNEL:-}" ]; then
	modprobe profctl
	cd "$TMP"
	record_compiler vector 'void add(std::vector<int> &all) { all.push_back(1); }'
	record_node node 3
	cp g++.pprof node.pprof "$OUT"
	exit
fi

tests/vm/run --kernel 6.12 --console build/logs/console-browsers.log --out "$TMP" -- "$0"
cd "$TMP"
check_figures g++.pprof node.pprof
