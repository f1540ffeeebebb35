// SPDX-License-Identifier: MIT
#include "collect/collector.h"

#include <sys/syscall.h>

#include "io/format.h"

/* libc and the dynamic linker read and write a little for themselves, past all hooks. */
#define LIBC_READS (64 << 10)
#define LIBC_WRITES (4 << 10)
/* The kernel's count may be ahead by a call that was under way at exit. */
#define TOLERANCE 1.05

static const struct value_type types[] = {
	{ IO_CALLS, "count" },
	{ IO_READ_BYTES, "bytes" },
	{ IO_WRITTEN_BYTES, "bytes" },
	{ IO_TIME, "nanoseconds" },
};

static const char *const operations[NR_IO_OPERATIONS] = {
	[IO_READ] = "read",   [IO_WRITE] = "write", [IO_OPEN] = "open",
	[IO_CLOSE] = "close", [IO_SYNC] = "sync",
};

static gboolean wanted;

static const GOptionEntry options[] = {
	{ "io", 0, 0, G_OPTION_ARG_NONE, &wanted, "Record calls, bytes and time for each file",
	  NULL },
	G_OPTION_ENTRY_NULL,
};

BLIND_SPOT(go_calls, "--io does not see the system calls that Go makes itself, in ",
	   ". " SEE_WAITS);
BLIND_SPOT(direct_calls, "--io does not see some of the bytes that the kernel moved for ",
	   ": they went by direct system calls, or by POSIX AIO. " SEE_WAITS);
BLIND_SPOT(
	queues,
	"--io does not see what goes through io_uring or the kernel's AIO, which can be used by ",
	". " SEE_WAITS);
BLIND_SPOT(mappings,
	   "--io does not see what is read or written through memory, and more was mapped than "
	   "moved by calls: ",
	   ". " SEE_MEMORY);

static bool is_wanted(void)
{
	return wanted;
}

static bool prepare(struct launch *launch, GError **error)
{
	if (!wanted)
		return true;
	launch_enable(launch, "--io", IO_TIME, "io");
	launch_expect(launch, types, G_N_ELEMENTS(types));
	return launch_preload(launch, "io", error);
}

/* So that the caller of fwrite() is charged, as that of write() is. */
static bool is_in_libc(const struct location *location)
{
	return g_str_has_prefix(location->mapping->name, "libc.so");
}

static void add_site(struct journal_reader *journal, const struct io_site *site)
{
	const struct io_key *key = &site->key;
	const struct label labels[] = {
		{ .key = LABEL_OPERATION, .text = operations[key->operation] },
		{ .key = LABEL_FILE,
		  .text = key->file ? reader_text(journal, key->file) : "[unknown]" },
		{ .key = LABEL_FD, .number = key->fd },
	};
	const int64_t values[] = {
		site->calls,
		key->operation == IO_READ ? site->bytes : 0,
		key->operation == IO_WRITE ? site->bytes : 0,
		site->ns,
	};

	reader_add(journal, reader_stack_outside(journal, key->stack, is_in_libc),
		   reader_labels(journal, key->thread, labels,
				 G_N_ELEMENTS(labels) - (key->fd < 0)),
		   types, values, G_N_ELEMENTS(types));
}

static void check_mappings(struct journal_reader *journal, double moved)
{
	const struct io_mapped *mapped, *largest = NULL;
	double bytes = 0;

	reader_for_each(journal, mapped, JOURNAL_IO_MAPPED) {
		bytes += (double)mapped->bytes;
		if (!largest || mapped->bytes > largest->bytes)
			largest = mapped;
	}
	if (largest && bytes > moved)
		reader_lacks(journal, &mappings,
			     largest->file ? reader_text(journal, largest->file) : "[unknown]");
}

static void check_unseen(struct journal_reader *journal, double read, double written)
{
	const struct io_total *total = reader_next(journal, NULL, JOURNAL_IO_TOTAL, sizeof(*total));
	const char *process = reader_header(journal)->process;

	if (total && ((double)total->read_bytes > read * TOLERANCE + LIBC_READS ||
		      (double)total->written_bytes > written * TOLERANCE + LIBC_WRITES))
		reader_lacks(journal, &direct_calls, process);
	if (reader_next(journal, NULL, JOURNAL_IO_QUEUE, sizeof(struct journal_record)))
		reader_lacks(journal, &queues, process);
	check_mappings(journal, read + written);
}

static void read_journal(struct journal_reader *journal, struct profile *profile)
{
	double bytes[NR_IO_OPERATIONS] = {};
	const struct io_site *site;

	reader_for_each(journal, site, JOURNAL_IO_SITE) {
		if (site->key.operation >= NR_IO_OPERATIONS) {
			reader_damaged(journal);
			continue;
		}
		add_site(journal, site);
		bytes[site->key.operation] += (double)site->bytes;
	}
	check_unseen(journal, bytes[IO_READ], bytes[IO_WRITE]);
}

static const struct loss *examine(const struct object *object)
{
	if (object_is_go(object->file))
		return &go_calls;
	/* As liburing does, where others call syscall(). */
	return object_makes_system_call(object->file, SYS_io_uring_enter) ? &queues : NULL;
}

const struct collector io_collector = { .options = options,
					.prepare = prepare,
					.read = read_journal,
					.is_wanted = is_wanted,
					.examine = examine,
					.alternative = SEE_WAITS };
