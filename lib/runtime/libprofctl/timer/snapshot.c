// SPDX-License-Identifier: MIT
/* A copy of all records, as "timers/format.h" describes it. */
#include "libprofctl/timer/snapshot.h"

#include <stdio.h>
#include <sys/mman.h>

#include "libprofctl/fail.h"
#include "libprofctl/timer/thread.h"

#define COMMAND_SIZE 4096

static struct timer_process *const process = &profctl_timer_process;

static void write_shared(const struct journal_record *record, FILE *stream)
{
	for (size_t at = 0; at < record->size; at += sizeof(uint64_t)) {
		uint64_t word;

		timer_copy_words(&word, (const char *)record + at, sizeof(word));
		fwrite_unlocked(&word, sizeof(word), 1, stream);
	}
}

static void write_command(FILE *stream)
{
	FILE *source = fopen("/proc/self/cmdline", "re");
	struct journal_record head = { .type = TIMERS_COMMAND };
	char words[COMMAND_SIZE] = "";
	size_t length;

	if (!source)
		return;
	length = fread(words, 1, sizeof(words) - 1, source);
	fclose(source);
	length = (length + JOURNAL_ALIGNMENT) & -JOURNAL_ALIGNMENT;
	head.size = sizeof(head) + length;
	fwrite(&head, sizeof(head), 1, stream);
	fwrite(words, length, 1, stream);
}

/* A new name needs the lock, so no node that is added meanwhile lacks its name. */
static void write_records(FILE *stream)
{
	struct timers_process copy;
	uint64_t now = profctl_timer_process_now();

	copy = *process->record;
	copy.record.size = sizeof(copy);
	copy.end = now;
	fwrite(&copy, sizeof(copy), 1, stream);
	for (const struct timer_entry *entry = process->entries; entry; entry = entry->next)
		fwrite(entry->record, entry->record->size, 1, stream);
	for (const struct timer_thread *thread = process->threads; thread; thread = thread->next) {
		const struct timer_node *node = shared_load(thread->first_node);

		write_shared(&thread->record->record, stream);
		for (; node; node = shared_load(node->next))
			write_shared(&node->record->record, stream);
	}
}

FILE *profctl_timer_snapshot(void)
{
	int fd = memfd_create("profctl-timers", MFD_CLOEXEC);
	FILE *stream = fd < 0 ? NULL : fdopen(fd, "w+");
	int cause;

	if (!stream) {
		if (fd >= 0)
			close_keeping_errno(fd);
		return NULL;
	}
	profctl_timer_thread_flush();
	/* A fork must not find bytes in the buffer, which the child's exit would write again. */
	profctl_timer_lock();
	fwrite(TIMERS_MAGIC, TIMERS_MAGIC_SIZE, 1, stream);
	write_command(stream);
	if (process->record)
		write_records(stream);
	cause = fflush(stream) || ferror(stream) ? errno : 0;
	profctl_timer_unlock();
	if (!cause)
		return stream;
	fclose(stream);
	errno = cause;
	return NULL;
}
