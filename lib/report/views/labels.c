// SPDX-License-Identifier: MIT
/* The views that group samples by their labels: programs, processes, threads, cpus, tags, labels. */
#include "views/labels.h"

#include <inttypes.h>

#include "profile/hash.h"
#include "profile/waits.h"
#include "views/commands.h"
#include "views/label_keys.h"
#include "views/leader.h"
#include "views/tally.h"
#include "views/views.h"

#define MAX_KEYS 4
#define MAX_DETAILS 3
/* So many processes of one name bring the table of programs to the default screens. */
#define CROWD 3
/* Rows for each label, where a terminal shows them all. */
#define FEW_VALUES 5

struct grouping {
	const char *name;
	const char *title;
	const char *recorded_by;
	/* Each key is a label's. The last column is text, and marks the row without labels. */
	struct column columns[MAX_KEYS];
	unsigned int count;
	/* Text labels that make no row of their own: a row shows the text that has most of it. */
	struct column details[MAX_DETAILS];
	unsigned int nr_details;
	bool counts_processes;
};

struct group {
	struct cell cells[MAX_KEYS];
	struct amount self;
	int64_t states_ns[PROFCTL_THREAD_BLOCKED + 1];
	struct leader details[MAX_DETAILS];
	GHashTable *pids; /* pointers to the numbers in its labels; NULL if they are not counted */
};

/* Texts are interned, so a cell's bits identify it whichever member they are. */
static guint group_hash(const void *key)
{
	const struct group *group = key;
	uint64_t hash = 0;

	for (size_t i = 0; i < MAX_KEYS; i++)
		hash = hash_number(hash, group->cells[i].number);
	return hash;
}

static gboolean group_equal(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	for (size_t i = 0; i < MAX_KEYS; i++) {
		if (a->cells[i].present != b->cells[i].present ||
		    a->cells[i].number != b->cells[i].number)
			return false;
	}
	return true;
}

static struct group group_of(const struct grouping *grouping, const struct label_set *labels)
{
	struct group group = {};

	for (unsigned int i = 0; i < grouping->count; i++) {
		const struct column *column = &grouping->columns[i];
		const struct label *label = column->key ? label_set_find(labels, column->key) :
							  NULL;

		if (!label || (column->type == COLUMN_TEXT) != (label->text != NULL))
			continue;
		group.cells[i] = cell_number(label->number);
		if (label->text)
			group.cells[i].text = label->text;
	}
	return group;
}

static void group_free(void *data)
{
	struct group *group = data;

	for (size_t i = 0; i < MAX_DETAILS; i++)
		leader_clear(&group->details[i]);
	g_clear_pointer(&group->pids, g_hash_table_unref);
	g_free(group);
}

static struct group *find_group(const struct grouping *grouping, GHashTable *known,
				GPtrArray *groups, const struct label_set *labels)
{
	const struct label *pid = label_set_find(labels, LABEL_PID);
	struct group key = group_of(grouping, labels);
	struct group *group = g_hash_table_lookup(known, &key);

	if (!group) {
		group = g_memdup2(&key, sizeof(key));
		g_hash_table_add(known, group);
		g_ptr_array_add(groups, group);
	}
	if (grouping->counts_processes && pid) {
		group->pids = group->pids ?: g_hash_table_new(g_int64_hash, g_int64_equal);
		g_hash_table_add(group->pids, (void *)&pid->number);
	}
	return group;
}

/* What the samples with one set of labels add up to. */
struct labelled {
	const struct label_set *labels;
	struct amount amount;
};

/* In the order of the samples. There are far fewer sets than samples, so each is searched only once. */
static GArray *tally_label_sets(const struct selection *selection)
{
	g_autofree unsigned int *number_of = g_new0(unsigned int,
						    selection->profile->label_sets->len);
	GArray *sets = g_array_new(false, false, sizeof(struct labelled));

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		unsigned int *number = &number_of[sample->labels->index];

		if (!*number)
			*number = g_array_append_vals(
					  sets, &(struct labelled){ .labels = sample->labels }, 1)
					  ->len;
		amount_add(&g_array_index(sets, struct labelled, *number - 1).amount,
			   selection_amount(selection, sample));
	}
	return sets;
}

