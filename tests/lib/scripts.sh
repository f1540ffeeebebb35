# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2154 # "run" sets them
# Frames of Python, Java, Node and Go, for whichever versions are given. Source it after stacks.sh.

SCRIPTS=$ROOT/tests/data/scripts
# A tick may also fall in what the function has called.
BELOW='(;.*)?'

# A scout has to take the CPU from the thread that was sampled.
if [ "$PROFCTL_ENGINE" = perf ] && ! chrt --fifo 1 true 2>/dev/null; then
	skip 'frames of scripts' 'this user may not raise priorities'
	finish
fi

# A session's first ticks come before its tables, and an emulated CPU takes long to compile those.
has_found() {
	profctl dump --clear -o profctl.pprof 2>>record.log && read_stacks profctl.pprof &&
		stacks_like "$1" | grep -q .
}

# attach SECONDS PATTERN COMMAND...: records a program that is at work, and shows PATTERN, then ends it.
attach() {
	rm -f ready profctl.pprof
	"${@:3}" 600 >ready &
	attached=$!
	until [ -s ready ] || ! kill -0 $attached; do sleep 0.1; done
	if [ "$PROFCTL_ENGINE" = module ]; then
		profctl init --pid $attached --stacks && profctl on
		for _ in {1..20}; do sleep 0.5 && has_found "$2" && break; done
		has_found "$2"
		sleep "$1"
		profctl dump -o profctl.pprof && profctl free
	else
		profctl record --pid $attached --for "$1s"
	fi >record.log 2>&1
	kill $attached
	wait $attached
	read_stacks profctl.pprof
	view functions profctl.pprof
	view lines profctl.pprof
}

ticks_like() {
	stacks_like "$@" | awk '{ sum += $NF } END { print sum + 0 }'
}

# assert_shares NAME CALLER HEAVY LIGHT THREAD: patterns, of which the last is for all that thread's stacks.
assert_shares() {
	local heavy light

	heavy=$(ticks_like ".*;$2;$3$BELOW") light=$(ticks_like ".*;$2;$4$BELOW")
	assert_between "$1: percent of ticks under the right function and caller" \
		"$(calc "100 * ($heavy + $light) / $(ticks_like '.*' "${5:-}")")" 90 100
	# Five standard deviations.
	assert_near "$1: two functions given 3 to 1 read so" "$(calc "100 * $heavy / ($heavy + $light)")" \
		75 0 "$(calc "500 * sqrt(0.1875 / ($heavy + $light))")"
}

line_of() {
	grep -n "$1" "$SCRIPTS/$2" | cut -d : -f 1
}

# In a churn, from_N calls only what is made of N, whose memory is soon another's.
assert_no_wrong_name() {
	local kind

	for kind in 0 1 2; do
		assert_stack "$1: functions that come and go have names" ".*;${2/N/$kind};${3/N/$kind}$BELOW" 10
		assert_no_stack "$1: and never another's" ".*;${2/N/$kind};${3/N/[^${kind}x]}$BELOW"
	done
}

# test_python PYTHON: from 3.11 on, names are qualified.
test_python() {
	local name class='Worker\.' hottest

	name=$("$1" -V)
	[[ $name != *' 3.'@(9|10).* ]] || class=
	attach 1 '.*heavy' "$1" "$SCRIPTS/service.py" serve
	assert_shares "$name" '<module>;serve' "${class}heavy" "${class}light"
	hottest=$(csv_cell lines.csv line "function=${class/\\/}heavy")
	assert_between 'the hottest line is in the loop' "$hottest" "$(line_of 'heavy loop' service.py)" \
		$(($(line_of 'heavy loop' service.py) + 1))

	attach 1.5 '.*deflate.*' "$1" "$SCRIPTS/service.py" mixed
	assert_stack 'native code is under the function that called it' ".*;mixed;packs;(.*;)?deflate$BELOW" 10
	assert_stack 'a generator that native code runs' ".*;mixed;sorts;key_of;[^;]*<genexpr>$BELOW" 5
	assert_stack 'a name that is not ASCII' ".*;mixed;größe$BELOW" 10
	assert_stack 'a coroutine' ".*;mixed;run;.*;task;coroutine;${class}light$BELOW" 10
	assert_stack 'another thread' ".*_bootstrap;.*run;in_thread;${class}light$BELOW" 10
	assert_no_stack "which has none of the first's frames" ".*;mixed;(.*;)?in_thread$BELOW"
}

