// SPDX-License-Identifier: MIT
/* Shows the collectors each file of code that the recording's processes had loaded. */
#include "collect/journal.h"

/* The names of the processes that may have had threads. A forked child lists no files of its own. */
static GHashTable *find_threaded(GPtrArray *journals)
{
	GHashTable *threaded = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned int i = 0; i < journals->len; i++) {
		const struct journal_header *header = reader_header(journals->pdata[i]);

		if (header->flags & JOURNAL_SEES_END && !(header->flags & JOURNAL_ONE_THREAD))
			g_hash_table_add(threaded, (void *)header->process);
	}
	return threaded;
}

/* Closes @opened, which may be NULL. */
static void examine(struct losses *losses, struct elf_file *opened, struct object object)
{
	g_autoptr(ElfFile) file = opened;
	g_autofree char *name = file ? g_path_get_basename(file->path) : NULL;

	if (!file || !object_is_native(file))
		return;
	object.file = file;
	for (const struct collector *const *each = collectors; *each; each++) {
		const struct loss *loss;

		if (!(*each)->examine || ((*each)->is_wanted && !(*each)->is_wanted()))
			continue;
		loss = (*each)->examine(&object);
		if (loss)
			losses_add(losses, loss, name);
	}
}

void collect_survey_objects(GPtrArray *journals, const struct outcome *outcome,
			    struct losses *losses)
{
	g_autoptr(GHashTable) threaded = find_threaded(journals);
	g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) seen_alone = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) seen_threaded = g_hash_table_new(g_str_hash, g_str_equal);

	if (!outcome->preloaded)
		examine(losses, object_open_program(outcome->program),
			(struct object){ .role = JOURNAL_OBJECT_PROGRAM });
	for (unsigned int i = 0; i < journals->len; i++) {
		struct journal_reader *journal = journals->pdata[i];
		bool has_threads = g_hash_table_contains(threaded, reader_header(journal)->process);
		const struct journal_object *saved;

		reader_for_each(journal, saved, JOURNAL_OBJECT) {
			const char *path = reader_text(journal, saved->key.path);
			const struct journal_object *first = g_hash_table_lookup(firsts, path) ?:
								     saved;

			/* At exit, a process lists even its linked libraries as opened. */
			g_hash_table_insert(firsts, (void *)path, (void *)first);
			if (g_hash_table_add(has_threads ? seen_threaded : seen_alone,
					     (void *)path))
				examine(losses, elf_file_open(path, NULL),
					(struct object){ NULL, first->key.role, has_threads });
		}
	}
}
