#!/bin/bash
# SPDX-License-Identifier: MIT
# Dispatch, help and wrong usage, for every command in the table.
. tests/lib/tap.sh

run profctl --version
assert_matches 'the version is printed' "$out" '^profctl [0-9]+\.[0-9]+\.[0-9]+$'
run profctl
assert_equal 'no command is wrong usage, and prints no data' "$status:$out" 2:
run profctl frobnicate
assert_status 'an unknown command is wrong usage' 2
assert_contains 'it is named' "$err" "unknown command 'frobnicate'"
run sh -c 'profctl --help >/dev/full'
assert_status 'output that is lost is a failure' 1

commands=$(profctl --help | awk '/^  [a-z]/ && $1 != "help" { print $1 }')
for command in $commands; do
	run profctl help "$command"
	assert_matches "$command has help" "$out" "^ +profctl $command "
	run profctl "$command" --frobnicate
	assert_matches "$command refuses an unknown option" "$status $err" '^2 profctl: .*--frobnicate'
done

run profctl record --help
assert_equal 'the help of record starts with five options' \
	"$(sed -nE '/^Common options:/,/^$/s/^  (-., )?(--[a-z]+).*/\2/p' <<<"$out" | xargs)" \
	'--output --pid --system --for --wall'
for spelling in -h '-?' --help-all; do
	assert_equal "$spelling is --help" "$(profctl record "$spelling")" "$out"
done
assert_equal 'only the rare options of any command are left without a group' \
	"$(for command in $commands; do profctl help "$command"; done |
		sed -nE '/^Other options:/,/^$/s/^  (-., )?(--[a-z-]+).*/\2/p' | sort -u | xargs)" \
	'--help --hooks --no-pin --no-tables'
run sh -c 'profctl record --help >/dev/full'
assert_status 'help that is lost is a failure' 1

# Options whose values add up when they are repeated. Any other must refuse a second value.
ADDING=' pid tree name api by cpus debug event function hide jvm jvm-classes label module only process range region show '
ADDING+='library-code own-code remarks source-map tag thread '

# outcome COMMAND OPTION...: what the parser makes of them. An unknown option stops it after those.
outcome() {
	case $(profctl "$@" --frobnicate 2>&1) in
	*'is given twice'*) echo refused ;;
	*--frobnicate*) echo taken ;;
	esac
}

for command in $commands; do
	got='' wanted=''
	while read -r name letter value; do
		case $name in
		calls) first=light second=full ;;
		jvm) first=gc second=alloc ;;
		*) first=1 second=2 ;;
		esac
		again=(--"$name=$second")
		[ "$letter" = - ] || again=("${letter%,}" "$second")
		if [ "$value" = = ]; then
			got+="$name $(outcome "$command" --"$name=$first" --"$name=$first")"
			got+=" $(outcome "$command" --"$name=$first" "${again[@]}"), "
			[[ $ADDING = *" $name "* ]] && wanted+="$name taken taken, " ||
				wanted+="$name taken refused, "
		else
			got+="$name $(outcome "$command" --"$name" --"$name"), " wanted+="$name taken, "
		fi
	done < <(profctl help "$command" |
		sed -nE '/--help/d; s/^  (-.,)? ?--([a-z-]+)(=?).*/\2 \1 \3/p' | sed 's/  / - /')
	assert_equal "no option of $command is silently replaced" "$got" "${wanted:-some options}"
done

run profctl record -o one --output other
assert_contains 'both values are named' "$status $err" "2 profctl: --output is given twice, as 'one' and 'other'"
run profctl record --calls --calls=full -- true
assert_contains 'a value that is left out differs too' "$status $err" '2 profctl: --calls is given twice'
run profctl init --cpus 3-1 --cpus 0
assert_matches 'the first of two lists counts' "$status $err" '^2 profctl: --cpus: .*3-1'
run profctl init --cpus 0 --cpus 3-1
assert_matches 'and so does the second' "$status $err" '^2 profctl: --cpus: .*3-1'
finish
