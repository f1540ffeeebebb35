#!/bin/bash
# SPDX-License-Identifier: MIT
# profctl top in a terminal: on a saved profile, and live through perf events.
# shellcheck disable=SC2016 # the terminal's shell expands those
. tests/lib/listing.sh
. "$ROOT/tests/lib/terminal.sh"

export PROFCTL_ENGINE=perf
LINE=$'[^\n]*'
CURSOR=$'\n»'$LINE
ENDED=$'status=0\nready'

# assert_restored NAME: the shell has its screen, cursor, keys and modes back.
assert_restored() {
	rm -f modes.after
	press 'stty -g >modes.after' Enter
	eventually test -s modes.after
	assert_equal "$1" \
		"$(terminal display-message -p '#{alternate_on}#{cursor_flag}#{keypad_cursor_flag}') $(<modes.after)" \
		"010 $(<modes.before)"
}

# shellcheck disable=SC2317 # eventually calls it
has_ended() {
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

gcc -O2 -g -o app "$TMP/src/app.c"
main=$(frame app '<hot>')
{
	echo "@command app"
	echo "$main;$(frame app 0x5001) 600 pid=7 process=app"
	echo "$main;$(frame app 0x5006) 40 pid=8 process=app"
	echo "$main;$(frame app '<warm>');$(frame app 0x3001) 200 pid=7 process=app"
	echo '/lib/libx.so!entry;/lib/libx.so!hot 90 pid=9 process=app2'
	echo '/lib/libx.so!entry;/lib/libx.so!evil%1b[2J%0a%e4%b8%ad 30 pid=9 process=app2'
	for number in {10..49}; do
		echo "/lib/libx.so!entry;/lib/libx.so!cold$number 1 pid=9 process=app2"
	done
} | stacks_profile app.pprof

for view in functions modules processes; do
	assert_equal "without a terminal, $view is that of report" \
		"$(profctl top app.pprof --view $view --top all)" "$(profctl report $view app.pprof)"
done
run profctl top app.pprof
assert_between 'it fills one screen' "$(wc -l <<<"$out")" 20 23
assert_matches 'programs add up their processes' "$(profctl top app.pprof --view programs)" \
	'^ +840 +84\.0% .* 2  app$'
assert_matches 'a flame graph is as wide as its shares' \
	"$(profctl top app.pprof --view flame --width 50)" '^\[main {36}\]\[entry \]$'
for file in "$ROOT"/tests/data/{scripts,wall,events,calls}-1.pprof; do
	assert_equal "the functions of ${file##*/} are those of report" \
		"$(profctl top "$file" --top all)" "$(profctl report functions "$file")"
done

run profctl top app.pprof --pid 1
assert_refused 'a file takes no target' 2 '--pid cannot go with a saved profile'
run profctl top --session x --rate 1k
assert_refused 'a session takes no settings' 2 '--rate cannot go with --session'
run profctl top 1234
assert_refused 'a number is no file' 2 'give --pid 1234'
run profctl top --view tree
assert_refused 'the views are named' 2 'programs, modules'
run profctl top --every 2s --last 1s
assert_refused 'the last seconds hold an interval' 2 '--last must be'

open_terminal 80 24
press 'stty -g >modes.before' Enter
type_command 'profctl top app.pprof'
assert_screen 'the hottest function is under the cursor' 'Saved  app' "$CURSOR 640 +64.0%$LINE app +hot"
assert_screen 'names are escaped' 'evil\\x1b\[2J\\n中'
press Enter
assert_screen 'Enter shows its callers and callees' 'Callers of hot \(app\)' \
	"$CURSOR 840 $LINE hot \\(in all\\)" "200 $LINE warm" '!libx'
press Enter
assert_screen 'then its hottest line' "$CURSOR 600 $LINE sink = 0x5001;"
press /0x5006 Enter Enter
assert_screen 'then the assembly of the line that was found' '> source > assembly' "$CURSOR 40 ${LINE}0x5006"
press Left Left Left End Enter
assert_screen 'Enter on a callee goes there' 'Functions > hot > warm' "200 $LINE hot"
press 1 Down Down Enter
assert_screen 'a namesake has its own callers' 'Callers of hot \(libx.so\)' "90 $LINE entry" '!main'
press s
assert_screen 'a function without source says why' 'its lines are not known'
press 1 /COLD3 Enter
assert_screen 'a search keeps the rows that match' cold30 cold39 '!cold29' '!hot'
press BSpace End
assert_screen 'End reaches the last row, under the headings' 'Self%' "$CURSOR entry" cold49
press Home o
assert_screen 'o orders by Total' "Function"$'\n'"»$LINE 84.0%$LINE app +(hot|main)"
press 3 Down Enter
assert_screen 'a module has its functions' 'Modules > libx.so' "$CURSOR 90 +9.0%" '!warm'
press 2 Enter
assert_screen 'a program has its own shares' 'Programs > app' "$CURSOR 640 +76.2%" '!libx'

press w
assert_screen 'w saves' 'Wrote profctl-top-1.pprof'
assert_matches 'what is shown' "$(profctl report functions profctl-top-1.pprof)" '640 +76\.2%.* hot$'
press w
assert_screen 'and again under another name' 'Wrote profctl-top-2.pprof'
cp app.pprof copy.pprof
press W app.pprof Enter
assert_screen 'a name that is taken is refused' 'app.pprof exists already'
check 'and that file is untouched' cmp app.pprof copy.pprof
press W missing/x.svg Enter
assert_screen 'so is a folder that is not there' 'No such file or directory'
press W x.svg Enter
assert_screen 'the ending chooses the format' 'Wrote x.svg'
assert_contains 'here a picture' "$(<x.svg)" '<svg'

press 6 Down Right
assert_screen 'where several programs ran, they come first' 'Total 16.0% \(160 ms\), self 0.0%: app2'
press Down
assert_screen 'the cursor moves over a flame graph' 'Total 16.0% \(160 ms\), self 0.0%: entry'
press Enter
assert_screen 'Enter zooms in' '\[entry {73}\]' '\[hot {40}\]' '!\[main'
assert_contains 'boxes have colours' "$(terminal capture-pane -ep)" '[48;5;'
press /warm Enter
assert_screen 'a search finds a box outside the zoom' 'Total 20.0%'"$LINE: warm"
press c
assert_screen 'and leads to its calls' 'Callers of warm'
press '?'
assert_screen '? lists the keys' 'Up Down' 'Ctrl-C +Quit' 'intervals'
press 6
terminal resize-window -x 120 -y 40
assert_screen 'it grows with the terminal' '\[all {115}\]' $'(\n'"$LINE){38}"$'\n\\? help'
terminal resize-window -x 5 -y 2
press 1 Enter Enter Enter i '?' 6 Down Enter 1
assert_screen 'it survives a tiny one' '\[1 Fu'
terminal resize-window -x 80 -y 24
assert_screen 'and comes back' "$CURSOR 640" 'q quit'
press q
assert_screen 'q ends it, and the files are named' "$ENDED" 'wrote x.svg'
assert_restored 'the terminal is as it was'

type_command 'NO_COLOR=1 LC_ALL=C profctl top app.pprof --view flame'
assert_screen '--view chooses the first page' '\[all'
assert_lacks 'NO_COLOR leaves out colours' "$(terminal capture-pane -ep | sed 's/\[[34]9m//g')" '[4'
press 1
assert_screen 'another locale gets ASCII' $'\n\\* +640 +64.0% \\+-' 'evil\\x1b\[2J\\n\?\?'
press C-z
assert_screen 'Ctrl-Z stops it' Stopped
assert_restored 'and gives the terminal back'
press fg Enter
assert_screen 'fg brings it back' 'q quit'
press C-z
assert_screen 'a second time too' '!q quit'
press 'clear; kill %1; while kill -0 %1; do sleep 0.02; done 2>/dev/null; echo status=$?' Enter
assert_screen 'a stopped one can be killed' "$ENDED"

# A shell mends the modes after a program that a signal has ended, so here it does not get to know.
for signal in INT TERM HUP SEGV; do
	type_command "sh -c 'ulimit -c 0; profctl top app.pprof; echo ended=\$?'"
	await 'q quit'
	pkill "-$signal" --exact --parent "$(pgrep --parent "$(terminal display-message -p '#{pane_pid}')")" profctl
	assert_screen "SIG$signal ends it" "ended=$([ $signal = SEGV ] && echo 139 || echo 0)" "$ENDED"
	assert_restored 'and the terminal is as it was'
done
type_command 'TERM=dumb profctl top app.pprof'
assert_screen 'a dumb terminal gets text' '640 +64.0%' "$ENDED"
press 'clear; profctl top --once app.pprof' Enter
assert_screen '--once leaves one screen' Ledger '640 +64.0%' $'all\\)\nready'

may_count user || skip_all "$refusal"
"$WORKLOADS/lifetime" await=spin spin=600000 &
spinner=$!
at_exit "kill -KILL $spinner 2>/dev/null"
type_command "profctl top --pid $spinner --every 100ms --last 0.3s"
assert_screen 'a live screen names its target' "Live  ${LINE} ticks" '!spin_main'
touch spin
assert_screen 'and follows what it does' "$CURSOR spin_main"
run profctl top --pid $spinner --last 100ms --view programs
assert_matches 'without a terminal it prints once' "$status $out" '^0 Ledger'
press 5 Enter
assert_screen 'a thread has its functions' "Threads > lifetime $spinner" "$CURSOR spin_main"
press p
assert_screen 'p pauses' Paused spin_main 'p go on'
paused=$screen
kill -STOP $spinner
eventually grep -q '^State:.T' /proc/$spinner/status
run profctl top --pid $spinner --every 100ms --last 0.5s
assert_matches 'a target that does not run has no ticks' "$out" '^Ledger +0 ticks'
shows
assert_equal 'the paused screen stays meanwhile' "$screen" "$paused"
press p
assert_screen 'and then old ticks leave it' Live ' 0 ticks' '!spin_main'
kill -CONT $spinner
press C-z
await Stopped
type_command fg
assert_screen 'it counts on after Ctrl-Z' Live "$CURSOR spin_main"
kill $spinner
assert_screen 'the last ticks outlast the target' Ended 'has exited'
press C-c
assert_screen 'Ctrl-C ends it' "$ENDED"
assert_restored 'and the terminal is as it was'

type_command "(trap '' HUP; exec profctl top --pid $$)"
await 'q quit'
orphan=$(foreground_pid)
terminal kill-server
check 'it ends with its terminal, even if SIGHUP is ignored' eventually has_ended "${orphan:?}"

may_count system && scope=system || scope='your processes'
run profctl top --every 100ms
assert_contains 'without a target it takes the widest' "$status $out" "scope: $scope"
finish
