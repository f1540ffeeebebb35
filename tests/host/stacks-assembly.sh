#!/bin/bash
# SPDX-License-Identifier: MIT
# Stacks through code whose rules are odd or missing, on the perf engine and under --heap.
. tests/lib/perf.sh

ASSEMBLY=$WORKLOADS/assembly

# assert_scenes SCENE...: nearly all ticks are whole, and none is in the wrong scene's library.
assert_scenes() {
	profctl record -- "$ASSEMBLY" 0.15 "$@" 2>record.log
	assert_complete "$*: percent of stacks that are complete" profctl.pprof 97
	read_stacks profctl.pprof
	assert_stack "$*: under their caller" "$MAIN;play;in_$1(;.*)?" 60
}

assert_scenes gcm
# Its rule reads below the stack pointer, which is where the copy starts.
assert_scenes sha512
assert_scenes products numbers
assert_scenes video

profctl record -- "$WORKLOADS/frames-musl" 0.05 qsort signal thread assembly 2>record.log
read_stacks profctl.pprof
assert_stack 'a dynamic musl' '_start;([^;]+;){1,2}main;in_qsort;qsort.*;compare;spin' 15
assert_no_stack 'has no broken stack' '\[stack (broken|lost)\].*;spin'

# The walker of --heap, in the process itself, from a signal at each instruction.
profctl record --no-ticks --heap -- "$ASSEMBLY" --allocate 0 gcm sha512 products 2>record.log
profctl report --value alloc_objects --format folded >"$TMP/stacks.folded"
for scene in gcm sha512 products; do
	assert_stack "--heap, in $scene" "$MAIN;play;in_$scene;.*;allocate" 500
done
assert_no_stack '--heap: no other stack leads to the handler' '.*;allocate' "$MAIN;play;.*;allocate"

cat >leak.c <<'END'
#include <alloca.h>
#include <stdlib.h>
void *volatile kept;
__attribute__((noipa)) void inner(void) { kept = malloc(1000); kept = 0; }
__attribute__((noipa)) void middle(int size) { kept = alloca(size); inner(); kept = 0; }
__attribute__((noipa)) void outer(int size) { char room[200]; kept = room; middle(size); kept = 0; }
int main(int count, char **words) { outer(count * 100); return 0; }
END
for flags in -g '-g -gz' -g0; do
	# shellcheck disable=SC2086 # a list of flags
	gcc -O2 -fno-asynchronous-unwind-tables $flags -o leak leak.c
	profctl record --no-ticks --heap -- ./leak 2>record.log
	read_stacks profctl.pprof
	assert_stack "--heap, with no .eh_frame and $flags" "$MAIN;outer;middle;inner" 1000
done

# Beyond the copy of the stack. Only the rules can tell that "framed" is not the caller of "inner".
cat >far.c <<'END'
#include <time.h>
char *volatile kept;
#define FRAME(name, body) __attribute__((noipa)) void name(void) { char room[70000]; kept = room; body; kept = 0; }
FRAME(leaf, while (clock() < 100000) for (volatile int i = 0; i < 99999; i++))
FRAME(inner, leaf())
__attribute__((optimize(MIDDLE))) FRAME(middle, inner())
FRAME(framed, middle())
int main(void) { framed(); return 0; }
END
for expected in 'no-omit=.*;main;framed;' 'omit=\[stack cut\];'; do
	gcc -O2 -fno-omit-frame-pointer -DMIDDLE="\"${expected%%=*}-frame-pointer\"" -o far far.c
	profctl record -- ./far 2>record.log
	read_stacks profctl.pprof
	assert_stack "large frames, and one with -f${expected%%=*}-frame-pointer" "${expected#*=}middle;inner;leaf" 50
	assert_no_stack 'and no other callers' '.*;leaf' "${expected#*=}middle;inner;leaf"
done

# The middle of the array is never touched, and the kernel's copy would end there.
cat >hollow.c <<'END'
#include <sys/mman.h>
#include <time.h>
char *volatile kept;
__attribute__((noipa)) int is_there(long page) { unsigned char is; return !mincore((void *)page, 1, &is) && is & 1; }
__attribute__((noipa)) void before(long page) { while (!is_there(page) && clock() < 3000000); }
__attribute__((noipa)) void after(long end) { while (clock() < end) for (volatile int i = 0; i < 99999; i++); }
__attribute__((noipa)) void hollow(void) { char room[24000]; kept = room; before((long)(room + 8192) & -4096); after(clock() + 100000); kept = 0; }
int main(void) { hollow(); return 0; }
END
gcc -O2 -fno-stack-clash-protection -o hollow hollow.c
profctl record -- ./hollow 2>record.log
read_stacks profctl.pprof
assert_stack 'a hole in a frame cuts only the first stacks' "$MAIN;hollow;after" 50

# The loop lies beyond what is followed, after a hole in the file. Its stack is large.
cat >vast.s <<'END'
	.text
	.globl _start
_start:	xor %ebp, %ebp
	mov $3500, %ecx
1:	push %rcx
	loop 1b
	call far
	.section .far, "ax"
far:	mov $500000000, %ecx
1:	dec %ecx
	jnz 1b
	mov $60, %eax
	xor %edi, %edi
	syscall
END
cat >vast.ld <<'END'
PHDRS { code PT_LOAD; }
SECTIONS { . = 4M; .text : { *(.text) } :code . += 513M; .far : { *(.far) } :code }
END
gcc -nostdlib -static -Wl,--build-id=none -T vast.ld -o vast vast.s
# Without its count of sections, all of the segment is code.
head -c 2 /dev/zero | dd of=vast bs=1 seek=60 conv=notrunc status=none
run profctl record -- ./vast
assert_contains 'a budget that runs out says so' "$err" 'vast, which has more than 512 MiB of code without'
read_stacks profctl.pprof
assert_stack 'and the stacks are broken there' '\[stack broken\];[^;]*vast[^;]*' 50
assert_no_stack 'with no caller invented' '.*vast.*;.*vast.*'

profctl record --memory 4M -- ./vast 2>record.log
read_stacks profctl.pprof
assert_stack 'ticks that wait too long for a table lose only their stacks' '\[stack lost\];[^;]*vast[^;]*' 10
view ledger profctl.pprof
assert_balanced 'and the ledger balances'
finish
