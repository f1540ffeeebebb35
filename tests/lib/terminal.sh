# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# A terminal to type into and read from: tmux, with a server of the test's own.

screen=''
# Between two looks at the screen. In an emulated guest each look takes time from the program.
look_delay=0.02

terminal() {
	tmux -u -f /dev/null -S "$TMP/tmux" "$@"
}

# open_terminal COLUMNS ROWS: with a shell in the current folder, whose prompt is "ready$".
open_terminal() {
	at_exit 'terminal kill-server 2>/dev/null'
	env -u NO_COLOR -u TMUX SHELL=/bin/sh tmux -u -f /dev/null -S "$TMP/tmux" \
		new-session -d -x "$1" -y "$2" 'PS1="ready\$ " HISTFILE= TERM=tmux-256color exec bash --norc'
}

# press KEY...: by tmux's names, such as Enter or C-z. Anything else is typed.
press() {
	terminal send-keys -- "$@"
}

# shows PATTERN...: each extended regular expression matches the screen, or with "!" before it does
# not. Lines end in newlines there, and $screen keeps it.
shows() {
	local pattern

	screen=$'\n'$(terminal capture-pane -p)$'\n'
	for pattern; do
		if [[ $pattern = '!'* ]]; then
			[[ ! $screen =~ ${pattern:1} ]] || return
		else
			[[ $screen =~ $pattern ]] || return
		fi
	done
}

# await PATTERN...: waits for that screen. An emulated CPU may take long over the first.
await() {
	local deadline=$((SECONDS + 60))

	until shows "$@"; do
		[ $SECONDS -lt $deadline ] || return
		sleep "$look_delay"
	done
}

# assert_screen NAME PATTERN...: the keys that follow would make no sense, so a failure ends the test.
assert_screen() {
	if await "${@:2}"; then
		pass "$1"
	else
		fail "$1" "the screen never matched: ${*:2}" "$screen"
		finish
	fi
}

# type_command TEXT: on an empty screen. When it ends, "status=N" follows.
type_command() {
	press "clear; $1; echo status=\$?" Enter
}

# The process that the shell runs.
foreground_pid() {
	pgrep --exact --parent "$(terminal display-message -p '#{pane_pid}')" profctl
}
