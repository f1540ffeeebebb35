# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2154 # "run" sets them
# Names in stripped Go programs, for whichever "go" is first in the path. Source it after perf.sh.

cp "$ROOT/tests/data/symbols/shares.go" .
printf '%s\n' 'package main' 'import "C"' >with_c.go
export GOCACHE=$ROOT/build/tests/go-cache GOFLAGS=-trimpath GOTOOLCHAIN=local CC=gcc CGO_ENABLED=1

# agrees NAME ARGUMENT...: of "go build". What is left after strip gives what DWARF gave before.
agrees() {
	local addresses inlined

	if ! go build -o whole "${@:2}" 2>go.log || ! strip -o bare whole; then
		fail "$1: it builds" "$(<go.log)"
		return
	fi
	run python3 "$ROOT/tests/lib/compare_names.py" --go "$WORKLOADS/namer" bare whole
	assert_equal "$1: names, lines and inline frames are DWARF's" "$status$(sed '$d' <<<"$out" | head)" 0
	read -r addresses inlined < <(tail -n 1 <<<"$out")
	assert_between "inlined frames at $addresses addresses" "$inlined" 100 100000
}

agrees "$(go env GOVERSION)" shares.go
agrees 'position-independent' -buildmode=pie shares.go
agrees 'with C, linked by lld' -buildmode=pie -ldflags='-linkmode=external -extldflags=-fuse-ld=lld' \
	shares.go with_c.go

go build -ldflags='-s -w' -o shares shares.go
run profctl record -- ./shares
assert_lacks 'a program built with -s -w needs no debug symbols' "$err" symbolize
assert_complete 'its stacks are whole' profctl.pprof 99
read_stacks profctl.pprof
assert_stack 'an inlined function is under its callers' \
	'runtime.goexit;runtime.main;main.main;main.heavy;main.churn;main.mix' 20
view functions profctl.pprof
heavy=$(csv_sum functions.csv total function=main.heavy)
assert_between 'two functions given 3 to 1 read so' \
	"$(calc "$heavy / ($heavy + $(csv_sum functions.csv total function=main.light))")" 0.69 0.81
view lines profctl.pprof
assert_equal 'with their lines' "$(csv_cell lines.csv line function=main.mix)" \
	"$(grep -n 'return value' shares.go | cut -d : -f 1)"
