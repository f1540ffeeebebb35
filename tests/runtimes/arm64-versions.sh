#!/bin/bash
# SPDX-License-Identifier: MIT
# The Pythons and Gos that Debian 12 lacks, on arm64 and with the module.
# needs: build/guest/arm64/release
# timeout: 900
. tests/vm/enter.sh

# A guest sees nothing outside the project.
runtimes=$PWD/build/runtimes/arm64
pythons=(3.{9,10,12,13}) gos=(1.22 1.26)

prepare() (
	. tests/lib/runtimes.sh
	for version in "${pythons[@]}"; do
		CONDA_SUBDIR=linux-aarch64 PROFCTL_RUNTIMES=$runtimes use_runtime python "$version"
	done
	export GOCACHE=$PWD/build/tests/go-cache GOTOOLCHAIN=local GOARCH=arm64 CGO_ENABLED=1
	for version in "${gos[@]}"; do
		PROFCTL_RUNTIMES=${PROFCTL_RUNTIMES:-$PWD/build/runtimes} use_runtime go-nocgo "$version"
		CC=${ARM64_TOOLS}gcc go build -ldflags='-s -w' -o "$runtimes/switches-$version" \
			tests/workloads/switches*.go || exit
	done
	go build -o "$runtimes/chain" tests/data/scripts/chain.go
)

[ -n "${GUEST_KERNEL:-}" ] || prepare || exit
enter_guest --kernel arm64 --memory 2G --timeout 900
. tests/lib/stacks.sh
. "$ROOT/tests/lib/scripts.sh"

for version in "${pythons[@]}"; do
	test_python_chain "$runtimes/python-$version/bin/python3"
done
test_python_chain "$runtimes/python-3.12/bin/python3" -X perf
for version in "${gos[@]}"; do
	test_go "$runtimes/switches-$version"
done
test_chain Go main.main 90 "$runtimes/chain"
finish
