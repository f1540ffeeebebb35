/* SPDX-License-Identifier: MIT */
/* What the kernel writes into its rings, decoded. It may have been kept in a file since. */
#ifndef PERF_RECORD_H
#define PERF_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <linux/perf_event.h>
#include <linux/profctl.h>

#include "arch/stack.h"

#define RECORD_TRACKING_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME)
#define RECORD_SAMPLE_FIELDS \
	(RECORD_TRACKING_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_ID | PERF_SAMPLE_CALLCHAIN)
#define RECORD_STACK_FIELDS (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)
/* How much of a stack is copied: usually, and at most, since a record's size has 16 bits. */
#define RECORD_STACK_SIZE 32768
#define RECORD_MAX_STACK_SIZE 65528
#define RECORD_BUILD_ID_SIZE 20

enum record_type {
	RECORD_SAMPLE,
	/* These two have a sample too: of a thread that leaves its CPU, and of one that wakes another. */
	RECORD_STOP,
	RECORD_WAKING,
	RECORD_SWITCH,
	RECORD_MAP,
	RECORD_FORK,
	RECORD_EXEC,
	RECORD_RENAME,
	RECORD_EXIT,
	RECORD_KERNEL_CODE,
	/* Records of the six kinds above may be missing, from its time to its @gap_end. */
	RECORD_GAP,
	/* Only tells that its time has come, for work that is due even when nothing happens. */
	RECORD_HEARTBEAT,
	/* The same, more often. */
	RECORD_ROUND,
};

/* What the records of an event have. */
struct record_layout {
	enum record_type type;
	/* PERF_SAMPLE_*: those of a sample, and those at the end of any other record. */
	uint64_t fields, trailing_fields;
	/* As in struct perf_event_attr. */
	uint64_t read_format, branch_sample_type, sample_regs_user;
	/* Of a sample that does not tell its own. */
	uint64_t period;
	/* Samples have a copy of the stack, and all the registers that the walker needs. */
	bool has_stack;
	/* With RECORD_WAKING: where the tracepoint's data has the thread that is woken. */
	uint32_t woken_offset;
};

/* What a sample's ip is an address of. */
enum record_place {
	RECORD_IN_HOST,
	/*
	 * Of the kernel or a program of a KVM guest. Such a sample has no kernel frames, and its user
	 * state is that of the host's thread, in the ioctl that runs the guest.
	 */
	RECORD_IN_GUEST,
	/* Of a hypervisor, or the kernel does not say. */
	RECORD_ELSEWHERE,
};

/* What an event has counted since it was opened. */
struct record_count {
	uint64_t value;
	uint64_t event_id;
};

struct record_sample {
	/* 0 for somewhere in the kernel. */
	uint64_t ip;
	/* The event that took it, or the one from which that was inherited. */
	uint64_t event_id;
	/* The nanoseconds or events that it stands for. */
	uint64_t period;
	/* With PERF_SAMPLE_READ: of each event in its group. */
	const struct record_count *counts;
	uint32_t nr_counts;
	enum record_place place;
	/* The thread had left its own code. A guest runs inside a system call, so that counts. */
	bool in_kernel;
	/* There was no room to keep the copy of the stack. */
	bool lost_stack;
	/* Innermost first, from @ip on. */
	const uint64_t *kernel_frames;
	uint32_t nr_kernel_frames;
	/* Where the thread was in its own code, or 0. */
	uint64_t user_ip;
	/* PERF_SAMPLE_REGS_ABI_*; with _NONE there are no registers and no stack. */
	uint32_t user_abi;
	/* In DWARF's numbering. */
	uint64_t registers[PROFCTL_UNWIND_REGISTERS];
	/* From the stack pointer up. */
	const char *stack;
	uint32_t stack_size;
	/* What the kernel took for return addresses as it followed the frame pointer, in order. */
	uint32_t nr_user_returns;
	const uint64_t *user_returns;
	/* If not 0, there is no copy and no register but the stack pointer: this thread is read. */
	uint32_t reads_thread;
	/* With RECORD_WAKING. */
	uint32_t woken_tid;
	bool in_interrupt;
};

struct record_map {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t device;
	uint64_t inode;
	/* Tells the inode from earlier ones of its number. 0 if it is not known. */
	uint64_t generation;
	/* If the kernel was asked for it, it stands in place of the three above. */
	uint8_t build_id[RECORD_BUILD_ID_SIZE];
	uint8_t build_id_size;
	bool is_data; /* it is not executable */
	bool shared;
	bool writable;
	bool hugetlb;
	const char *path;
};

/* Code that the kernel has generated, or has done with. */
struct record_kernel_code {
	uint64_t start;
	uint32_t size;
	bool is_gone;
	const char *name;
};

/* One block of @size bytes, for g_free(). */
struct record {
	enum record_type type;
	uint32_t size;
	/* CLOCK_MONOTONIC, unless the event was opened by another program. */
	uint64_t time;
	uint32_t pid;
	uint32_t tid;
	/* If record_is_of_cpu(). */
	uint32_t cpu;
	union {
		struct record_sample sample;
		struct record_map map;
		struct record_kernel_code kernel_code;
		struct {
			uint32_t pid;
			uint32_t tid;
		} parent;
		char comm[PROFCTL_COMM_SIZE];
		uint64_t gap_end;
		/* Of a switch. */
		enum profctl_thread_state new_state;
	};
	uint64_t data[];
};

struct record *record_new(enum record_type type, uint64_t time, size_t data_size);

/* All but @type and @woken_offset, which it leaves alone. */
void record_layout_set(struct record_layout *layout, const struct perf_event_attr *attributes);

/* NULL for a kind that is of no use here, or if the record is too short for its fields. */
struct record *record_decode(const struct perf_event_header *header,
			     const struct record_layout *layout);

/* At least what a sample of RECORD_SAMPLE_FIELDS has before its stack, as told by its start. */
#define RECORD_START_SIZE 64
size_t record_size_before_stack(const struct perf_event_header *header);

/* Frees a sample's @record, and returns a small one that still tells where the tick was. */
struct record *record_shed_stack(struct record *record);

/* Whether it is of the kinds that come in floods, and that no name depends on. */
static inline bool record_is_of_cpu(const struct record *record)
{
	return record->type <= RECORD_SWITCH;
}

#endif
