// SPDX-License-Identifier: MIT
/* Journals are copied, not mapped: a program that still runs could change or shorten them. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/journal.h"

#define FIRST_READ 0x8000

/* Where in a file a journal lies, and how many of its bytes have been copied. */
struct source {
	int fd;
	uint64_t offset;
	size_t length;
};

/* Reads on until the copy has @wanted bytes. Most of the file is a hole, which is left unread. */
static bool read_up_to(struct source *source, struct journal_reader *journal, size_t wanted)
{
	size_t room = MAX(wanted + wanted / 8, FIRST_READ);
	char *bytes;

	if (source->length >= wanted)
		return true;
	bytes = wanted <= JOURNAL_MAX_SIZE ? g_try_realloc(journal->bytes, room) : NULL;
	if (!bytes)
		return false;
	journal->bytes = bytes;
	while (source->length < wanted) {
		ssize_t count = pread(source->fd, bytes + source->length, room - source->length,
				      (off_t)(source->offset + source->length));

		if (count <= 0)
			return false;
		source->length += count;
	}
	return true;
}

static void read_records(struct source *source, struct journal_reader *journal)
{
	journal->size = sizeof(struct journal_header);
	while (read_up_to(source, journal, journal->size + sizeof(struct journal_record))) {
		uint32_t size = ((struct journal_record *)(journal->bytes + journal->size))->size;

		if (!size)
			break;
		if (size % JOURNAL_ALIGNMENT || size > JOURNAL_MAX_RECORD ||
		    !read_up_to(source, journal, (size_t)journal->size + size)) {
			journal->is_damaged = true;
			break;
		}
		journal->size += size;
	}
	journal->bytes = g_realloc(journal->bytes, journal->size);
	journal->starts = g_malloc0(journal->size / JOURNAL_ALIGNMENT / 8 + 1);
	for (uint32_t ref = sizeof(struct journal_header); ref < journal->size;
	     ref += ((struct journal_record *)(journal->bytes + ref))->size)
		journal_mark_start(journal, ref);
}

void collect_free_journal(void *data)
{
	struct journal_reader *journal = data;

	g_hash_table_unref(journal->locations);
	g_hash_table_unref(journal->stacks);
	g_free(journal->starts);
	g_free(journal->bytes);
	g_free(journal);
}

static struct journal_reader *load_at(int fd, uint64_t offset)
{
	struct source source = { .fd = fd, .offset = offset };
	struct journal_reader *journal = g_new0(struct journal_reader, 1);
	struct journal_header *header = NULL;
	struct stat status;
	int cause;

	journal->locations = g_hash_table_new(NULL, NULL);
	journal->stacks = g_hash_table_new(NULL, NULL);
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    read_up_to(&source, journal, sizeof(*header)))
		header = (struct journal_header *)journal->bytes;
	if (header && header->magic == JOURNAL_MAGIC && header->version == JOURNAL_VERSION) {
		header->process[JOURNAL_NAME_SIZE - 1] = '\0';
		journal->loaded_ns = g_get_monotonic_time() * 1000;
		journal->owner = status.st_uid;
		journal->is_damaged = header->state > JOURNAL_REPLACED;
		read_records(&source, journal);
		return journal;
	}
	cause = header && header->magic ? EBADMSG : ENODATA;
	collect_free_journal(journal);
	errno = cause;
	return NULL;
}

struct journal_reader *collect_load_file(int fd)
{
	return load_at(fd, 0);
}

/* One without a header was given up, by a process that took another or has said why not. */
static void load_spares(int fd, struct journal_reader *first, GPtrArray *journals)
{
	const struct journal_spares *spares = reader_next(first, NULL, JOURNAL_SPARES,
							  sizeof(*spares));
	uint32_t count = spares ? MIN(MIN(spares->taken, spares->count), JOURNAL_MAX_SPARES) : 0;

	for (uint32_t i = 0; i < count; i++) {
		struct journal_reader *journal = load_at(fd, journal_spare_offset(i));

		if (journal)
			g_ptr_array_add(journals, journal);
		else if (errno != ENODATA)
			reader_damaged(first);
	}
}

static int oldest_first(const void *left, const void *right)
{
	uint64_t a = reader_header(*(struct journal_reader *const *)left)->start_ns;
	uint64_t b = reader_header(*(struct journal_reader *const *)right)->start_ns;

	return (a > b) - (a < b);
}

static const char *explain(int cause)
{
	if (cause == ENODATA)
		return "it was killed as it started, or TMPDIR is full";
	return cause == EBADMSG ? "they are damaged, or from a newer libprofctl" :
				  g_strerror(cause);
}

/* The engine has seen each process's command line and cgroup, which its journal does not hold. */
static void find_tick_labels(GPtrArray *journals, const struct profile *profile)
{
	g_autoptr(GHashTable) sets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (unsigned int i = 0; journals->len && i < profile->label_sets->len; i++) {
		struct label_set *set = profile->label_sets->pdata[i];
		const struct label *pid = label_set_find(set, LABEL_PID);
		const struct label *name = label_set_find(set, LABEL_PROCESS);

		if (pid && name)
			g_hash_table_insert(
				sets, g_strdup_printf("%u %s", (uint32_t)pid->number, name->text),
				set);
	}
	for (unsigned int i = 0; i < journals->len; i++) {
		struct journal_reader *journal = journals->pdata[i];
		const struct journal_header *header = reader_header(journal);
		g_autofree char *key = g_strdup_printf("%u %s", header->pid, header->process);

		journal->tick_labels = g_hash_table_lookup(sets, key);
	}
}

GPtrArray *collect_load(const char *folder, struct profile *profile)
{
	GPtrArray *journals = g_ptr_array_new_with_free_func(collect_free_journal);
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

	if (!entries)
		profile_add_note(profile, NOTE_WARNING, NOTE_TOPIC_INCOMPLETE,
				 "The profile is incomplete: the folder of its events was removed. "
				 "Set TMPDIR to one that the command leaves alone.");
	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
		struct journal_reader *journal = fd < 0 ? NULL : collect_load_file(fd);

		if (journal) {
			g_ptr_array_add(journals, journal);
			load_spares(fd, journal, journals);
		} else {
			profile_add_note(profile, NOTE_WARNING, NOTE_TOPIC_INCOMPLETE,
					 "The profile is incomplete: a process's events cannot be "
					 "read (%s).",
					 explain(errno));
		}
		if (fd >= 0)
			close(fd);
	}
	g_ptr_array_sort(journals, oldest_first);
	find_tick_labels(journals, profile);
	return journals;
}
