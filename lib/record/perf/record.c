// SPDX-License-Identifier: MIT
/* The layouts are those in the comments of <linux/perf_event.h>. */
#include "perf/record.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include <glib.h>

#include "perf/cursor.h"

/* In the head of every tracepoint's data: the flags for a hard or soft interrupt, and an NMI. */
#define TRACE_FLAGS_OFFSET 2
#define TRACE_IN_INTERRUPT 0x58

/* Newer than the headers that this may be built with. */
#define FORMAT_LOST (1U << 4)
#define BRANCH_COUNTERS (1U << 19)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

#define TRAILING_FIELDS                                                                \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* Whose a record is, and from when. */
struct stamp {
	uint32_t pid, tid, cpu;
	uint64_t time, event_id;
};

/* Where the parts of a sample are that vary in size. */
struct sample_parts {
	struct cursor counts;
	uint64_t nr_counts;
	const char *frames, *trace, *registers, *stack;
	uint64_t nr_frames, trace_size, abi, stack_size;
};

struct raw_sample {
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time, id, nr_frames;
};

struct raw_file {
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct {
			uint8_t build_id_size, reserved[3];
			uint8_t build_id[RECORD_BUILD_ID_SIZE];
		};
	};
	uint32_t protection, flags;
};

struct raw_ksymbol {
	uint64_t start;
	uint32_t size;
	uint16_t type, flags;
};

void record_layout_set(struct record_layout *layout, const struct perf_event_attr *attributes)
{
	layout->fields = attributes->sample_type;
	layout->trailing_fields = attributes->sample_id_all ? layout->fields & TRAILING_FIELDS : 0;
	layout->read_format = attributes->read_format;
	layout->branch_sample_type = attributes->branch_sample_type;
	layout->sample_regs_user = attributes->sample_regs_user;
	layout->period = attributes->freq ? 1 : attributes->sample_period;
	layout->has_stack = (layout->fields & RECORD_STACK_FIELDS) == RECORD_STACK_FIELDS &&
			    !(ARCH_PERF_REGISTER_MASK & ~layout->sample_regs_user);
}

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

static uint64_t take_if(struct cursor *cursor, bool is_there)
{
	return is_there ? cursor_u64(cursor) : 0;
}

static struct stamp take_stamp(struct cursor *cursor, uint64_t fields)
{
	struct stamp stamp = { 0 };

	if (fields & PERF_SAMPLE_TID) {
		stamp.pid = cursor_u32(cursor);
		stamp.tid = cursor_u32(cursor);
	}
	stamp.time = take_if(cursor, fields & PERF_SAMPLE_TIME);
	take_if(cursor, fields & PERF_SAMPLE_ADDR);
	stamp.event_id = take_if(cursor, fields & PERF_SAMPLE_ID);
	take_if(cursor, fields & PERF_SAMPLE_STREAM_ID);
	if (fields & PERF_SAMPLE_CPU) {
		stamp.cpu = cursor_u32(cursor);
		cursor_u32(cursor);
	}
	return stamp;
}

