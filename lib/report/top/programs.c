// SPDX-License-Identifier: MIT
#include "top/programs.h"

#include "views/tally.h"

struct program {
	const char *name; /* NULL for the ticks without one */
	struct amount self;
	GHashTable *pids; /* pointers to the numbers in the profile's labels */
};

static void program_free(void *data)
{
	g_hash_table_unref(((struct program *)data)->pids);
	g_free(data);
}

static GPtrArray *tally_programs(const struct selection *selection)
{
	/* The texts of labels are interned. */
	g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
	GPtrArray *programs = g_ptr_array_new_with_free_func(program_free);

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		const struct label *process = label_set_find(sample->labels, LABEL_PROCESS);
		const struct label *pid = label_set_find(sample->labels, LABEL_PID);
		const char *name = process ? process->text : NULL;
		struct program *program = g_hash_table_lookup(by_name, name);

		if (!program) {
			program = g_new0(struct program, 1);
			program->name = name;
			program->pids = g_hash_table_new(g_int64_hash, g_int64_equal);
			g_hash_table_insert(by_name, (char *)name, program);
			g_ptr_array_add(programs, program);
		}
		amount_add(&program->self, selection_amount(selection, sample));
		if (pid)
			g_hash_table_add(program->pids, (void *)&pid->number);
	}
	return programs;
}

static bool programs_build(struct selection *selection, struct document *document, GError **error)
{
	struct table *table = document_add_table(document, "programs", "Programs");
	g_autoptr(GPtrArray) programs = tally_programs(selection);

	table_add_amount(table, selection, "self", "Self", AMOUNT_MAIN);
	table_add_column(table, "processes", "Processes", COLUMN_COUNT)->dispensable = DROP_DETAIL;
	table_add_column(table, LABEL_PROCESS, NULL, COLUMN_TEXT);
	table_add_column(table, NULL, "Program", COLUMN_TEXT);
	for (unsigned int i = 0; i < programs->len; i++) {
		const struct program *program = programs->pdata[i];
		unsigned int count = g_hash_table_size(program->pids);

		table_add_row(table);
		table_put_amount(table, selection, program->self);
		table_put(table, count ? cell_number(count) : (struct cell){});
		table_put_text(table, program->name);
		table_put_text(table, program->name ?: "[unlabelled]");
	}
	return true;
}

const struct view programs_view = { "programs", .build = programs_build };
