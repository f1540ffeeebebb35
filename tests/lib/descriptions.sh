# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2154 # "run" sets them
# The command lines of a parallel build, for either engine. Source it after recording.sh.

# command_of PROFILE PATTERN: the command lines that match, of those with the default value.
command_of() {
	view processes "$1"
	csv_column processes.csv command | grep -E -- "$2"
}

# Each has exited long before the end, and differs from the others only in its arguments.
profctl record --no-stacks -o build.pprof -- sh -c "
	'$LIFETIME' spin=150 create=first.c & '$LIFETIME' spin=150 'create=a b.c' & wait
	'$LIFETIME' spin=150 'create=$(printf './%.0s' {1..2000})long.c'; sleep 0.3" 2>>report.log
assert_equal 'a process that has exited keeps its command line' \
	"$(command_of build.pprof 'lifetime spin=150 create=first')" "$LIFETIME spin=150 create=first.c"
assert_equal 'quoted as for a shell' "$(command_of build.pprof 'spin=150 .create=a b.c.$')" \
	"$LIFETIME spin=150 'create=a b.c'"
assert_matches 'a long one says that it is cut' "$(command_of build.pprof '^/.*create=\./\./')" '\.\.\.$'

# shellcheck disable=SC2016 # for the other shell
profctl record --no-stacks --heap -o heap.pprof -- \
	timeout 0.5 sh -c 'while :; do text=$#; done' marker 2>>report.log
assert_contains 'events have the labels of ticks' "$(command_of heap.pprof ^sh)" marker

profctl record --no-stacks --no-command-lines -o discreet.pprof -- "$LIFETIME" spin=100 create=s3cret 2>>report.log
assert_equal '--no-command-lines leaves them out of the file' "$(zcat discreet.pprof | grep -ac s3cret)" 0
assert_between 'which others have them in' "$(zcat build.pprof | grep -ac first.c)" 1 100
