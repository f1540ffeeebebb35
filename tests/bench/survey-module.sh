#!/bin/bash
# SPDX-License-Identifier: MIT
# The survey's programs with the module. An emulated CPU gets through less of each.
# guest: newest
# timeout: 1800
. tests/lib/survey.sh

SECONDS_EACH=6
FORMAT='%-8s %-9s %6s %7s %5s %7s  %s\n'

measure_program() {
	rm -f profile.pprof
	run_for $SECONDS_EACH "$2" profctl record --rate 250 -o profile.pprof
	judge_profile profile.pprof
	# shellcheck disable=SC2046,SC2059 # three numbers
	printf "$FORMAT" "$1" "$2" "$ticks" $(printf '%.1f ' "$whole" "$cut" "$named") \
		">= 99: $(reaches "$whole" 99)"
}

# shellcheck disable=SC2059
printf "$FORMAT" language program ticks 'whole %' cut 'named %' target
run_parts "${PROGRAMS[@]/#/program-}"
