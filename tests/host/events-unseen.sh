#!/bin/bash
# SPDX-License-Identifier: MIT
# No silent zero: what goes past the hooks is seen all the same, or gets its true cause and no other.
. tests/lib/events.sh

program=$WORKLOADS/events-unseen
plugin=$WORKLOADS/events-deep.so
export PROFCTL_DEBUG_DIRS=$TMP/debug

warnings() {
	profctl report --format json | jq -r '.warnings[]'
}

# assert_warns NAME PATTERN: the last profile has that warning alone.
assert_warns() {
	assert_matches "$1" "$(warnings | wc -l) $(warnings)" "^1 .*$2"
}

assert_silent() {
	assert_equal "$1" "$status $(warnings)" '0 '
}

leaks_of() {
	view leaks
	for function; do csv_sum leaks.csv bytes "function=$function"; done | xargs
}

for binding in '' now; do
	# The name is found by the program's RUNPATH, which dlopen() takes from its caller.
	collect --heap --io --locks --calls -- "$program" deep events-deep.so $binding
	assert_silent "a plug-in is opened with RTLD_DEEPBIND, and bound ${binding:-lazily}"
	assert_equal 'its leaks and its frees are exact' \
		"$(leaks_of plugin_starts plugin_runs host_allocates)" '700 100000 0'
	view io
	view locks
	view calls
	assert_equal 'so are its writes, its wait and its call' \
		"$(csv_sum io.csv written_bytes) $(csv_sum locks.csv waits function=plugin_runs) $(
			csv_sum calls.csv calls function=plugin_runs)" '10 1 1'
done

# shellcheck disable=SC2016 # the inner shell expands them
with_library=(sh -c 'LD_PRELOAD=$LD_PRELOAD:$0 exec "$@"')
PLUGIN=$plugin collect --heap --io -- "${with_library[@]}" "$WORKLOADS/events-early.so" "$program" nothing
view io
assert_equal "and those of one that is opened before the collectors' constructors" \
	"$(leaks_of plugin_starts) $(csv_sum io.csv written_bytes)" '700 5'

collect --heap -- "$program" handle
assert_equal "functions from libc's own handle are seen" "$(leaks_of ask_libc host_allocates)" '300 0'

gcc -D_GNU_SOURCE -shared -fPIC -o wrapper.so -x c - <<'END'
#include <dlfcn.h>
#include <unistd.h>
ssize_t write(int fd, const void *from, size_t size)
{
	return ((typeof(write) *)dlsym(RTLD_NEXT, "write"))(fd, from, size);
}
END
collect --io -- "${with_library[@]}" "$PWD/wrapper.so" "$program" deep "$plugin"
assert_equal 'a wrapper of the same function does not find the hook again' "$status $out" '0 deep'
assert_warns 'and the plug-in that goes past both is named' 'deep.so .*RTLD_DEEPBIND.*wrapper.so.* write '

collect --heap --io -- "$program" namespace "$plugin"
assert_warns 'dlmopen' 'events-deep.so was opened with dlmopen'

collect --heap -- "$program" deep "$WORKLOADS/events-deep-own.so"
assert_warns "a plug-in's own allocator" 'allocator that is built into events-deep-own.so.*page-faults'
collect --heap -- "$WORKLOADS/events-hidden"
assert_warns 'an allocator that is not exported' 'allocator that is built into events-hidden'
collect --heap -- "$program" pool
assert_warns 'one that has no known name' 'mapped directly by events-unseen.*page-faults'

collect --io --locks -- "$program" numbered
assert_silent 'calls by syscall() need no warning'
view io
assert_equal 'as they are seen' "$(for column in calls written_bytes read_bytes; do
	csv_sum io.csv $column "file=$(pwd -P)/numbered"
done | xargs)" '4 200000 1000'
collect --io -- "$program" map numbered
assert_warns 'a mapped file' 'through memory.*/numbered\. .*page-faults'
if [ -r /proc/self/io ]; then
	collect --io -- "$program" direct
	assert_warns 'direct system calls' 'moved for events-unseen: .*direct system calls.*--wall'
else
	skip 'direct system calls' 'the kernel does not count bytes'
fi
if "$program" queue; then
	collect --io -- "$program" queue
	assert_warns "the kernel's AIO" "AIO.* events-unseen"
else
	skip "the kernel's AIO" 'the kernel has none'
fi

gcc -O2 -fopenmp -o parallel -x c - <<'END'
int main(void)
{
#pragma omp parallel
	__asm__ volatile("");
}
END
OMP_NUM_THREADS=2 collect --locks -- ./parallel
if [ "$(uname -m)" = aarch64 ]; then
	assert_silent "OpenMP's futex calls go through libc"
else
	assert_warns "OpenMP's futex calls" 'past libc.* libgomp.so.1\. .*--wall'
