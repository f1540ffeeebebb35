/* SPDX-License-Identifier: MIT */
/*
 * Finds one address's rule in loaded code, from the same sources as the tables of ticks. libdw would
 * need a descriptor, malloc() and a lock. These need none, but may change errno.
 */
#ifndef EVENTS_RULES_H
#define EVENTS_RULES_H

#include <elf.h>

#include "kmod/unwind_walk.h"
#include "unwind/cfi_rows.h"

/* What has been worked out for a file. Starts as zeros; threads add to it, and nothing is freed. */
struct rule_cache {
	struct debug_frame *debug_frame;
	struct window *windows;
};

struct loaded_file {
	const Elf64_Phdr *first_segment;
	const Elf64_Phdr *end_of_segments;
	uint64_t bias; /* from a linked address to a loaded one, as all here are */
	uint64_t entry;
	const uint8_t *index; /* its .eh_frame_hdr, or NULL */
	const char *path; /* used only if it still leads to @inode */
	uint64_t inode;
	struct rule_cache *cache;
};

/* @is_exact: an instruction starts at @address, which is otherwise the last byte of a call. */
struct profctl_unwind_rule rule_find(const struct loaded_file *file, uint64_t address,
				     bool is_exact);

/* As profctl_unwind_step(), by @rule. */
enum profctl_unwind_result rule_step(struct profctl_unwind_cursor *cursor,
				     const struct profctl_unwind_rule *rule,
				     struct profctl_unwind_memory *memory);

/* An FDE with its own CIE. */
struct found_fde {
	struct eh_frame_fde fde;
	struct eh_frame_cie cie;
};

/* In fdes.c. FDEs are numbered by address; this gives the number of the first beyond @address. */
uint32_t fdes_search(const struct loaded_file *file, uint64_t address);
uint32_t fdes_count(const struct loaded_file *file);
/* False if it is malformed, or leaves out what its function does to the stack. */
bool fdes_read(const struct loaded_file *file, uint32_t number, struct found_fde *found);
bool fdes_find_in_debug_frame(const struct loaded_file *file, uint64_t address,
			      struct found_fde *found);

/* In debug_frame.c. Empty if the file has no such section, or it is compressed. */
struct scanner debug_frame_read(const struct loaded_file *file);

/* In windows.c. The rule from the instructions around @address. */
struct profctl_unwind_rule windows_find_rule(const struct loaded_file *file, uint64_t address);

#endif
