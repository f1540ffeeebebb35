// SPDX-License-Identifier: MIT
#include "views/sums.h"

#include <string.h>

#include "formats/display.h"
#include "profile/hash.h"
#include "views/own_column.h"
#include "views/owners.h"
#include "views/tally.h"

#define MAX_COLUMNS 8
#define MAX_LABELS 4
#define DEFAULT_STACKS 5

/* @place and @labels are its key. Texts in a profile are interned, so a pointer stands for one. */
struct group {
	const void *place;
	struct {
		uint64_t is_present;
		uint64_t identity;
	} labels[MAX_LABELS];

	const struct sample *first;
	int64_t values[MAX_COLUMNS];
	struct leader own; /* of the main column, by the nearest own function */
};

typedef const void *place_fn(struct selection *selection, const struct sample *sample, void *data);

static guint group_hash(const void *key)
{
	const struct group *group = key;
	uint64_t hash = hash_pointer(0, group->place);

	for (size_t i = 0; i < MAX_LABELS; i++)
		hash = hash_number(hash, group->labels[i].identity);
	return hash;
}

static gboolean group_equal(const void *left, const void *right)
{
	return !memcmp(left, right, offsetof(struct group, first));
}

static int value_of(const struct sums *sums, size_t column)
{
	return profile_find_value(sums->selection->profile, sums->columns[column].value);
}

static enum column_type type_of(const struct sums *sums, size_t column)
{
	return selection_unit_type(
		sums->selection->profile->value_types[value_of(sums, column)].unit);
}

static size_t main_column(const struct sums *sums)
{
	for (size_t i = 0; sums->columns[i].value; i++) {
		if (value_of(sums, i) == (int)sums->selection->measure.value_index)
			return i;
	}
	return 0;
}

bool sums_check(const struct sums *sums, const char *option, GError **error)
{
	for (size_t i = 0; sums->columns[i].value; i++) {
		if (value_of(sums, i) < 0)
			return error_fail(error, "the profile has no value '%s'; record with %s",
					  sums->columns[i].value, option);
	}
	return true;
}

static void take_labels(struct group *group, const struct sum_label *labels)
{
	for (size_t i = 0; labels && labels[i].key; i++) {
		const struct label *label = label_set_find(group->first->labels, labels[i].key);

		group->labels[i].is_present = label != NULL;
		if (label)
			group->labels[i].identity = (uintptr_t)label->text ?:
									     (uint64_t)label->number;
	}
}

static int heaviest_first(const void *left, const void *right, void *column)
{
	int64_t a = (*(struct group *const *)left)->values[GPOINTER_TO_SIZE(column)];
	int64_t b = (*(struct group *const *)right)->values[GPOINTER_TO_SIZE(column)];

	return (a < b) - (a > b);
}

static void group_free(void *group)
{
	leader_clear(&((struct group *)group)->own);
	g_free(group);
}

/* @place, which gets @data, and @labels may be NULL. */
static GPtrArray *add_up(const struct sums *sums, place_fn *place, void *data,
			 const struct sum_label *labels, bool with_own)
{
	g_autoptr(GHashTable) known = g_hash_table_new(group_hash, group_equal);
	GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
	const GPtrArray *samples = sums->selection->passing;
	int indexes[MAX_COLUMNS];
	size_t count, leading = main_column(sums);

	for (count = 0; sums->columns[count].value; count++)
		indexes[count] = value_of(sums, count);
	for (unsigned int i = 0; i < samples->len; i++) {
		struct group like = { .first = samples->pdata[i] }, *group;
		bool counts = false;

		for (size_t column = 0; column < count; column++)
			counts |= like.first->values[indexes[column]] != 0;
		if (!counts)
			continue;
		like.place = place ? place(sums->selection, like.first, data) : NULL;
		take_labels(&like, labels);
		group = g_hash_table_lookup(known, &like);
		if (!group) {
			group = g_memdup2(&like, sizeof(like));
			g_hash_table_add(known, group);
			g_ptr_array_add(groups, group);
		}
		for (size_t column = 0; column < count; column++)
			group->values[column] += like.first->values[indexes[column]];
		if (with_own)
			leader_add(&group->own,
				   owners_nearest(sums->selection,
						  selection_stack(sums->selection, like.first)),
				   like.first->values[indexes[leading]]);
	}
	g_ptr_array_sort_with_data(groups, heaviest_first, GSIZE_TO_POINTER(leading));
	return groups;
}

