// SPDX-License-Identifier: MIT
/* The views of the JVM. Each of their tables adds up some values of the samples by some labels. */
#include "profile/tracing.h"
#include "views/tally.h"
#include "views/views.h"

#define MAX_COLUMNS 8

/* The sum of a value of the samples, or else what the rows go by: a label or the leaf function. */
struct source {
	struct column column;
	const char *value;
	const char *label;
};

struct layout {
	const char *name;
	const char *title;
	const char *order;
	bool in_csv;
	/* Ended by one with no key. */
	struct source sources[MAX_COLUMNS + 1];
};

#define SUM(key, title, kind, name)                                    \
	{                                                              \
		{ key, title, .type = COLUMN_##kind }, .value = (name) \
	}
#define BY(key, title, kind, name)                                     \
	{                                                              \
		{ key, title, .type = COLUMN_##kind }, .label = (name) \
	}

static struct cell key_cell(struct selection *selection, const struct source *source,
			    const struct sample *sample)
{
	const struct label *label;
	struct cell cell = cell_number(0);

	if (!source->label) {
		cell.text = selection_stack(selection, sample).frames[0]->name;
		return cell;
	}
	label = label_set_find(sample->labels, source->label);
	if (!label || (source->column.type == COLUMN_TEXT) != (label->text != NULL))
		return (struct cell){};
	cell.number = label->number;
	if (label->text)
		cell.text = label->text;
	return cell;
}

static struct row *find_row(struct selection *selection, const struct layout *layout,
			    struct table *table, GHashTable *rows, const struct sample *sample)
{
	struct cell cells[MAX_COLUMNS] = {};
	int64_t bits[MAX_COLUMNS] = {};
	g_autoptr(GBytes) key = NULL;
	struct row *row;

	for (unsigned int i = 0; i < table->columns->len; i++) {
		const struct source *source = &layout->sources[i];

		cells[i] = source->value ? cell_number(0) : key_cell(selection, source, sample);
		/* Texts are interned, so a cell's bits identify it whichever member they are. */
		bits[i] = cells[i].number;
	}
	key = g_bytes_new(bits, sizeof(bits));
	row = g_hash_table_lookup(rows, key);
	if (row)
		return row;
	row = table_add_row(table);
	for (unsigned int i = 0; i < table->columns->len; i++) {
		if (table_column(table, i)->type == COLUMN_TEXT)
			table_put_text(table, cells[i].text);
		else
			table_put(table, cells[i]);
	}
	g_hash_table_insert(rows, g_steal_pointer(&key), row);
	return row;
}

/* Returns whether the profile has the layout's values. */
static bool add_table(struct selection *selection, struct document *document,
		      const struct layout *layout)
{
	g_autoptr(GHashTable) rows = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
							   (GDestroyNotify)g_bytes_unref, NULL);
	struct table *table = document_add_table(document, layout->name, layout->title);
	int values[MAX_COLUMNS], last_value = -1;
	unsigned int count = 0;

	table->in_csv = layout->in_csv;
	table->order = layout->order;
	for (const struct source *source = layout->sources; source->column.key; source++) {
		g_array_append_val(table->columns, source->column);
		values[count] = source->value ?
					profile_find_value(selection->profile, source->value) :
					-1;
		last_value = MAX(last_value, values[count]);
		count++;
	}
	for (unsigned int i = 0; i < selection->passing->len; i++) {
		const struct sample *sample = selection->passing->pdata[i];
		struct row *row = NULL;

		for (unsigned int column = 0; column < count; column++) {
			if (values[column] < 0 || !sample->values[values[column]])
				continue;
			row = row ?: find_row(selection, layout, table, rows, sample);
			row->cells[column].number += sample->values[values[column]];
		}
	}
	return last_value >= 0;
}

bool jvm_threads_build(struct selection *selection, struct document *document, GError **error)
{
	static const struct layout threads = {
		"threads",
		"Java threads",
		"tid",
		.in_csv = true,
		.sources = { SUM("threads", NULL, COUNT, VALUE_JVM_THREADS),
			     BY("pid", "PID", ID, LABEL_PID), BY("tid", "TID", ID, LABEL_TID),
			     BY("priority", "Priority", ID, LABEL_PRIORITY),
			     BY("daemon", "Daemon", TEXT, LABEL_DAEMON),
			     BY("group", "Group", TEXT, LABEL_GROUP),
			     BY("thread", "Thread", TEXT, LABEL_THREAD) },
	};

	if (!add_table(selection, document, &threads))
		document_warn(document, "the profile has no Java threads; record it with --jvm");
	return true;
}

bool jvm_gc_build(struct selection *selection, struct document *document, GError **error)
{
	static const struct layout processes = {
		"processes",
		"Stopped for garbage collection",
		"pause_ns",
		.sources = { SUM("pause_ns", "In all", NANOSECONDS, VALUE_JVM_GC_TIME),
			     BY("pid", "PID", ID, LABEL_PID),
			     BY("process", "Process", TEXT, LABEL_PROCESS) },
	};
	static const struct layout collections = {
		"collections",
		"Collections",
		"pause_ns",
		.in_csv = true,
		.sources = { SUM("pause_ns", "Pause", NANOSECONDS, VALUE_JVM_GC_TIME),
			     BY("start_ns", "Start", NANOSECONDS, LABEL_GC_START),
			     BY("end_ns", "End", NANOSECONDS, LABEL_GC_END),
			     BY("pid", "PID", ID, LABEL_PID) },
	};

	add_table(selection, document, &processes);
	if (!add_table(selection, document, &collections))
		document_warn(document, "the profile has no collections; either there were none, "
					"or it was not recorded with --jvm=gc");
	return true;
}

bool jvm_alloc_build(struct selection *selection, struct document *document, GError **error)
{
	static const struct layout sites = {
		"sites",
		"Allocations by class and method",
		"bytes",
		.in_csv = true,
		.sources = { SUM("bytes", "Allocated", BYTES, VALUE_JVM_ALLOC_SPACE),
			     SUM("objects", "Objects", COUNT, VALUE_JVM_ALLOC_OBJECTS),
			     SUM("freed_bytes", "Freed", BYTES, VALUE_JVM_FREED_SPACE),
			     SUM("freed_objects", "Objects", COUNT, VALUE_JVM_FREED_OBJECTS),
			     BY("class", "Class", TEXT, LABEL_CLASS),
			     BY("function", "Method", TEXT, NULL) },
	};
	struct layout classes = { "classes", "Allocations by class", "bytes", .in_csv = false };

	/* The same columns, up to the method. */
	for (size_t i = 0; sites.sources[i].value || sites.sources[i].label; i++)
		classes.sources[i] = sites.sources[i];
	add_table(selection, document, &classes);
	if (!add_table(selection, document, &sites))
		document_warn(document,
			      "the profile has no Java allocations; record it with --jvm=alloc");
	return true;
}

static const struct layout live_objects = {
	"classes",
	"Live objects at exit",
	"bytes",
	.in_csv = true,
	.sources = { SUM("bytes", "Bytes", BYTES, VALUE_JVM_LIVE_SPACE),
		     SUM("objects", "Objects", COUNT, VALUE_JVM_LIVE_OBJECTS),
		     BY("class", "Class", TEXT, LABEL_CLASS) },
};

bool jvm_live_build(struct selection *selection, struct document *document, GError **error)
{
	if (!add_table(selection, document, &live_objects))
		document_warn(document,
			      "the profile has no live objects; record it with --jvm=fields");
	return true;
}

bool jvm_fields_build(struct selection *selection, struct document *document, GError **error)
{
	static const struct layout holders = {
		"holders",
		"What holds them",
		"bytes",
		.in_csv = true,
		.sources = { SUM("bytes", "Bytes", BYTES, VALUE_JVM_HELD_SPACE),
			     SUM("references", "References", COUNT, VALUE_JVM_REFERENCES),
			     BY("kind", "Kind", TEXT, LABEL_HOLDER_KIND),
			     BY("holder", "Holder", TEXT, LABEL_HOLDER),
			     BY("class", "Class", TEXT, LABEL_CLASS) },
	};
	struct table *classes;

	jvm_live_build(selection, document, error);
	classes = document->tables->pdata[document->tables->len - 1];
	classes->in_csv = false;
	add_table(selection, document, &holders);
	return true;
}
