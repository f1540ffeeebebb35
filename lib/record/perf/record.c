// SPDX-License-Identifier: MIT
/* The layouts are those in the comments of <linux/perf_event.h>. */
#include "perf/record.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include <glib.h>

/* In the head of every tracepoint's data: the flags for a hard or soft interrupt, and an NMI. */
#define TRACE_FLAGS_OFFSET 2
#define TRACE_IN_INTERRUPT 0x58

struct raw_sample {
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time, id, nr_frames;
	uint64_t frames[];
};

struct raw_data {
	uint32_t size;
	uint8_t data[];
};

struct raw_user_state {
	struct arch_perf_registers registers;
	/* The room for the stack. After that room comes how much of it was filled. */
	uint64_t stack_room;
	uint64_t stack[];
};

struct raw_map {
	uint32_t pid, tid;
	uint64_t start, length, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

struct raw_ksymbol {
	uint64_t start;
	uint32_t size;
	uint16_t type, flags;
	char name[];
};

struct raw_comm {
	uint32_t pid, tid;
	char comm[];
};

struct raw_task {
	uint32_t pid, parent_pid, tid, parent_tid;
};

struct record *record_new(enum record_type type, uint64_t time, size_t data_size)
{
	struct record *record = g_malloc(sizeof(*record) + data_size);

	*record =
		(struct record){ .type = type, .time = time, .size = sizeof(*record) + data_size };
	return record;
}

static enum record_place place_of(uint16_t mode)
{
	if (mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_KERNEL)
		return RECORD_IN_HOST;
	if (mode == PERF_RECORD_MISC_GUEST_USER || mode == PERF_RECORD_MISC_GUEST_KERNEL)
		return RECORD_IN_GUEST;
	return RECORD_ELSEWHERE;
}

/* Each part of the chain has a marker, and starts with its own instruction pointer. */
static void split_chain(struct record *record, const struct raw_sample *raw)
{
	struct record_sample *sample = &record->sample;
	uint64_t i = 0;

	for (; i < raw->nr_frames && raw->frames[i] != PERF_CONTEXT_USER; i++) {
		if (raw->frames[i] < (uint64_t)PERF_CONTEXT_MAX)
			record->data[sample->nr_kernel_frames++] = raw->frames[i];
	}
	sample->kernel_frames = record->data;
	if (raw->nr_frames <= i + 2)
		return;
	sample->nr_user_returns = raw->nr_frames - i - 2;
	sample->user_returns = memcpy(record->data + i, raw->frames + i + 2,
				      sample->nr_user_returns * sizeof(*raw->frames));
}

static void read_waking(struct record_sample *sample, const struct raw_data *raw, uint32_t offset)
{
	if (offset + sizeof(sample->woken_tid) > raw->size)
		return;
	memcpy(&sample->woken_tid, raw->data + offset, sizeof(sample->woken_tid));
	sample->in_interrupt = raw->data[TRACE_FLAGS_OFFSET] & TRACE_IN_INTERRUPT;
}

static struct record *decode_sample(const struct perf_event_header *header,
				    const struct record_layout *layout)
{
	const struct raw_sample *raw = (const void *)(header + 1);
	const struct raw_data *data = (const void *)(raw->frames + raw->nr_frames);
	const uint64_t *abi = layout->type == RECORD_WAKING ?
				      (const void *)(data->data + data->size) :
				      (const void *)data;
	const struct raw_user_state *user = layout->has_stack && *abi ? (const void *)(abi + 1) :
									NULL;
	size_t stack_size = user && user->stack_room ? user->stack[user->stack_room / 8] : 0;
	struct record *record = record_new(layout->type, raw->time,
					   raw->nr_frames * 8 + stack_size);
	struct record_sample *sample = &record->sample;
	uint16_t mode = header->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	record->pid = raw->pid;
	record->tid = raw->tid;
	*sample = (struct record_sample){
		.ip = raw->ip,
		.event_id = raw->id,
		.place = place_of(mode),
		.in_kernel = mode != PERF_RECORD_MISC_USER,
	};
	split_chain(record, raw);
	if (layout->type == RECORD_WAKING)
		read_waking(sample, data, layout->woken_offset);
	if (user) {
		sample->user_abi = *abi;
		sample->user_ip = arch_read_perf_registers(&user->registers, sample->registers);
		sample->stack = memcpy(record->data + raw->nr_frames, user->stack, stack_size);
		sample->stack_size = stack_size;
	}
	return record;
}

size_t record_size_before_stack(const struct perf_event_header *header)
{
	const struct raw_sample *raw = (const void *)(header + 1);

	return sizeof(*header) + sizeof(*raw) + (raw->nr_frames + 1) * sizeof(uint64_t) +
	       sizeof(struct raw_user_state);
}

struct record *record_shed_stack(struct record *record)
{
	/* The kernel's frames come first, and tell idleness from the work of interrupts. */
	size_t size = sizeof(*record) + record->sample.nr_kernel_frames * sizeof(*record->data);
	struct record *small = g_memdup2(record, size);