void sums_add_totals(const struct sums *sums, const char *title)
{
	g_autoptr(GPtrArray) groups = add_up(sums, NULL, NULL, NULL, false);
	const struct group *all = groups->len ? groups->pdata[0] : &(struct group){};
	g_autoptr(GString) text = g_string_new(NULL);

	for (size_t i = 0; sums->columns[i].value; i++) {
		g_autofree char *what = g_ascii_strdown(sums->columns[i].title, -1);

		document_add_fact(sums->document, sums->columns[i].key, type_of(sums, i),
				  cell_number(all->values[i]));
		g_string_append_printf(text, "%s%s %s", i ? ", " : "", what,
				       display_number(sums->document, type_of(sums, i),
						      all->values[i]));
	}
	document_add_text(sums->document, NULL, title, text->str);
}

static struct table *add_table(const struct sums *sums, const char *name, const char *title)
{
	struct table *table = document_add_table(sums->document, name, title);

	for (size_t i = 0; sums->columns[i].value; i++) {
		const struct sum_column *column = &sums->columns[i];

		table_add_column(table, column->key, column->title, type_of(sums, i))->dispensable =
			column->dispensable;
		if (i == main_column(sums)) {
			table_add_column(table, "percent", "Share", COLUMN_PERCENT)->dispensable =
				DROP_DETAIL;
			table_add_bar(table, sums->selection);
		}
	}
	return table;
}

static void add_row(const struct sums *sums, struct table *table, const struct group *group)
{
	size_t leading = main_column(sums);
	bool is_measure = value_of(sums, leading) == (int)sums->selection->measure.value_index;

	table_add_row(table);
	for (size_t i = 0; sums->columns[i].value; i++) {
		struct amount amount = { group->values[i], group->values[i] };

		table_put_number(table, amount.value);
		if (i != leading)
			continue;
		table_put(table,
			  is_measure ? selection_share(sums->selection, amount) : (struct cell){});
		table_put_bar(table, amount);
	}
}

void table_add_labels(struct table *table, const struct sum_label *labels)
{
	for (; labels && labels->key; labels++)
		table_add_column(table, labels->key, labels->title, labels->type);
}

void table_put_labels(struct table *table, const struct sum_label *labels,
		      const struct label_set *set)
{
	for (; labels && labels->key; labels++) {
		const struct label *label = label_set_find(set, labels->key);

		if (!label)
			table_put_nothing(table);
		else if (labels->type == COLUMN_TEXT)
			table_put_text(table, label->text);
		else
			table_put_number(table, label->number);
	}
}

static const void *innermost_frame(struct selection *selection, const struct sample *sample,
				   void *data)
{
	return selection_stack(selection, sample).frames[0];
}

static struct table *add_groups(const struct sums *sums, struct table *table, bool by_function,
				const struct sum_label *labels)
{
	g_autoptr(GPtrArray) groups = add_up(sums, by_function ? innermost_frame : NULL, NULL,
					     labels, true);
	size_t leading = main_column(sums);

	table_add_labels(table, labels);
	if (by_function)
		table_add_frame(table);
	table_add_own(table);
	for (unsigned int i = 0; i < groups->len; i++) {
		const struct group *group = groups->pdata[i];

		add_row(sums, table, group);
		table_put_labels(table, labels, group->first->labels);
		if (by_function)
			table_put_frame(table, group->place);
		table_put_own(table, &group->own, group->values[leading], group->place);
	}
	table_scale_bars(table);
	return table;
}

struct table *sums_by_function(const struct sums *sums, const struct sum_label *labels)
{
	return add_groups(sums, add_table(sums, "functions", "Functions"), true, labels);
}

struct table *sums_by_labels(const struct sums *sums, const char *name, const char *title,
			     const struct sum_label *labels)
{
	return add_groups(sums, add_table(sums, name, title), false, labels);
}

unsigned int table_add_stack(struct table *table)
{
	unsigned int first = table->columns->len;

	table->fixed = true;
	table_add_column(table, "level", NULL, COLUMN_ID);
	table_add_column(table, NULL, "Line", COLUMN_TEXT);
	table_add_column(table, "file", NULL, COLUMN_TEXT);
	table_add_column(table, "line", NULL, COLUMN_ID);
	table_add_frame(table)->indented = true;
	return first;
}

/* One row of a stack. @file is NULL if @line is 0. */
struct level {
	const struct frame *frame;
	const char *file;
	uint32_t line;
};

