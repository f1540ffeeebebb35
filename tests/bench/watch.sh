#!/bin/bash
# SPDX-License-Identifier: MIT
# profctl watch over 1,000 intervals with process churn: after the first 250, and at the end.
# guest: newest
. tests/lib/bench.sh
. tests/lib/churn.sh

watch_churn 1000 || bench_abort "$(<"$TMP/watch.log")"
figure 'intervals' '' "$intervals"
figure 'programs that came and went' '' "$programs"
compare "watch's memory at the end" KiB "${own_kib[1]}" early "${own_kib[0]}" 1.25
compare "the module's memory at the end" KiB "${kernel_kib[1]}" early "${kernel_kib[0]}" 1.05
figure "pinned files at the end, less the ${pins[0]} early" files $((pins[1] - pins[0])) 8
compare 'ticks in all files' ticks "$in_files" 'by the clock' "$due"
figure 'ticks taken that are not in exactly one file' ticks $((told > in_files ? told - in_files : in_files - told)) 0
figure 'ticks more or fewer than the clock gave' ticks $((due > in_files ? due - in_files : in_files - due)) $CHURN_SLACK
