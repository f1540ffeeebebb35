/* SPDX-License-Identifier: MIT */
/* What a file of code tells about what the collectors can see of it. */
#ifndef COLLECT_OBJECT_H
#define COLLECT_OBJECT_H

#include "journal/format.h"
#include "symbols/elf_file.h"

/* A file that some process of the recording had loaded. */
struct object {
	const struct elf_file *file;
	enum journal_object_role role;
	/* False if each such process is known to have had one thread. */
	bool has_threads;
};

/* What exec would run for @name: that file, or the interpreter of a script. NULL if there is none. */
struct elf_file *object_open_program(const char *name);

/* The path of its dynamic linker, for g_free(); NULL if it needs none. */
char *object_linker(const struct elf_file *file);

bool object_is_native(const struct elf_file *file);
bool object_is_go(const struct elf_file *file);
/* It is set-user-ID or set-group-ID, or has capabilities. */
bool object_is_privileged(const struct elf_file *file);

enum {
	SYMBOL_IMPORTED = 1 << 0,
	SYMBOL_EXPORTED = 1 << 1,
	SYMBOL_DEFINED = 1 << 2, /* whether or not it is exported */
};

/* How @file has the functions of these @names, which end with NULL; 0 if it has none. */
unsigned int object_find_functions(const struct elf_file *file, const char *const *names);

/* Whether its code has an instruction of its own for this system call of the native CPU. */
bool object_makes_system_call(const struct elf_file *file, uint32_t number);

/* From where the number is set to the call, in bytes. Compilers move the number out of a loop. */
#define OBJECT_CALL_DISTANCE 256

/* The same of a piece of code. A port adds object_NAME.c. */
bool object_code_makes_system_call(const uint8_t *code, size_t size, uint32_t number);

#endif