static GArray *spell_out(const struct selection *selection, const struct stack *stack)
{
	static const struct frame cut = { .name = "[stack cut]" };
	static const struct frame broken = { .name = "[stack broken]" };
	GArray *levels = g_array_sized_new(false, false, sizeof(struct level), stack->depth + 1);

	for (uint32_t i = 0; i < stack->depth; i++) {
		const struct location *location = stack->locations[i];
		struct frames own = selection_location(selection, location);

		for (unsigned int inlined = 0; inlined < own.depth; inlined++) {
			struct level level = { own.frames[inlined], NULL, 0 };

			if (location->nr_lines && location->lines[inlined].number) {
				level.file = location->lines[inlined].file;
				level.line = location->lines[inlined].number;
			}
			g_array_append_val(levels, level);
		}
	}
	if (stack->end == STACK_CUT || stack->end == STACK_BROKEN)
		g_array_append_vals(
			levels,
			&(struct level){ .frame = stack->end == STACK_CUT ? &cut : &broken }, 1);
	return levels;
}

static void put_level(struct table *table, unsigned int first, unsigned int number,
		      const struct level *level)
{
	g_autofree char *name = level->line ? g_path_get_basename(level->file) : NULL;
	g_autofree char *source = name ? g_strdup_printf("%s:%u", name, level->line) : NULL;

	if (number)
		table_add_row(table)->depth = 1;
	table->next_cell = first;
	table_put_number(table, number);
	table_put_text(table, source);
	table_put_text(table, level->file);
	table_put(table, level->line ? cell_number(level->line) : (struct cell){});
	table_put_frame(table, level->frame);
}

void table_put_stack(struct table *table, unsigned int first, const struct selection *selection,
		     const struct stack *stack)
{
	g_autoptr(GArray) levels = spell_out(selection, stack);

	for (unsigned int i = 0; i < levels->len; i++)
		put_level(table, first, i, &g_array_index(levels, struct level, i));
}

/* A stack as it reads. Its levels are spelled out anew when needed, since there may be millions. */
struct reading {
	const struct selection *selection;
	const struct stack *stack;
};

static guint reading_hash(const void *key)
{
	const struct reading *reading = key;
	g_autoptr(GArray) levels = spell_out(reading->selection, reading->stack);
	uint64_t hash = 0;

	for (unsigned int i = 0; i < levels->len; i++) {
		const struct level *level = &g_array_index(levels, struct level, i);

		hash = hash_number(hash_pointer(hash, level->frame), level->line);
	}
	return hash;
}

static gboolean reading_equal(const void *left, const void *right)
{
	const struct reading *one = left, *other = right;
	g_autoptr(GArray) these = spell_out(one->selection, one->stack);
	g_autoptr(GArray) those = spell_out(other->selection, other->stack);
	bool same = these->len == those->len;

	for (unsigned int i = 0; same && i < these->len; i++) {
		const struct level *a = &g_array_index(these, struct level, i);
		const struct level *b = &g_array_index(those, struct level, i);

		same = a->frame == b->frame && a->file == b->file && a->line == b->line;
	}
	return same;
}

/* The calls of an unrolled loop differ in their addresses alone, which no row shows. */
static const void *first_stack_alike(struct selection *selection, const struct sample *sample,
				     void *readings)
{
	struct reading like = { selection, sample->stack };
	const struct reading *first = g_hash_table_lookup(readings, &like);

	if (first)
		return first->stack;
	g_hash_table_add(readings, g_memdup2(&like, sizeof(like)));
	return sample->stack;
}

void sums_by_stack(const struct sums *sums)
{
	const struct report_options *options = sums->selection->options;
	g_autoptr(GHashTable) readings = g_hash_table_new_full(reading_hash, reading_equal, g_free,
							       NULL);
	g_autoptr(GPtrArray) groups = NULL;
	struct table *table;
	unsigned int first;

	if (options->brief)
		return;
	groups = add_up(sums, first_stack_alike, readings, NULL, false);
	table = add_table(sums, "stacks", "Heaviest stacks");
	first = table_add_stack(table);
	for (unsigned int i = 0; i < MIN(groups->len, options->top ?: DEFAULT_STACKS); i++) {
		const struct group *group = groups->pdata[i];

		add_row(sums, table, group);
		table_put_stack(table, first, sums->selection, group->place);
	}
	table_scale_bars(table);
}