	g_free(record);
	small->size = size;
	small->sample.lost_stack = true;
	small->sample.kernel_frames = small->data;
	small->sample.stack = NULL;
	small->sample.stack_size = 0;
	small->sample.user_returns = NULL;
	small->sample.nr_user_returns = 0;
	return small;
}

static struct record *decode_map(const struct raw_map *raw, uint64_t time)
{
	size_t size = strlen(raw->path) + 1;
	struct record *record = record_new(RECORD_MAP, time, size);

	record->pid = raw->pid;
	record->tid = raw->tid;
	record->map = (struct record_map){
		.start = raw->start,
		.end = raw->start + raw->length,
		.offset = raw->offset,
		.device = makedev(raw->major, raw->minor),
		.inode = raw->inode,
		.shared = raw->flags & MAP_SHARED,
		.writable = raw->protection & PROT_WRITE,
		.hugetlb = raw->flags & MAP_HUGETLB,
		.path = memcpy(record->data, raw->path, size),
	};
	return record;
}

static struct record *decode_ksymbol(const struct raw_ksymbol *raw, uint64_t time)
{
	size_t size = strlen(raw->name) + 1;
	struct record *record = record_new(RECORD_KERNEL_CODE, time, size);

	record->kernel_code = (struct record_kernel_code){
		.start = raw->start,
		.size = raw->size,
		.is_gone = raw->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER,
		.name = memcpy(record->data, raw->name, size),
	};
	return record;
}

static struct record *decode_comm(const struct raw_comm *raw, bool is_exec, uint64_t time)
{
	struct record *record = record_new(is_exec ? RECORD_EXEC : RECORD_RENAME, time, 0);

	record->pid = raw->pid;
	record->tid = raw->tid;
	g_strlcpy(memset(record->comm, 0, sizeof(record->comm)), raw->comm, sizeof(record->comm));
	return record;
}

static struct record *decode_task(const struct raw_task *raw, enum record_type type, uint64_t time)
{
	struct record *record = record_new(type, time, 0);

	record->pid = raw->pid;
	record->tid = raw->tid;
	record->parent.pid = raw->parent_pid;
	record->parent.tid = raw->parent_tid;
	return record;
}

static struct record *decode_switch(const struct perf_event_header *header, uint64_t time)
{
	/* RECORD_TRACKING_FIELDS are at its end. */
	const uint32_t *ids = (const uint32_t *)header + header->size / 4 - 4;
	struct record *record = record_new(RECORD_SWITCH, time, 0);

	record->pid = ids[0];
	record->tid = ids[1];
	if (!(header->misc & PERF_RECORD_MISC_SWITCH_OUT))
		record->new_state = PROFCTL_THREAD_RUNNING;
	else if (header->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
		record->new_state = PROFCTL_THREAD_RUNNABLE;
	else
		record->new_state = PROFCTL_THREAD_BLOCKED;
	return record;
}

struct record *record_decode(const struct perf_event_header *header,
			     const struct record_layout *layout)
{
	/* All but samples end in RECORD_TRACKING_FIELDS. */
	uint64_t time = ((const uint64_t *)header)[header->size / 8 - 1];
	const void *body = header + 1;

	switch (header->type) {
	case PERF_RECORD_SAMPLE:
		return decode_sample(header, layout);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return decode_switch(header, time);
	case PERF_RECORD_MMAP2:
		return decode_map(body, time);
	case PERF_RECORD_KSYMBOL:
		return decode_ksymbol(body, time);
	case PERF_RECORD_COMM:
		return decode_comm(body, header->misc & PERF_RECORD_MISC_COMM_EXEC, time);
	case PERF_RECORD_FORK:
		return decode_task(body, RECORD_FORK, time);
	case PERF_RECORD_EXIT:
		return decode_task(body, RECORD_EXIT, time);
	default:
		return NULL;
	}
}
