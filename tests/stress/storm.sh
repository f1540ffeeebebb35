#!/bin/bash
# SPDX-License-Identifier: MIT
# Everything at once, under a system-wide session at 10 kHz: ten minutes of it on the debug kernel.
# timeout: 180
# shellcheck disable=SC2317 # the actors are called by name
. tests/lib/recording.sh

seconds=6
[ "$STRESS" = short ] || seconds=${STORM_SECONDS:-600}
RANDOM=1

toggle_cpu() {
	echo 0 >/sys/devices/system/cpu/cpu1/online && sleep 0.2 &&
		echo 1 >/sys/devices/system/cpu/cpu1/online && sleep 2
}

cycle_modules() {
	modprobe -a spin_first profctl_nice && echo 20 >/sys/module/spin_first/parameters/spin &&
		rmmod spin_first profctl_nice
}

save_interval() {
	profctl dump --session storm --clear -o interval.pprof && view ledger interval.pprof &&
		is_balanced && ledger taken >>intervals && sleep 2
}

save_cycles() {
	profctl dump --session cycles --clear -o cycles.pprof &&
		profctl report ledger cycles.pprof --format csv | csv_cell - ticks name=taken >>overflows &&
		profctl off --session cycles && profctl on --session cycles && sleep 2
}

save_waits() {
	profctl dump --session wall --clear -o waits.pprof && sleep 2
}

# repeat COMMAND: until the time is up, and prints how often.
repeat() {
	local rounds=0

	while ((rounds == 0 || SECONDS < end)); do
		"$1" >&2 || return
		rounds=$((rounds + 1))
	done
	echo "$rounds"
}

declare -A actors

start_actor() {
	"${@:2}" >"$1.out" 2>"$1.err" &
	actors[$1]=$!
}

check init profctl init --session storm --system --stacks --kernel-verbose --hooks --rate 10k \
	--memory 48M
check on profctl on --session storm
check 'one of wall time beside it' profctl init --session wall --system --wall --memory 32M
check on profctl on --session wall
use_nmi_pmu
check 'and one of cycles' profctl init --session cycles --system --event cycles --period 1M --stacks \
	--kernel-verbose --hooks --memory 32M
check on profctl on --session cycles
end=$((SECONDS + seconds))
for actor in verbs noise churn; do
	start_actor $actor "$WORKLOADS/storm" $actor "$seconds" 1
done
for actor in toggle_cpu cycle_modules save_interval save_waits save_cycles; do
	start_actor $actor repeat $actor
done
for actor in "${!actors[@]}"; do
	if wait "${actors[$actor]}"; then
		assert_between "rounds of $actor" "$(<"$actor.out")" 1 1000000000
	else
		fail "rounds of $actor" "$(<"$actor.err")"
	fi
done

check off profctl off --session storm
check 'the last interval balances' save_interval
assert_between 'one CPU, at least, ticked throughout' "$(awk '{ sum += $1 } END { print sum }' intervals)" \
	$((seconds * 9000)) $((SECONDS * 20000))
assert_between 'cycles overflowed too' "$(awk '{ sum += $1 } END { print sum }' overflows)" 1 $((SECONDS * 20000))
check free profctl free --session cycles
check free profctl free --session storm
check free profctl free --session wall
finish
