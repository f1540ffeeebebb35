// SPDX-License-Identifier: MIT
/* The layouts are those in the comments of <linux/perf_event.h>. */
#include "perf/record.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include <glib.h>

struct raw_sample {
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time, id, nr_frames;
	uint64_t frames[];
};

struct raw_user_state {
	uint64_t ax, bx, cx, dx, si, di, bp, sp, ip;
	uint64_t r8_to_r15[8];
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

static void set_registers(struct record_sample *sample, const struct raw_user_state *user)
{
	const uint64_t first[] = { user->ax, user->dx, user->cx, user->bx,
				   user->si, user->di, user->bp, user->sp };

	memcpy(sample->registers, first, sizeof(first));
	memcpy(sample->registers + G_N_ELEMENTS(first), user->r8_to_r15, sizeof(user->r8_to_r15));
	sample->user_ip = user->ip;
}

static struct record *decode_sample(const struct perf_event_header *header, bool has_stack)
{
	const struct raw_sample *raw = (const void *)(header + 1);
	const uint64_t *abi = raw->frames + raw->nr_frames;
	const struct raw_user_state *user = has_stack && *abi ? (const void *)(abi + 1) : NULL;
	size_t stack_size = user && user->stack_room ? user->stack[user->stack_room / 8] : 0;
	struct record *record = record_new(RECORD_SAMPLE, raw->time,
					   raw->nr_frames * 8 + stack_size);
	struct record_sample *sample = &record->sample;

	record->pid = raw->pid;
	record->tid = raw->tid;
	*sample = (struct record_sample){
		.ip = raw->ip,
		.event_id = raw->id,
		.in_kernel = (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
			     PERF_RECORD_MISC_KERNEL,
		.kernel_frames = record->data,
	};
	for (uint64_t i = 0; i < raw->nr_frames; i++) {
		if (raw->frames[i] < (uint64_t)PERF_CONTEXT_MAX)
			record->data[sample->nr_kernel_frames++] = raw->frames[i];
	}
	if (user) {
		sample->user_abi = *abi;
		set_registers(sample, user);
		sample->stack = memcpy(record->data + raw->nr_frames, user->stack, stack_size);
		sample->stack_size = stack_size;
	}
	return record;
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
		.path = memcpy(record->data, raw->path, size),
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

struct record *record_decode(const struct perf_event_header *header, bool has_stack)
{
	/* All but samples end in RECORD_TRACKING_FIELDS. */
	uint64_t time = ((const uint64_t *)header)[header->size / 8 - 1];
	const void *body = header + 1;

	switch (header->type) {
	case PERF_RECORD_SAMPLE:
		return decode_sample(header, has_stack);
	case PERF_RECORD_MMAP2:
		return decode_map(body, time);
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