fi
OMP_NUM_THREADS=1 collect --locks -- ./parallel
assert_silent 'which cannot matter to one thread'

# shellcheck disable=SC2016 # assembly
case $(uname -m) in
aarch64) shapes=('1=mov w9, 426; mov x8, 0; mov x8, x9' '1=mov x8, 426' '0=mov w1, 426; mov x8, 172'
	'0=mov x8, 426; bl unused') enter='svc 0' ;;
*) shapes=('1=mov $426, %r9d; xor %eax, %eax; mov %r9, %rax' '1=mov $426, %rax'
	'0=mov $426, %esi; mov $39, %eax' '0=mov $426, %eax; call unused') enter=syscall ;;
esac
for expected in "${shapes[@]}"; do
	gcc -o ringed -x c - <<<"int main(void) { return 0; } asm(\"unused: ${expected#*=}; $enter\");"
	collect --io -- ./ringed
	assert_equal "io_uring's number and a system call: ${expected#*=}" \
		"$status $(warnings | grep -c 'io_uring.* ringed')" "0 ${expected%%=*}"
done

# The go command is a Go program that is linked with libc, and gofmt one that is not.
for expected in '--heap=Go heap of go' '--io=Go makes itself, in go.*--wall' \
	'--locks=channels of Go, in go.*--wall'; do
	collect "${expected%%=*}" -- go version
	assert_warns "Go under ${expected%%=*}" "${expected#*=}"
done
collect --locks -- gofmt /dev/null
assert_warns 'static Go' 'gofmt.* Go program that is statically linked'
assert_contains 'with the option that would see it' "$err" --wall

printf '#!%s\n' "$WORKLOADS/events-static" >script
chmod +x script
# shellcheck disable=SC2016 # for the inner shell
collect --heap -- sh -c 'cd /; cd "$0"; ./script' "$PWD"
assert_warns "a script's static interpreter" 'script\. .* is statically linked; link'
collect --heap -- env -i "$program" nothing
assert_warns 'a cleared environment' 'events-unseen\. .*removed from the environment'
collect --heap -- env -u PROFCTL_EVENTS "$program" nothing
assert_warns 'half of one' 'removed from the environment'
collect --heap -- "$program" shell
assert_warns 'system() without one' 'in sh\. .*removed from the environment'
collect --heap -- env PROFCTL_EVENTS=/missing "$program" nothing
assert_warns 'a folder that is out of reach' 'folder for events was out of reach'
gcc -m32 -o narrow -x c - <<<'int main(void) { return 0; }'
if ./narrow; then
	collect --heap -- ./narrow
	assert_warns 'a 32-bit program' 'narrow\. .* only into programs for x86-64'
else
	skip 'a 32-bit program' 'the kernel runs none'
fi
if install -o 65534 -m 4755 "$program" privileged 2>/dev/null && chroot / true &&
	[[ ! $(findmnt -no OPTIONS -T .) =~ nosuid ]]; then
	collect --heap -- ./privileged nothing
	assert_warns 'set-user-ID' 'privileged\. .*gains privileges'
	install -o 65534 -m 4755 "$WORKLOADS/timers-scopes" timed
	collect -- ./timed
	assert_contains 'also for timers' "$err" 'timers of timed cannot be recorded if it gains'
	cp "$WORKLOADS/events-static" .
	collect --heap -- "$program" jail . /events-static
	assert_warns 'a program in a chroot' 'libraries were out of reach'
else
	skip 'set-user-ID, and a program in a chroot' 'they take root'
fi

collect --calls -- "$program" nothing
assert_warns 'a program that is not built for --calls' 'no code was built with -finstrument-functions'
gcc -finstrument-functions -o own-hooks -x c - <<'END'
__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *to, void *from) {}
int main(void) { return 0; }
END
collect --calls -- ./own-hooks
assert_contains 'one with hooks of its own' "$err" '__cyg_profile_func_enter of own-hooks'
assert_lacks 'is not told to build so' "$err" 'no code was built'

collect -- env -i "$WORKLOADS/timers-scopes"
assert_warns 'timers without their variable' 'No timers were seen.* lost PROFCTL_EVENTS'
collect --heap -- "$WORKLOADS/timers-scopes"
assert_silent 'and with it'

seq 100000 >numbers
# shellcheck disable=SC2016 # for the inner shell
collect --heap --io --locks -- sh -c 'sort -r numbers | gzip | zcat | sed s/1/2/ | awk "{ n++ }"
	ls -lR /usr/include/linux; tar cf archive numbers; cp archive copy; id; date; xz -T2 -1 copy
	bash -c "for i in 1 2; do echo \$i; done"; sqlite3 db "create table t(x)"; openssl sha256 db
	perl -MPOSIX -MSocket -e 1'
assert_silent 'ordinary programs get no warning'
finish
