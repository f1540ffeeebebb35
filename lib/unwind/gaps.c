// SPDX-License-Identifier: MIT
#include "unwind/gaps.h"

#include <string.h>

#include "unwind/flow.h"
#include "unwind/image.h"

/*
 * Disassembly is a hundred times dearer than compiling FDEs, so it is rationed. What is longer
 * than MAX_GAP is a whole runtime's code, such as V8's or Go's, and those keep frame pointers.
 * Short gaps have a ration of their own, so that _fini gets its rows however much comes before.
 */
#define MAX_GAP (256 << 10)
#define MAX_SHORT_GAP 256
#define LONG_GAP_INSTRUCTIONS 12288
#define SHORT_GAP_INSTRUCTIONS 2048
#define MAX_READS 8192
#define MAX_BYTES_READ (4 << 20)

/* In a pattern this matches any byte. */
#define ANY "?"
#define ANY4 "????"
#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define JMP_GOT "\xff\x25" ANY4
#define PUSH_GOT "\xff\x35" ANY4
#define PUSH_NUMBER "\x68" ANY4
#define JMP "\xe9" ANY4
#define BND "\xf2"
#define SYSCALL "\x0f\x05"

/* Code that is known by sight: to save disassembly, or because its stack is not what it seems. */
struct stub {
	struct {
		const char *bytes;
		size_t size;
	} pattern;
	uint8_t size;
	uint8_t kind;
	uint8_t height; /* from rsp to the CFA at its start */
	uint8_t pushed_at; /* from here on the height is a word more; 0 if nowhere */
};

#define PATTERN(bytes)                   \
	{                                \
		bytes, sizeof(bytes) - 1 \
	}

static const struct stub stubs[] = {
	/* The head of a lazy PLT is entered with a symbol's number already pushed. */
	{ PATTERN(PUSH_GOT JMP_GOT), 16, PROFCTL_UNWIND_OFFSET, 16, 6 },
	{ PATTERN(PUSH_GOT BND JMP_GOT), 16, PROFCTL_UNWIND_OFFSET, 16, 6 },
	{ PATTERN(JMP_GOT PUSH_NUMBER JMP), 16, PROFCTL_UNWIND_OFFSET, 8, 11 },
	{ PATTERN(ENDBR64 PUSH_NUMBER JMP), 16, PROFCTL_UNWIND_OFFSET, 8, 9 },
	{ PATTERN(ENDBR64 PUSH_NUMBER BND JMP), 16, PROFCTL_UNWIND_OFFSET, 8, 9 },
	/* .plt.sec and .plt.got */
	{ PATTERN(ENDBR64 JMP_GOT "\x66\x0f\x1f\x44"), 16, PROFCTL_UNWIND_OFFSET, 8, 0 },
	{ PATTERN(ENDBR64 BND JMP_GOT "\x0f\x1f\x44"), 16, PROFCTL_UNWIND_OFFSET, 8, 0 },
	{ PATTERN(JMP_GOT "\x66\x90"), 8, PROFCTL_UNWIND_OFFSET, 8, 0 },
	/* glibc ends the FDEs of clone and clone3 here, where parent and child run the same code. */
	{ PATTERN(SYSCALL "\x48\x85\xc0\x7c" ANY "\x74\x01\xc3"), 10, PROFCTL_UNWIND_CLONE, 8, 0 },
	/* A nop, which a handler's return address less one falls on, then rt_sigreturn. */
	{ PATTERN("\x90\x48\xc7\xc0\x0f\0\0\0" SYSCALL), 10, PROFCTL_UNWIND_SIGNAL, 0, 0 },
};

struct gaps {
	Elf *elf;
	uint64_t entry;
	struct builder *builder;
	struct decoder *decoder;
	size_t long_budget;
	size_t short_budget;
	size_t reads;
	size_t bytes_read;
};

struct gaps *gaps_new(Elf *elf, uint64_t entry, struct builder *builder)
{
	struct gaps gaps = {
		.elf = elf,
		.entry = entry,
		.builder = builder,
		.decoder = decoder_new(),
		.long_budget = LONG_GAP_INSTRUCTIONS,
		.short_budget = SHORT_GAP_INSTRUCTIONS,
	};

	return g_memdup2(&gaps, sizeof(gaps));
}

void gaps_free(struct gaps *gaps)
{
	if (!gaps)
		return;
	decoder_free(gaps->decoder);
	g_free(gaps);
}

static bool stub_matches(const struct stub *stub, const struct code *code)
{
	if (stub->size > code->size)
		return false;
	for (size_t i = 0; i < stub->pattern.size; i++) {
		if (stub->pattern.bytes[i] != ANY[0] &&
		    (uint8_t)stub->pattern.bytes[i] != code->bytes[i])
			return false;
	}
	return true;
}

static void add_stub(struct builder *builder, const struct stub *stub, uint64_t address)
{
	struct profctl_unwind_rule rule = unwind_rule_at_call;

	rule.kind = stub->kind;
	rule.offset = stub->height;
	builder_add(builder, address, &rule);
	if (stub->pushed_at)
		builder_add_height(builder, address + stub->pushed_at, stub->height + 8);
}

static void skip(struct code *code, size_t size)
{
	code->bytes += size;
	code->size -= size;
	code->address += size;
}

static bool take_stub(struct builder *builder, struct code *code)
{
	for (const struct stub *stub = stubs; stub < stubs + G_N_ELEMENTS(stubs); stub++) {
		if (stub_matches(stub, code)) {
			add_stub(builder, stub, code->address);
			skip(code, stub->size);
			return true;
		}
	}
	return false;
}

static bool read_code(struct gaps *gaps, struct code *code)
{
	Elf_Data *data;

	if (code->size > MAX_GAP || gaps->reads >= MAX_READS ||
	    (code->size > MAX_SHORT_GAP && gaps->bytes_read >= MAX_BYTES_READ))
		return false;
	gaps->reads++;
	gaps->bytes_read += code->size;
	data = image_read(gaps->elf, code->address, code->size);
	if (!data || data->d_size != code->size)
		return false;
	code->bytes = data->d_buf;
	return true;
}

void gaps_compile(struct gaps *gaps, uint64_t start, uint64_t end)
{
	struct code code = { .address = start, .size = end - start };
	size_t *budget = code.size > MAX_SHORT_GAP ? &gaps->long_budget : &gaps->short_budget;

	if (!read_code(gaps, &code)) {
		builder_add_kind(gaps->builder, start, PROFCTL_UNWIND_FRAME_POINTER);
		return;
	}
	while (take_stub(gaps->builder, &code))
		;
	if (!code.size)
		return;
	if (gaps->decoder && *budget)
		flow_compile(gaps->builder, gaps->decoder, &code, gaps->entry, budget);
	else
		builder_add_kind(gaps->builder, code.address, PROFCTL_UNWIND_FRAME_POINTER);
}
