# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2154 # "run" sets them
# The ways to choose running processes, for either engine. Source it after recording.sh.

# Names that no other test has, since tests run side by side.
TAG=t$$

# worker NAME [STEP...]: becomes a process that spins for 100 ms once the file "go" exists.
worker() {
	exec "./$1$TAG" await=go spin=100 "${@:2}"
}

is_running() {
	pgrep -x "$1$TAG" >/dev/null
}

# workers_in PROFILE: those that have the ticks of their spin, of which half is sure to be undisturbed.
workers_in() {
	rm -f processes.csv
	profctl report processes "$1" --function spin_main -o processes.csv 2>>report.log
	paste <(csv_column processes.csv self) <(csv_column processes.csv process) |
		awk -v tag="$TAG" '$1 >= 40 && sub(tag, "", $2) { print $2 }' | sort | xargs
}

# record_workers COMMAND OPTION...: lets the workers go, and runs the command beside them.
record_workers() {
	run profctl record --no-stacks "${@:2}" -- \
		sh -c "touch go; $1; while pgrep -r R,S,D '^[a-z]*$TAG\$' >/dev/null; do sleep 0.05; done"
	touch go
	wait
	rm -f go
}

for name in one two three late renamed; do
	cp "$LIFETIME" "$name$TAG"
done

worker one &
first=$!
worker two &
second=$!
worker three &
eventually is_running three
record_workers true --pid "$first,$second" -p $first
assert_equal '--pid takes a list, and may be repeated' "$(workers_in profctl.pprof)" 'one two'

(
	(worker one) &
	(
		(worker two) &
		wait
	) &
	wait
) &
root=$!
worker three &
eventually is_running one
eventually is_running two
record_workers true --tree $root
assert_equal '--tree has the descendants that are there' "$(workers_in profctl.pprof)" 'one two'
assert_contains 'and the report says so' "$(profctl report functions)" "scope: tree of $root"

(
	"./one$TAG" spin=100 create=busy spin=20000 &
	wait
) &
root=$!
eventually test -e busy
run profctl record --pid $root --for 100ms
assert_contains 'the hint for an idle parent of busy children' "$(xargs <<<"$err")" "--tree $root"
run profctl record --pid "$(pgrep -x "one$TAG")" --for 100ms
assert_lacks 'is not given for a busy process' "$err" --tree
kill "$(pgrep -P $root)"
wait

run profctl record --pid "$$,4194305"
assert_refused 'a process of a list that does not exist' 1 'there is no process 4194305'
run profctl record --unit "no-such-$TAG"
assert_refused 'a unit that does not' 1 "no-such-$TAG.service is not running"

may_count system || skip_all "$refusal"

worker one &
worker two &
eventually is_running one
record_workers "./late$TAG spin=100; ./three$TAG spin=100" --name "on?$TAG" --name "l*$TAG"
assert_equal '--name has those of now and of later' "$(workers_in profctl.pprof)" 'late one'
assert_contains 'and tells of a name that nothing has yet' "$err" "no process matches the name 'l*$TAG' yet"

cp /bin/bash "shell$TAG"
record_workers "./shell$TAG -c 'printf new$TAG >/proc/self/comm; ./one$TAG spin=100; true'" --name "new$TAG"
assert_equal 'a process that renames itself brings its children' "$(workers_in profctl.pprof)" one

cp "$LIFETIME" "$TAG-has-a-very-long-name"
record_workers "./$TAG-has-a-very-long-name spin=100" --name "$TAG-has-a-very-long-name"
view functions profctl.pprof
assert_spun 'a name that the kernel cuts short' spin_main 100

worker two &
eventually is_running two
record_workers true --name "WO$TAG"
assert_equal 'a part of a name will do' "$(workers_in profctl.pprof)" two

run profctl record --name "none$TAG" --for 50ms
assert_contains 'a name that nothing ever has' "$(xargs -0 <<<"$err" | tr -s '\n ' ' ')" \
	"Nothing that matches the name none$TAG ran"