test_python_churn() {
	local field kind

	attach 1.5 '.*made_.*' "$1" "$SCRIPTS/service.py" churn
	assert_no_wrong_name Python from_N made_N
	for kind in 0 1 2; do
		profctl report profctl.pprof --function from_$kind -o made.pprof
		profctl report lines made.pprof -o made.csv
		for field in file line; do
			csv_column made.csv $field function=made_x | sort -u | xargs
		done >made.txt
		assert_matches "nor another's file or line" "$(xargs <made.txt)" \
			"^file_$kind file_x (1 )?2( $((2 + kind)))?\$"
	done
}

# test_java JAVA [OPTION...]: Work.class is in the working folder. The JVM's own threads do not count.
test_java() {
	local name

	name="$("$1" -version 2>&1 | head -n 1) ${*:2}"
	attach 1.5 '.*heavy\(\)' "$@" Work serve
	assert_shares "$name" 'Work.main\(String\[\]\);Work.serve\(\)' 'Work.heavy\(\)' 'Work.light\(\)' \
		'.*;(CompileBroker::|VMThread::|WatcherThread::).*'
	assert_equal 'with their lines' "$(csv_cell lines.csv line 'function=Work.heavy()')" \
		"$(line_of 'heavy loop' Work.java)"
	assert_complete 'and whole stacks' profctl.pprof 90
}

test_java_churn() {
	attach 2 '.*made_.*' "$@" Work churn
	assert_no_wrong_name Java 'Work.from_N\(Runnable\)' 'Work.made_N.run\(\)'
}

# test_node NODE [OPTION...]
test_node() {
	attach 1 '.*heavy' "$@" "$SCRIPTS/service.js" serve
	assert_shares "Node $("$1" -v) ${*:2}" 'turn;serve' heavy light '.*;node::.*PlatformWorkerThread.*'
	assert_equal 'with their script' "$(csv_cell functions.csv file function=heavy)" "$SCRIPTS/service.js"
	assert_complete 'and whole stacks' profctl.pprof 90
}

test_node_churn() {
	attach 1.5 '.*made_.*' "$1" --expose-gc "$SCRIPTS/service.js" churn
	assert_no_wrong_name Node from_N made_N
}

# test_go PROGRAM: built from switches*.go. Its C may have no names.
test_go() {
	local into_c='runtime.cgocall;runtime.asmcgocall' main='runtime.goexit;runtime.main;main.main'
	local called_back="$main;main._Cfunc_calls_back;$into_c;.*crosscall2;runtime.cgocallback;.*main.calledBack"

	attach 1.5 "$called_back" "$1"
	assert_stack 'Go: from C back to the goroutine' "$main;main._Cfunc_in_c;$into_c;.+" 10
	assert_stack 'from Go through the C that called it' "$called_back" 10
	assert_stack 'and through both' "$called_back;main._Cfunc_in_c;$into_c;.+" 10
	assert_stack 'from the system stack' "runtime.goexit;.*;runtime.systemstack;.+" 10
	assert_stack 'and from one that grows' "runtime.goexit;.*main.grows;.*main.recurses;runtime.morestack;.+" 5
	assert_complete 'all its stacks are whole' profctl.pprof 90
}

# test_chain NAME CALLER PERCENT COMMAND...: of a program called chain, whose link_1 is called by CALLER.
# A tick may find a frame half built. Its stack may then be broken, but PERCENT of all are whole.
test_chain() {
	local link unread='.*\[(python|java|javascript)\].*' broken='\[stack broken\];'

	attach 1 '.*link_4.*' "${@:4}"
	assert_stack "$1: a chain of short functions" ".*;$2;[^;]*link_1.*link_4.*" 20
	assert_no_stack 'whose first has its caller' '.*link_1.*' ".*;$2;[^;]*link_1.*|$broken.*|$unread"
	for link in 2 3 4 5; do
		assert_no_stack "as has link_$link" ".*link_$link.*" \
			".*link_$((link - 1)).*link_$link.*|${broken}[^;]*link_$link.*|$unread"
	done
	assert_no_stack 'and none is there twice' "$(printf '.*link_%d.*link_%d.*\n' {1..5}{,} | paste -sd '|')"
	assert_complete 'with whole stacks' profctl.pprof "$3"
}

test_python_chain() {
	test_chain "$("$1" -V) ${*:2}" '<module>' 90 "$@" -S "$SCRIPTS/chain.py"
}

# Chain.class is on its path.
test_java_chain() {
	test_chain Java 'Chain.main\(String\[\]\)' 90 "$@" -XX:CompileCommand={quiet,'dontinline,*::link_*'} Chain
}

test_node_chain() {
	test_chain Node turn 90 "$@" --no-turbo-inlining "$SCRIPTS/chain.js"
}