static void skip_times(struct cursor *cursor, uint64_t format)
{
	take_if(cursor, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
	take_if(cursor, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
}

static struct record_count take_count(struct cursor *cursor, uint64_t format)
{
	struct record_count count = { .value = cursor_u64(cursor) };

	if (!(format & PERF_FORMAT_GROUP))
		skip_times(cursor, format);
	count.event_id = take_if(cursor, format & PERF_FORMAT_ID);
	take_if(cursor, format & FORMAT_LOST);
	return count;
}

static void find_counts(struct cursor *cursor, uint64_t format, struct sample_parts *parts)
{
	parts->nr_counts = 1;
	if (format & PERF_FORMAT_GROUP) {
		parts->nr_counts = cursor_u64(cursor);
		skip_times(cursor, format);
	}
	parts->counts = *cursor;
	for (uint64_t i = 0; i < parts->nr_counts && !cursor->has_overrun; i++)
		take_count(cursor, format);
}

static void skip_branches(struct cursor *cursor, uint64_t type)
{
	uint64_t count = cursor_u64(cursor);

	take_if(cursor, type & PERF_SAMPLE_BRANCH_HW_INDEX);
	cursor_take(cursor, count, sizeof(struct perf_branch_entry));
	if (type & BRANCH_COUNTERS)
		cursor_take(cursor, count, sizeof(uint64_t));
}

/* Nothing after the stack is of use here. */
static bool find_parts(struct cursor *cursor, const struct record_layout *layout,
		       struct sample_parts *parts)
{
	uint64_t fields = layout->fields, room;

	if (fields & PERF_SAMPLE_READ)
		find_counts(cursor, layout->read_format, parts);
	parts->nr_frames = take_if(cursor, fields & PERF_SAMPLE_CALLCHAIN);
	parts->frames = cursor_take(cursor, parts->nr_frames, sizeof(uint64_t));
	parts->trace_size = fields & PERF_SAMPLE_RAW ? cursor_u32(cursor) : 0;
	parts->trace = cursor_take(cursor, parts->trace_size, 1);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(cursor, layout->branch_sample_type);
	parts->abi = take_if(cursor, layout->has_stack);
	if (!parts->abi)
		return !cursor->has_overrun;

	parts->registers = cursor_take(cursor, __builtin_popcountll(layout->sample_regs_user),
				       sizeof(uint64_t));
	/* After the room for the stack comes how much of it was filled. */
	room = cursor_u64(cursor);
	parts->stack = cursor_take(cursor, room, 1);
	parts->stack_size = take_if(cursor, room);
	return !cursor->has_overrun && parts->stack_size <= room;
}

/* Each part of the chain has a marker, and starts with its own instruction pointer. */
static void split_chain(struct record_sample *sample, uint64_t *frames, uint64_t count)
{
	uint64_t i = 0;

	for (; i < count && frames[i] != PERF_CONTEXT_USER && frames[i] != CONTEXT_USER_DEFERRED;
	     i++) {
		if (frames[i] < (uint64_t)PERF_CONTEXT_MAX)
			frames[sample->nr_kernel_frames++] = frames[i];
	}
	sample->kernel_frames = frames;
	if (count < i + 2 || frames[i] != PERF_CONTEXT_USER)
		return;
	sample->user_ip = frames[i + 1];
	sample->user_returns = frames + i + 2;
	sample->nr_user_returns = count - i - 2;
}

static void read_waking(struct record_sample *sample, const struct sample_parts *parts,
			uint32_t offset)
{
	if (offset + sizeof(sample->woken_tid) > parts->trace_size)
		return;
	memcpy(&sample->woken_tid, parts->trace + offset, sizeof(sample->woken_tid));
	sample->in_interrupt = parts->trace[TRACE_FLAGS_OFFSET] & TRACE_IN_INTERRUPT;
}

/* @saved has a word for each bit of @mask, which may have more than the walker needs. */
static void read_registers(struct record_sample *sample, const char *saved, uint64_t mask)
{
	struct arch_perf_registers registers = { 0 };
	char *next = (char *)&registers;

	for (; mask; mask &= mask - 1, saved += sizeof(uint64_t)) {
		if (mask & -mask & ARCH_PERF_REGISTER_MASK)
			next = mempcpy(next, saved, sizeof(uint64_t));
	}
	sample->user_ip = arch_read_perf_registers(&registers, sample->registers);
}

static struct record *new_stamped(enum record_type type, const struct stamp *stamp,
				  size_t data_size)
{
	struct record *record = record_new(type, stamp->time, data_size);

	record->pid = stamp->pid;
	record->tid = stamp->tid;
	record->cpu = stamp->cpu;
	return record;
}

static void copy_parts(struct record *record, const struct record_layout *layout,
		       struct sample_parts *parts)
{
	struct record_sample *sample = &record->sample;
	struct record_count *counts = mempcpy(record->data, parts->frames,
					      parts->nr_frames * sizeof(uint64_t));

	split_chain(sample, record->data, parts->nr_frames);
	sample->counts = counts;
	while (sample->nr_counts < parts->nr_counts)
		counts[sample->nr_counts++] = take_count(&parts->counts, layout->read_format);
	if (layout->type == RECORD_WAKING)
		read_waking(sample, parts, layout->woken_offset);
	if (!parts->abi)
		return;
	sample->user_abi = parts->abi;
	read_registers(sample, parts->registers, layout->sample_regs_user);
	sample->stack = memcpy(counts + parts->nr_counts, parts->stack, parts->stack_size);
	sample->stack_size = parts->stack_size;
}

static struct record *decode_sample(const struct perf_event_header *header,
				    const struct record_layout *layout)
{
	struct cursor cursor = cursor_of_record(header);
	uint64_t identifier = take_if(&cursor, layout->fields & PERF_SAMPLE_IDENTIFIER);
	uint64_t ip = take_if(&cursor, layout->fields & PERF_SAMPLE_IP);
	struct stamp stamp = take_stamp(&cursor, layout->fields);
	uint64_t period = layout->fields & PERF_SAMPLE_PERIOD ? cursor_u64(&cursor) :
								layout->period;
	uint16_t mode = header->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct sample_parts parts = { 0 };
	struct record *record;

	if (!find_parts(&cursor, layout, &parts))
		return NULL;
	record = new_stamped(layout->type, &stamp,
			     parts.nr_frames * sizeof(uint64_t) +
				     parts.nr_counts * sizeof(struct record_count) +
				     parts.stack_size);
	record->sample = (struct record_sample){
		.ip = ip,
		.event_id = identifier ?: stamp.event_id,
		.period = period,
		.place = place_of(mode),
		.in_kernel = mode != PERF_RECORD_MISC_USER,
	};
	copy_parts(record, layout, &parts);
	return record;
}

size_t record_size_before_stack(const struct perf_event_header *header)
{
	const struct raw_sample *raw = (const void *)(header + 1);

	/* The registers are between their ABI and the size of the stack's room. */
	return sizeof(*header) + sizeof(*raw) + (raw->nr_frames + 2) * sizeof(uint64_t) +
	       sizeof(struct arch_perf_registers);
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
	small->sample.nr_counts = 0;
	small->sample.stack = NULL;
	small->sample.stack_size = 0;
	small->sample.user_returns = NULL;
	small->sample.nr_user_returns = 0;
	return small;
}

static void describe_file(struct record_map *map, const struct raw_file *file, uint16_t misc)
{
	map->shared = file->flags & MAP_SHARED;
	map->writable = file->protection & PROT_WRITE;
	map->hugetlb = file->flags & MAP_HUGETLB;
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		map->build_id_size = MIN(file->build_id_size, sizeof(map->build_id));
		memcpy(map->build_id, file->build_id, sizeof(map->build_id));
	} else {
		map->device = makedev(file->major, file->minor);
		map->inode = file->inode;
		map->generation = file->generation;
	}
}

static struct record *decode_map(const struct perf_event_header *header, struct cursor *body,
				 struct stamp *stamp)
{
	struct record_map map = { .is_data = header->misc & PERF_RECORD_MISC_MMAP_DATA };
	struct record *record;
	struct raw_file file;

	stamp->pid = cursor_u32(body);
	stamp->tid = cursor_u32(body);
	map.start = cursor_u64(body);
	map.end = map.start + cursor_u64(body);
	map.offset = cursor_u64(body);
	if (header->type == PERF_RECORD_MMAP2) {
		cursor_copy(body, &file, sizeof(file));
		describe_file(&map, &file, header->misc);
	}
	map.path = cursor_text(body, body->left);
	record = new_stamped(RECORD_MAP, stamp, strlen(map.path) + 1);
	record->map = map;
	record->map.path = memcpy(record->data, map.path, strlen(map.path) + 1);
	return record;
}

static struct record *decode_ksymbol(struct cursor *body, const struct stamp *stamp)
{
	struct raw_ksymbol raw;
	struct record *record;
	const char *name;

	cursor_copy(body, &raw, sizeof(raw));
	name = cursor_text(body, body->left);
	record = record_new(RECORD_KERNEL_CODE, stamp->time, strlen(name) + 1);
	record->kernel_code = (struct record_kernel_code){
		.start = raw.start,
		.size = raw.size,
		.is_gone = raw.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER,
		.name = memcpy(record->data, name, strlen(name) + 1),
	};
	return record;
}

static struct record *decode_comm(struct cursor *body, bool is_exec, const struct stamp *stamp)
{
	struct record *record = new_stamped(is_exec ? RECORD_EXEC : RECORD_RENAME, stamp, 0);

	record->pid = cursor_u32(body);
	record->tid = cursor_u32(body);
	g_strlcpy(memset(record->comm, 0, sizeof(record->comm)), cursor_text(body, body->left),
		  sizeof(record->comm));
	return record;
}

static struct record *decode_task(struct cursor *body, enum record_type type,
				  const struct stamp *stamp)
{
	struct record *record = new_stamped(type, stamp, 0);

	record->pid = cursor_u32(body);
	record->parent.pid = cursor_u32(body);
	record->tid = cursor_u32(body);
	record->parent.tid = cursor_u32(body);
	return record;
}

static struct record *decode_switch(uint16_t misc, const struct stamp *stamp)
{
	struct record *record = new_stamped(RECORD_SWITCH, stamp, 0);

	if (!(misc & PERF_RECORD_MISC_SWITCH_OUT))
		record->new_state = PROFCTL_THREAD_RUNNING;
	else if (misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
		record->new_state = PROFCTL_THREAD_RUNNABLE;
	else
		record->new_state = PROFCTL_THREAD_BLOCKED;
	return record;
}

static struct record *decode_body(const struct perf_event_header *header, struct cursor *body,
				  struct stamp *stamp)
{
	switch (header->type) {
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return decode_switch(header->misc, stamp);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return decode_map(header, body, stamp);
	case PERF_RECORD_KSYMBOL:
		return decode_ksymbol(body, stamp);
	case PERF_RECORD_COMM:
		return decode_comm(body, header->misc & PERF_RECORD_MISC_COMM_EXEC, stamp);
	case PERF_RECORD_FORK:
		return decode_task(body, RECORD_FORK, stamp);
	case PERF_RECORD_EXIT:
		return decode_task(body, RECORD_EXIT, stamp);
	default:
		return NULL;
	}
}

struct record *record_decode(const struct perf_event_header *header,
			     const struct record_layout *layout)
{
	struct cursor body, trailer;
	struct record *record;
	struct stamp stamp;
	size_t trailer_size;

	if (header->size < sizeof(*header))
		return NULL;
	if (header->type == PERF_RECORD_SAMPLE)
		return decode_sample(header, layout);

	body = trailer = cursor_of_record(header);
	trailer_size = __builtin_popcountll(layout->trailing_fields) * sizeof(uint64_t);
	if (body.left < trailer_size)
		return NULL;
	cursor_take(&trailer, body.left - trailer_size, 1);
	stamp = take_stamp(&trailer, layout->trailing_fields);
	body.left -= trailer_size;
	record = decode_body(header, &body, &stamp);
	if (body.has_overrun)
		g_clear_pointer(&record, g_free);
	return record;
}
