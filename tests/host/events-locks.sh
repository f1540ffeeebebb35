#!/bin/bash
# SPDX-License-Identifier: MIT
. tests/lib/events.sh

program=$WORKLOADS/events-locks

# The functions on the stacks of the cycles, a line for each step.
steps() {
	profctl report --value lock_cycle_steps --format folded 2>/dev/null | sed 's/.*;main;*//' | sort
}

collect --locks --by thread -- "$program" wait
assert_status 'a program runs under --locks' 0
view locks
for wait in wait_for_mutex=mutex wait_to_read=rwlock-read wait_for_ever=condition; do
	read -r lived
	assert_between "${wait#*=} is waited for, while its thread lives" \
		"$(csv_cell locks.csv ns "function=${wait%=*}" "lock=${wait#*=}")" 100000000 "$lived"
done <<<"$out"
assert_equal 'locks that were free cost no wait' "$(csv_sum locks.csv waits)" 3
view locks --thread patient
assert_equal 'threads have their names' "$(csv_column locks.csv function)" wait_for_mutex
assert_lacks 'there is no cycle' "$err" cycle

collect --locks --heap --io -- "$program" others
assert_status 'a program waits for all else that can be waited for' 0
view locks
for wait in on_mtx=mutex on_cnd=condition on_sem=semaphore on_semop=semaphore on_barrier=barrier \
	on_futex=futex on_flock=file on_range=file; do
	read -r lived
	assert_between "$wait is waited for, while its thread lives" \
		"$(csv_cell locks.csv ns "function=${wait%=*}" "lock=${wait#*=}")" 100000000 "$lived"
done <<<"$out"
assert_equal 'so is a spinlock' "$(csv_cell locks.csv waits function=on_spinlock lock=spin)" 1
assert_equal 'what did not block is no wait' "$(csv_sum locks.csv waits)" 9
assert_lacks 'and there is nothing to warn of' "$err" Warning

collect --locks --heap -- "$WORKLOADS/events-heap" churn 4 200000 100
view locks
assert_equal "the lock of --heap is not the program's" "$(csv_sum locks.csv waits lock=futex)" 0

if rustc --version >/dev/null 2>&1; then
	rustc -g -O -o rusty - <<'END'
use std::sync::Mutex;
use std::time::Duration;

#[inline(never)]
fn contend(lock: &Mutex<u32>) {
    *lock.lock().unwrap() += 1;
}

fn main() {
    let lock = Mutex::new(0);
    let guard = lock.lock().unwrap();
    let is_blocked = |task: std::fs::DirEntry| {
        std::fs::read_to_string(task.path().join("syscall")).unwrap().starts_with("202 ")
    };
    std::thread::scope(|scope| {
        scope.spawn(|| contend(&lock));
        while !std::fs::read_dir("/proc/self/task").unwrap().flatten().any(is_blocked) {}
        std::thread::sleep(Duration::from_millis(100));
        drop(guard);
    });
}
END
	collect --locks -- ./rusty
	view functions
	assert_between "a Rust Mutex is waited for, in the program's own function" \
		"$(csv_cell functions.csv total function=rust_out::contend)" 100000000 "$elapsed_ns"
else
	skip 'a Rust Mutex' 'rustc is not installed'
fi

collect --locks -- "$program" c11-cycle
assert_contains "C11's mutexes have an order too" "$err" 'can deadlock'

collect --locks -- "$program" cycle
assert_contains 'two orders are a cycle, though nothing waited' "$err" 'can deadlock'
assert_equal 'both stacks are kept' "$(steps)" $'a_then_b;nest 1\nb_then_a;nest 1'
run profctl report locks
assert_matches 'the view shows one' "$out" 'events-locks.c:[0-9]+ .* a_then_b$'
assert_matches 'and the other' "$out" 'events-locks.c:[0-9]+ .* b_then_a$'

collect --locks -- "$program" ring
assert_equal 'a cycle of three' "$(steps)" 'nest 3'

collect --locks -- "$program" mislead
assert_status 'trylock, readers, recursion and a new lock at an old address' 0
assert_lacks 'are no cycle' "$err" cycle

collect --locks -- "$program" deadlock
assert_status 'a deadlocked program is killed' 142
assert_equal 'its cycle is there' "$(steps | wc -l)" 2
view locks
assert_between 'and the waits that never ended' "$(csv_sum locks.csv ns)" 200000000 \
	$((2 * elapsed_ns))

collect --locks -- "$program" errors
assert_equal 'errors are those of the program alone' "$out" "$("$program" errors)"
finish
