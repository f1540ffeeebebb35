/* SPDX-License-Identifier: MIT */
/* What the kernel writes into its rings, decoded. The events are set up to match. */
#ifndef PERF_RECORD_H
#define PERF_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <linux/perf_event.h>
#include <linux/profctl.h>
#include <linux/profctl_unwind.h>

#define RECORD_TRACKING_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME)
#define RECORD_SAMPLE_FIELDS \
	(RECORD_TRACKING_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_ID | PERF_SAMPLE_CALLCHAIN)
#define RECORD_STACK_FIELDS (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)
/* rax to rsp, rip, and r8 to r15. */
#define RECORD_REGISTER_MASK 0xff01ff
#define RECORD_STACK_SIZE 32768

enum record_type {
	RECORD_SAMPLE,
	RECORD_MAP,
	RECORD_FORK,
	RECORD_EXEC,
	RECORD_RENAME,
	RECORD_EXIT,
	/* Records of the five kinds above may be missing, from its time to its @gap_end. */
	RECORD_GAP,
};

struct record_sample {
	uint64_t ip;
	/* The event that took it, or the one from which that was inherited. */
	uint64_t event_id;
	uint32_t cpu;
	bool in_kernel;
	/* Innermost first, from @ip on. */
	const uint64_t *kernel_frames;
	uint32_t nr_kernel_frames;
	/* PERF_SAMPLE_REGS_ABI_*; with _NONE the rest is not set. */
	uint32_t user_abi;
	uint64_t user_ip;
	/* In DWARF's numbering. */
	uint64_t registers[PROFCTL_UNWIND_REGISTERS];
	/* From the stack pointer up. */
	const char *stack;
	uint32_t stack_size;
};

/* Executable memory. */
struct record_map {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t device;
	uint64_t inode;
	bool shared;
	const char *path;
};

/* One block of @size bytes, for g_free(). */
struct record {
	enum record_type type;
	uint32_t size;
	uint64_t time;
	uint32_t pid;
	uint32_t tid;
	union {
		struct record_sample sample;
		struct record_map map;
		struct {
			uint32_t pid;
			uint32_t tid;
		} parent;
		char comm[PROFCTL_COMM_SIZE];
		uint64_t gap_end;
	};
	uint64_t data[];
};

struct record *record_new(enum record_type type, uint64_t time, size_t data_size);

/* NULL for a kind that is of no use here. @has_stack: samples have RECORD_STACK_FIELDS. */
struct record *record_decode(const struct perf_event_header *header, bool has_stack);

#endif