static GPtrArray *tally_groups(const struct selection *selection, const struct grouping *grouping)
{
	g_autoptr(GHashTable) known = g_hash_table_new(group_hash, group_equal);
	g_autoptr(GArray) sets = tally_label_sets(selection);
	GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);

	for (unsigned int i = 0; i < sets->len; i++) {
		const struct labelled *set = &g_array_index(sets, struct labelled, i);
		struct group *group = find_group(grouping, known, groups, set->labels);

		amount_add(&group->self, set->amount);
		group->states_ns[state_of(set->labels)] += set->amount.weight;
		for (unsigned int detail = 0; detail < grouping->nr_details; detail++) {
			const struct label *label = label_set_find(set->labels,
								   grouping->details[detail].key);

			leader_add(&group->details[detail], label ? label->text : NULL,
				   set->amount.weight);
		}
	}
	return groups;
}

static unsigned int count_processes(const struct group *group)
{
	return group->pids ? g_hash_table_size(group->pids) : 0;
}

static bool is_labelled(const struct group *group)
{
	return !group_equal(group, &(struct group){});
}

static void put_text(struct table *table, struct selection *selection, const char *key,
		     const char *text)
{
	table_put_focused(table, text,
			  g_strcmp0(key, LABEL_COMMAND) ? (struct focus){} :
							  commands_focus(selection, text));
}

static void put_labels(struct table *table, struct selection *selection,
		       const struct grouping *grouping, const struct group *group)
{
	for (unsigned int i = 0; i < grouping->count; i++) {
		if (grouping->columns[i].type != COLUMN_TEXT)
			table_put(table, group->cells[i]);
		else if (i == grouping->count - 1 && !is_labelled(group))
			table_put_text(table, UNLABELLED);
		else
			table_put_text(table, group->cells[i].text);
	}
	for (unsigned int i = 0; i < grouping->nr_details; i++)
		put_text(table, selection, grouping->details[i].key, group->details[i].key);
}

static bool has_states(const struct selection *selection)
{
	return selection->measure.ticks &&
	       g_str_equal(selection->profile->event, PROFILE_EVENT_WALL_TIME);
}

static void add_state_columns(struct table *table)
{
	table_add_column(table, STATE_RUNNING "_ns", "Running", COLUMN_NANOSECONDS);
	table_add_column(table, STATE_RUNNABLE "_ns", "Runnable", COLUMN_NANOSECONDS);
	table_add_column(table, STATE_BLOCKED "_ns", "Blocked", COLUMN_NANOSECONDS);
}

static struct table *add_table(struct selection *selection, struct document *document,
			       const struct grouping *grouping, const GPtrArray *groups)
{
	struct table *table = document_add_table(document, grouping->name, grouping->title);

	table_add_amount(table, selection, "self", "Self", AMOUNT_MAIN);
	if (has_states(selection))
		add_state_columns(table);
	table_add_bar(table, selection);
	if (grouping->counts_processes)
		table_add_column(table, "processes", "Processes", COLUMN_COUNT);
	g_array_append_vals(table->columns, grouping->columns, grouping->count);
	g_array_append_vals(table->columns, grouping->details, grouping->nr_details);
	for (unsigned int i = 0; i < groups->len; i++) {
		const struct group *group = groups->pdata[i];

		table_add_row(table);
		table_put_amount(table, selection, group->self);
		for (unsigned int state = PROFCTL_THREAD_RUNNING;
		     has_states(selection) && state_name(state); state++)
			table_put_number(table, group->states_ns[state]);
		table_put_bar(table, group->self);
		if (grouping->counts_processes)
			table_put(table, group->pids ? cell_number(count_processes(group)) :
						       (struct cell){});
		put_labels(table, selection, grouping, group);
	}
	table_scale_bars(table);
	return table;
}

static bool build(struct selection *selection, struct document *document,
		  const struct grouping *grouping)
{
	g_autoptr(GPtrArray) groups = tally_groups(selection, grouping);

	add_table(selection, document, grouping, groups)->in_csv = true;
	if (groups->len == 1 && !is_labelled(groups->pdata[0]))
		document_warn(document, "the profile does not tell %s apart; record it with %s",
			      grouping->name, grouping->recorded_by);
	return true;
}

static const struct grouping programs = {
	.name = "programs",
	.title = "Programs",
	.recorded_by = "profctl",
	.columns = { { LABEL_PROCESS, "Program", .type = COLUMN_TEXT } },
	.count = 1,
	.counts_processes = true,
};

bool programs_build(struct selection *selection, struct document *document, GError **error)
{
	return build(selection, document, &programs);
}

struct table *labels_add_crowded_programs(struct selection *selection, struct document *document)
{
	g_autoptr(GPtrArray) groups = tally_groups(selection, &programs);

