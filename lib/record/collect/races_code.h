/* SPDX-License-Identifier: MIT */
/* What the symbols of a program built with ThreadSanitizer tell: its globals, and whose code is whose. */
#ifndef COLLECT_RACES_CODE_H
#define COLLECT_RACES_CODE_H

#include "profile/profile.h"
#include "symbols/elf_file.h"

/* The files that have been read so far. The mappings given to it must outlive it. */
struct races_code;

struct races_code *races_code_new(void);
void races_code_free(struct races_code *code);

struct race_global {
	const char *name; /* lasts as long as the struct races_code */
	uint64_t address;
	uint64_t size;
};

/* The variable at this ELF address, or NULL. */
const struct race_global *races_code_global(struct races_code *code, const struct mapping *mapping,
					    uint64_t address);

/* Whether it is in the sanitizer's runtime, such as in its memcpy(). */
bool races_code_is_runtime(struct races_code *code, const struct location *location);

/* False if the compiler has put no checks into the file at @path. True if that cannot be told. */
bool races_code_may_be_checked(struct races_code *code, const char *path);

/* Whether it holds the runtime, or calls it. */
bool races_code_has_sanitizer(const struct elf_file *file);

#endif
