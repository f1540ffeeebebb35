#!/bin/bash
# SPDX-License-Identifier: MIT
# x86-only: overflows are ordinary interrupts there
# Ticks of hardware events from real NMIs, which tests/modules/nmi_pmu.c sends.
. tests/lib/recording.sh

has_pmu && skip_all 'this guest has a PMU of its own'
use_nmi_pmu

record() {
	profctl record --period 1M "$@" >/dev/null 2>record.log
	view functions profctl.pprof
	view ledger profctl.pprof
}

record --event cycles -- "$LIFETIME" spin=400
assert_spun 'user code has its ticks' spin_main 400
assert_between 'with whole stacks' "$(csv_sum functions.csv total function=main)" "$(self_ticks spin_main)" "$(ledger taken)"
assert_balanced 'and the ledger balances'

# After one slow walk in an NMI, the next may come only some 530 overflows later.
record --event nanoseconds -- sh -c 'echo 1500 >/sys/module/nmi_pmu/parameters/spin'
inside=$(csv_sum functions.csv self 'module=[nmi_pmu]' function=spin_with_interrupts_off)
assert_between 'code with interrupts off has ticks of its own' "$inside" 2 "$(ledger kernel)"
assert_between 'some with callers' "$(csv_sum functions.csv total function=set_spin)" 1 "$(ledger kernel)"
assert_between 'and an emulator is so slow that most are misses, to keep the NMI short' "$(ledger miss)" \
	$((inside + 1)) "$(ledger taken)"
assert_between 'so at most half have a place in the kernel' "$(ledger kernel)" "$inside" $(($(ledger taken) / 2))
assert_balanced 'and the ledger balances'

record --event cycles -- dd if=/dev/urandom of=/dev/null bs=1M count=24
assert_between 'other kernel code has its callers' "$(csv_sum functions.csv total function=vfs_read)" \
	$(($(ledger kernel) / 3)) "$(ledger kernel)"

run profctl record --event r1,r2,r3,r4,r5 -- true
assert_refused 'five events on four counters' 1 'too many' 'r5 beside these 4'
finish