	for (unsigned int i = 0; i < groups->len; i++) {
		if (is_labelled(groups->pdata[i]) && count_processes(groups->pdata[i]) >= CROWD)
			return add_table(selection, document, &programs, groups);
	}
	return NULL;
}

bool processes_build(struct selection *selection, struct document *document, GError **error)
{
	static const struct grouping processes = {
		.name = "processes",
		.title = "Processes",
		.recorded_by = "profctl",
		.columns = { { LABEL_PID, "PID", .type = COLUMN_ID },
			     { LABEL_PROCESS, "Process", .type = COLUMN_TEXT } },
		.count = 2,
		.details = { { LABEL_CONTAINER, "Container", COLUMN_TEXT,
			       .dispensable = DROP_MODULE },
			     { LABEL_UNIT, "Unit", COLUMN_TEXT, .dispensable = DROP_MODULE },
			     { LABEL_COMMAND, "Command", .type = COLUMN_TEXT } },
		.nr_details = 3,
	};

	return build(selection, document, &processes);
}

bool threads_build(struct selection *selection, struct document *document, GError **error)
{
	static const struct grouping threads = {
		.name = "threads",
		.title = "Threads",
		.recorded_by = "--by thread",
		.columns = { { LABEL_PID, "PID", COLUMN_ID, .dispensable = 1 },
			     { LABEL_PROCESS, "Process", COLUMN_TEXT, .dispensable = 2 },
			     { LABEL_TID, "TID", .type = COLUMN_ID },
			     { LABEL_THREAD, "Thread", .type = COLUMN_TEXT } },
		.count = 4,
	};

	return build(selection, document, &threads);
}

bool cpus_build(struct selection *selection, struct document *document, GError **error)
{
	static const struct grouping cpus = {
		.name = "cpus",
		.title = "CPUs",
		.recorded_by = "--by cpu",
		.columns = { { LABEL_CPU, "CPU", .type = COLUMN_ID },
			     { NULL, "", .type = COLUMN_TEXT } },
		.count = 2,
	};

	return build(selection, document, &cpus);
}

bool tags_build(struct selection *selection, struct document *document, GError **error)
{
	static const struct grouping tags = {
		.name = "tags",
		.title = "Tags",
		.recorded_by = "--hooks",
		.columns = { { LABEL_TAG, "Tag", .type = COLUMN_ID },
			     { NULL, "", .type = COLUMN_TEXT } },
		.count = 2,
	};

	return build(selection, document, &tags);
}

/* One key may have texts in some samples and numbers in others, so it is taken both ways. */
static struct table *add_values(struct selection *selection, struct document *document,
				const char *key)
{
	const struct grouping by_value = {
		.columns = { { key, .type = COLUMN_TEXT }, { key, .type = COLUMN_ID } },
		.count = 2,
	};
	struct table *table = document_add_table(document, "labels",
						 document_printf(document, "Label %s", key));
	g_autoptr(GPtrArray) groups = tally_groups(selection, &by_value);

	table->in_csv = true;
	table_add_amount(table, selection, "self", "Self", AMOUNT_MAIN);
	table_add_bar(table, selection);
	table_add_column(table, "label", NULL, COLUMN_TEXT);
	table_add_column(table, "value", "Value", COLUMN_TEXT);
	for (unsigned int i = 0; i < groups->len; i++) {
		const struct group *group = groups->pdata[i];
		const struct cell *text = &group->cells[0], *number = &group->cells[1];

		table_add_row(table);
		table_put_amount(table, selection, group->self);
		table_put_bar(table, group->self);
		table_put_text(table, key);
		if (text->present)
			put_text(table, selection, key, text->text);
		else if (number->present)
			table_put_text(table,
				       document_printf(document, "%" PRId64, number->number));
		else
			table_put_text(table, UNLABELLED);
	}
	table_scale_bars(table);
	return table;
}

bool labels_build(struct selection *selection, struct document *document, GError **error)
{
	const char *key = selection->options->argument;
	g_autoptr(GPtrArray) keys = NULL;

	if (key)
		return label_keys_check(selection->profile, key, "list", error) &&
		       add_values(selection, document, key);
	keys = label_keys_of(selection->profile);
	for (unsigned int i = 0; i < keys->len; i++)
		add_values(selection, document, keys->pdata[i])->top =
			selection->most_rows == REPORT_ALL_ROWS ? 0 : FEW_VALUES;
	if (!keys->len) {
		add_values(selection, document, "")->title = NULL;
		document_warn(document, "the profile has no labels");
	}
	return true;
}
