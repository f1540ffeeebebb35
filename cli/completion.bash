# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Completes profctl's command lines from its own --help, and so knows every command, option and view.

# _profctl_offer WORDS
_profctl_offer() {
	mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# _profctl_value PROGRAM LINE: for the option on that line of the help.
_profctl_value() {
	local list='[a-z][a-z-]*((,? or |, ?)[a-z][a-z-]*)+' value=${2#*=}

	case ${2%%=*}=${value%% *} in
	*=FILE | *=OUTPUT | *=PATH) _filedir ;;
	*=FOLDER) _filedir -d ;;
	*=PID | *=PID,...) _profctl_offer "$(cd /proc && echo [0-9]*)" ;;
	*--session=*)
		_profctl_offer "$("$1" status --format csv 2>/dev/null | sed '1d; s/,.*//; /^#/d')"
		;;
	*--engine=* | *=EVENTS | *=FORMAT | *=LABELS | *=KIND)
		[[ $value =~ $list ]] && value=${BASH_REMATCH[0]/ or /,} && _profctl_offer "${value//,/ }"
		;;
	esac
}

_profctl() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword split help line index

	_init_completion -s || return
	if ((cword == 1)) || [[ $cword = 2 && $prev = help ]]; then
		_profctl_offer "$("$1" --help | awk '/^  [a-z]/ { print $1 }') --help --version"
		return
	fi
	for ((index = 2; index < COMP_CWORD; index++)); do
		[ "${COMP_WORDS[index]}" = -- ] || continue
		_command_offset $((index + 1))
		return
	done

	help=$("$1" help "${words[1]}" 2>/dev/null) || return
	while IFS= read -r line; do
		[[ $prev = -* && $line = '  -'*=* && "${line%%=*}," = *" $prev,"* ]] || continue
		_profctl_value "$1" "$line"
		return 0
	done <<<"$help"

	if [[ $cur = -* ]]; then
		_profctl_offer "$(sed -nE 's/^  (-., )?(--[a-z0-9-]+).*/\2/p' <<<"$help")"
	elif [[ $help =~ \[OPTION[^\ $'\n']*\]\  ]]; then
		_filedir
		_profctl_offer "$(sed -nE '/^Views:/,/^$/s/^  ([a-z-]+).*/\1/p' <<<"$help")"
	fi
}

complete -F _profctl profctl
