// SPDX-License-Identifier: MIT
#include "collect/collector.h"

#include "io/format.h"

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

static void read_journal(struct journal_reader *journal, struct profile *profile)
{
	const struct io_site *site;

	reader_for_each(journal, site, JOURNAL_IO_SITE) {
		if (site->key.operation < NR_IO_OPERATIONS)
			add_site(journal, site);
		else
			reader_damaged(journal);
	}
}

const struct collector io_collector = { .options = options,
					.prepare = prepare,
					.read = read_journal };
