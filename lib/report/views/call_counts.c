// SPDX-License-Identifier: MIT
/* The view calls: how often each traced function was entered, and for how long. */
#include "profile/tracing.h"
#include "views/tally.h"
#include "views/views.h"

/* In each amount, @value counts calls and @weight is their time. */
struct traced {
	struct tally tally;
	const char *class_name;
	const char *modifiers;
};

static void add_sample(struct selection *selection, struct traced *by_frame,
		       const struct sample *sample, struct amount amount)
{
	struct frames stack = selection_stack(selection, sample);
	struct traced *callee = &by_frame[stack.frames[0]->index];
	const struct location *called = selection_recorded_stack(selection, sample)->locations[0];

	/* --own charges a library's time to its caller, but a call of the one is none of the other. */
	if (called->index != sample->stack->locations[0]->index) {
		amount.value = 0;
	} else if (stack.frames[0]->function) {
		callee->class_name = callee->class_name ?:
							  label_set_text(sample->labels, LABEL_CLASS);
		callee->modifiers = callee->modifiers ?:
					    label_set_text(sample->labels, LABEL_MODIFIERS);
	}
	amount_add(&callee->tally.self, amount);
	for (unsigned int level = 0; level < stack.depth; level++)
		tally_add_total(&by_frame[stack.frames[level]->index].tally, sample, amount);
}

static struct table *add_table(struct document *document, bool has_modifiers)
{
	struct table *table = document_add_table(document, "calls", "Calls");

	table->in_csv = true;
	table->order = "total_ns";
	table_add_column(table, "calls", "Calls", COLUMN_COUNT);
	table_add_column(table, "total_ns", "Total", COLUMN_NANOSECONDS);
	table_add_column(table, "self_ns", "Self", COLUMN_NANOSECONDS);
	table_add_column(table, "mean_ns", "Per call", COLUMN_NANOSECONDS)->dispensable = DROP_TIME;
	table_add_column(table, "modifiers", has_modifiers ? "Modifiers" : NULL, COLUMN_TEXT)
		->dispensable = DROP_DETAIL;
	table_add_column(table, "class", NULL, COLUMN_TEXT);
	table_add_frame(table);
	return table;
}

static void add_row(struct table *table, const struct frame *frame, const struct traced *traced)
{
	const struct tally *tally = &traced->tally;

	table_add_row(table);
	table_put_number(table, tally->self.value);
	table_put_number(table, tally->total.weight);
	table_put_number(table, tally->self.weight);
	if (tally->self.value > 0)
		table_put_number(table, tally->total.weight / tally->self.value);
	else
		table_put_nothing(table);
	table_put_text(table, traced->modifiers);
	table_put_text(table, traced->class_name);
	table_put_frame(table, frame);
}

bool call_counts_build(struct selection *selection, struct document *document, GError **error)
{
	g_autofree struct traced *by_frame = g_new0(struct traced, selection->frames->len);
	int calls = profile_find_value(selection->profile, VALUE_CALLS);
	int time = profile_find_value(selection->profile, VALUE_CALL_TIME);
	bool has_modifiers = false;
	struct table *table;

	for (unsigned int i = 0; calls >= 0 && time >= 0 && i < selection->passing->len; i++) {
		const struct sample *sample = selection->passing->pdata[i];
		struct amount amount = { sample->values[calls], sample->values[time] };

		if (!amount.value && !amount.weight)
			continue;
		add_sample(selection, by_frame, sample, amount);
		has_modifiers = has_modifiers || label_set_text(sample->labels, LABEL_MODIFIERS);
	}
	table = add_table(document, has_modifiers);
	for (unsigned int i = 0; i < selection->frames->len; i++) {
		const struct frame *frame = selection->frames->pdata[i];

		if (frame->listed && by_frame[i].tally.last)
			add_row(table, frame, &by_frame[i]);
	}
	if (calls >= 0 && time < 0)
		document_warn(document, "the profile has calls but not their times; see them with "
					"'report functions --value calls'");
	else if (calls < 0)
		document_warn(document,
			      "the profile has no calls; record it with --calls or --jvm=exec");
	return true;
}
