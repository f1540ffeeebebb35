/* SPDX-License-Identifier: MIT */
/* What the files of this folder share. */
#ifndef HOTSPOT_HOTSPOT_H
#define HOTSPOT_HOTSPOT_H

#include "languages/assembler.h"
#include "languages/language.h"

/* Kinds of excerpt. A frame's value is a place in the bytecode if its excerpt is a method. */
#define HOTSPOT_METHOD (LANGUAGE_JAVA + 0 * LANGUAGE_FORMAT)
#define HOTSPOT_SCOPE (LANGUAGE_JAVA + 1 * LANGUAGE_FORMAT)

/* From Java 20 on, no byte of a compressed number is 0. */
#define HOTSPOT_NUMBER_BASE(version) ((version) >= 20)
#define HOTSPOT_NUMBER_LAST_BELOW 192
#define HOTSPOT_NUMBER_BITS 6
#define HOTSPOT_NUMBER_MAX_BYTES 5

struct hotspot_method {
	uint64_t format;
	uint64_t class_name, name, signature;
	/* Either may be 0. */
	uint64_t file, line_table;
	uint64_t number_base;
};

/* One level of compiled code, with the one that is inlined into it, or 0. */
struct hotspot_scope {
	uint64_t format;
	uint64_t method, bytecode, inner;
};

/* What a JVM says of its own structures. */
struct vm {
	struct live_memory *memory;
	int version;
	/* struct vm_field by "Type::field", and by "Type" for a type's size. */
	GHashTable *fields;
	/* Something that was asked for is not there. */
	bool is_lacking;
};

/* For a static field, @offset is its address. */
struct vm_field {
	int64_t offset;
	unsigned int size;
};

void vm_open(struct vm *vm, Elf *elf, const struct language_process *process);
void vm_close(struct vm *vm);
bool vm_has(const struct vm *vm, const char *name);
/* The first of the names, parted by spaces, that there is. */
struct vm_field vm_field(struct vm *vm, const char *names);
uint64_t vm_read(struct vm *vm, uint64_t address, unsigned int size);

static inline int64_t vm_offset(struct vm *vm, const char *names)
{
	return vm_field(vm, names).offset;
}

enum {
	BLOB = FIRST_TEMPORARY,
	INTERPRETER_START,
	INTERPRETER_END,
	CODE_START,
	/* An offset in compiled code, or in bytecode. */
	PLACE,
	METHOD,
	CONST_METHOD,
	EXCERPT,
	KEY,
	SCRATCH,
	/* These are free for the steps. */
	POOL,
	STREAM,
	LOW,
	HIGH,
	SCOPE_KEY,
	SENDER,
	/* As struct hotspot_method and then struct hotspot_scope. */
	METHOD_WORDS,
	SCOPE_WORDS = METHOD_WORDS + sizeof(struct hotspot_method) / sizeof(uint64_t),
};

struct hotspot_writer {
	struct assembler as;
	struct vm vm;
	struct mark broken;
	/* At a frame whose IP must be in the code cache. */
	struct mark frame;
	/* These two add CONST_METHOD or BLOB at PLACE, and come back to the next two. */
	struct mark add_interpreted, add_compiled;
	struct mark added_interpreted, added_compiled;
};

void hotspot_load(struct hotspot_writer *writer, int to, int object, const char *field);
/* An address in BLOB, which some versions keep as @pointer and others as @offset from @base. */
void hotspot_load_address(struct hotspot_writer *writer, int to, const char *pointer, int base,
			  const char *offset);

/* The ops at @add_interpreted and @add_compiled. */
void hotspot_write_frames(struct hotspot_writer *writer);

/* To the frame that IP, SP and FP now give, which is at a return address in the code cache. */
void hotspot_go_on(struct hotspot_writer *writer);
/* Sets PLACE from an address in CONST_METHOD's bytecode, or goes to @outside. */
void hotspot_find_bytecode(struct hotspot_writer *writer, int address, struct mark outside);
/* Adds BLOB at IP, and sets CODE_START and PLACE. */
void hotspot_add_compiled(struct hotspot_writer *writer);
/* SCRATCH is its size in words, with the return address and the saved frame pointer. */
void hotspot_leave_whole_frame(struct hotspot_writer *writer);

/* Each CPU has its own of what follows. */
extern const struct hotspot_cpu {
	/* As in "OpenJDK 64-Bit Server VM (17.0.15+6) for linux-amd64 JRE (17.0.15+6), built on". */
	const char *before_version;
	/* The versions that are known, and the words for that. */
	int oldest, newest;
	const char *known;
} hotspot_cpu;

/* Goes to @target unless, soon after IP and before HIGH, there is a jump back to before LOW. */
void hotspot_unless_loop_ends(struct hotspot_writer *writer, struct mark target);

/* These go on from a frame of each kind to its caller. */
void hotspot_write_interpreter_step(struct hotspot_writer *writer);
void hotspot_write_compiled_step(struct hotspot_writer *writer);
void hotspot_write_stub_step(struct hotspot_writer *writer);

bool hotspot_name_frame(struct language_namer *namer, uint64_t excerpt, uint64_t value);

#endif
