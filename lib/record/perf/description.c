// SPDX-License-Identifier: MIT
#include "perf/description.h"

#include <string.h>

#include "target/proc.h"

#define UNIFIED_HIERARCHY "0::"

/* The record of an exec comes before the arguments have been placed. */
#define MAX_TRIES 50
#define RETRY_US 1000

/* It has an atomic count of references, and @bytes is set at most once. */
struct exec_reading {
	uint32_t pid;
	char comm[PROFCTL_COMM_SIZE];
	unsigned int tries;
	GBytes *bytes;
};

struct describer {
	uint32_t flags;
	GThread *thread;
	/* Each has a reference to its readings. The describer itself, in @to_read, ends the thread. */
	GAsyncQueue *to_read, *to_take;
};

static char *read_cgroup(pid_t pid)
{
	g_autofree char *text = proc_read(pid, PROC_WHOLE, "cgroup");
	g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);

	for (char **line = lines; *line; line++) {
		if (g_str_has_prefix(*line, UNIFIED_HIERARCHY))
			return g_strdup(*line + strlen(UNIFIED_HIERARCHY));
	}
	return g_strdup("");
}

/* NULL if the process is gone, runs another program, or has no arguments yet. */
static GBytes *read_process(uint32_t pid, const char *comm, uint32_t flags)
{
	struct profctl_description info = { .size = sizeof(info), .pid = pid };
	g_autoptr(GBytes) words = proc_read_arguments((pid_t)pid);
	g_autofree char *cgroup = NULL;
	struct proc_stat stat;
	GByteArray *bytes;

	if (!g_bytes_get_size(words))
		return NULL;
	cgroup = read_cgroup((pid_t)pid);
	/* Last, since it may go on to another program at any time. */
	if (!proc_read_stat((pid_t)pid, PROC_WHOLE, &stat) || strcmp(stat.comm, comm) != 0)
		return NULL;

	info.start_ns = stat.start_ns;
	info.cgroup_size = strlen(cgroup);
	if (flags & PROFCTL_ARGUMENTS)
		info.arguments_size = MIN(g_bytes_get_size(words), PROFCTL_MAX_ARGUMENTS_SIZE);
	if (info.arguments_size && info.arguments_size < g_bytes_get_size(words))
		info.flags = PROFCTL_DESCRIPTION_CUT;
	bytes = g_byte_array_append(g_byte_array_new(), (const uint8_t *)&info, sizeof(info));
	g_byte_array_append(bytes, (const uint8_t *)cgroup, info.cgroup_size);
	g_byte_array_append(bytes, g_bytes_get_data(words, NULL), info.arguments_size);
	return g_byte_array_free_to_bytes(bytes);
}

static void clear_reading(void *reading)
{
	g_bytes_unref(((struct exec_reading *)reading)->bytes);
}

static void release_reading(void *reading)
{
	if (reading)
		g_atomic_rc_box_release_full(reading, clear_reading);
}

static bool is_still_in_exec(const struct exec_reading *reading)
{
	struct proc_stat stat;

	return proc_read_stat((pid_t)reading->pid, PROC_WHOLE, &stat) && !proc_has_exited(&stat) &&
	       !strcmp(stat.comm, reading->comm);
}

static void *run_describer(void *data)
{
	struct describer *describer = data;
	void *next;

	while ((next = g_async_queue_pop(describer->to_read)) != describer) {
		struct exec_reading *reading = next;
		GBytes *bytes = read_process(reading->pid, reading->comm, describer->flags);

		g_atomic_pointer_set(&reading->bytes, bytes);
		if (bytes || ++reading->tries == MAX_TRIES || !is_still_in_exec(reading)) {
			release_reading(reading);
			continue;
		}
		g_async_queue_push(describer->to_read, reading);
		g_usleep(RETRY_US);
	}
	return NULL;
}

struct describer *describer_new(uint32_t flags)
{
	struct describer *describer = g_new(struct describer, 1);

	*describer = (struct describer){ .flags = flags,
					 .to_read = g_async_queue_new_full(release_reading),
					 .to_take = g_async_queue_new_full(release_reading) };
	/* Without it, only processes that live until their tick is handled are described. */
	if (flags & PROFCTL_DESCRIBE)
		describer->thread = g_thread_try_new("profctl-describer", run_describer, describer,
						     NULL);
	return describer;
}

void describer_free(struct describer *describer)
{
	if (describer->thread) {
		g_async_queue_push_front(describer->to_read, describer);
		g_thread_join(describer->thread);
	}
	g_async_queue_unref(describer->to_read);
	g_async_queue_unref(describer->to_take);
	g_free(describer);
}

void describer_expect(struct describer *describer, const struct record *record)
{
	struct exec_reading *reading;

	if (!describer->thread)
		return;
	reading = g_atomic_rc_box_new0(struct exec_reading);
	reading->pid = record->pid;
	memcpy(reading->comm, record->comm, sizeof(reading->comm));
	g_async_queue_push(describer->to_take, g_atomic_rc_box_acquire(reading));
	g_async_queue_push(describer->to_read, reading);
}

struct description describer_take(struct describer *describer)
{
	return (struct description){ .reading = g_async_queue_try_pop(describer->to_take) };
}

/* A child may have given itself another title, so it is asked before its parent's exec is. */
static GBytes *find_bytes(const struct description *description, uint32_t pid, const char *comm,
			  uint32_t flags)
{
	GBytes *early = description->reading ? g_atomic_pointer_get(&description->reading->bytes) :
					       NULL;
	GBytes *now = early && !description->is_inherited ? NULL : read_process(pid, comm, flags);

	return now || !early ? now : g_bytes_ref(early);
}

GBytes *description_settle(struct description *description, uint32_t pid, const char *comm,
			   uint32_t flags)
{
	struct profctl_description *info;
	GBytes *found;
	size_t size;

	if (description->is_settled || !(flags & PROFCTL_DESCRIBE))
		return description->bytes;
	description->is_settled = true;
	g_clear_pointer(&description->bytes, g_bytes_unref);
	found = find_bytes(description, pid, comm, flags);
	if (!found)
		return NULL;
	info = g_bytes_unref_to_data(found, &size);
	info->pid = pid;
	memcpy(info->comm, comm, sizeof(info->comm));
	description->bytes = g_bytes_new_take(info, size);
	return description->bytes;
}

struct description description_inherit(const struct description *parent)
{
	return (struct description){
		.reading = parent->reading ? g_atomic_rc_box_acquire(parent->reading) : NULL,
		.is_inherited = true,
	};
}

void description_clear(struct description *description)
{
	release_reading(description->reading);
	g_bytes_unref(description->bytes);
}
