// SPDX-License-Identifier: MIT
/* The facts about a profile: raw for programs, and in a few sentences for people. */
#include "views/head.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/quote.h"
#include "formats/display.h"
#include "profile/scripts.h"
#include "profile/timers.h"
#include "profile/waits.h"
#include "views/leader.h"
#include "views/ratios.h"

static void append_part(GString *text, const char *before, const char *part)
{
	if (*part)
		g_string_append_printf(text, "%s%s%s", text->len ? ", " : "", before, part);
}

static const char *format_start(const struct profile *profile, struct document *document,
				const char *format)
{
	g_autoptr(GDateTime) time =
		g_date_time_new_from_unix_utc((gint64)(profile->start_ns / NS_PER_SECOND));
	g_autofree char *text = g_date_time_format(time, format);

	return profile->start_ns ? document_printf(document, "%s", text) : "";
}

static void describe_sampling(const struct selection *selection, struct document *document)
{
	const struct profile *profile = selection->profile;
	g_autoptr(GString) text = g_string_new(*profile->event ? profile->event : profile->kind);
	double period = (double)profile->period;

	if (profile->period && profile_measures_time(profile)) {
		g_string_append(text, " at ");
		if (period <= NS_PER_SECOND)
			display_count(text, llround(NS_PER_SECOND / period));
		else
			g_string_append_printf(text, "%.2g", NS_PER_SECOND / period);
		g_string_append(text, " Hz");
	} else if (profile->period && selection->measure.ticks) {
		g_string_append(text, " at ");
		display_count(text, (int64_t)profile->period);
		g_string_append(text, " a tick");
	} else if (selection->measure.ticks && profile->recordings > 1) {
		g_string_append(text, " at different rates");
	}
	if (profile->duration_ns) {
		g_string_append(text, text->len ? " for " : "for ");
		display_duration(text, (int64_t)profile->duration_ns);
	}
	if (profile->recordings > 1)
		g_string_append_printf(text, " in %u recordings", profile->recordings);
	append_part(text, "scope: ", profile->scope);
	document_add_text(document, NULL, "Recorded", text->str);
}

static void describe_host(const struct profile *profile, struct document *document)
{
	g_autoptr(GString) text = g_string_new(profile->host);

	append_part(text, "Linux ", profile->kernel_release);
	append_part(text, "", profile->engine);
	document_add_text(document, NULL, "Host", text->str);
	document_add_text(document, NULL, "Started",
			  format_start(profile, document, "%Y-%m-%d %H:%M:%S UTC"));
}

/* Of the ticks for which a stack was sought; empty if there are none. */
static struct cell stack_share(const struct selection *selection, enum stack_end end)
{
	int64_t sought = selection->selected.weight - selection->by_end[STACK_NONE].weight;

	if (!sought || selection->by_end[STACK_UNKNOWN].weight == sought)
		return (struct cell){};
	return cell_real(100 * ((double)selection->by_end[end].weight / (double)sought));
}

static void describe_stacks(const struct selection *selection, struct document *document)
{
	static const char *const words[] = {
		[STACK_COMPLETE] = "complete", [STACK_CUT] = "cut",
		[STACK_BROKEN] = "broken",     [STACK_LOST] = "lost",
		[STACK_UNKNOWN] = "not known",
	};
	g_autoptr(GString) text = g_string_new(NULL);

	for (enum stack_end end = STACK_COMPLETE; end <= STACK_UNKNOWN; end++) {
		struct cell share = stack_share(selection, end);

		if (!share.present || (share.real == 0 && end != STACK_COMPLETE))
			continue;
		g_string_append(text, text->len ? ", " : "");
		display_percent(text, share.real);
		g_string_append_printf(text, " %s", words[end]);
	}
	if (!text->len && selection_has_stacks(selection))
		g_string_assign(text, "the file does not say which are complete");
	else if (!text->len && selection->samples->len)
		g_string_assign(text, "none recorded");
	document_add_text(document, NULL, "Stacks", text->str);
}

static void describe_shares(const struct selection *selection, struct document *document)
{
	const struct measure *measure = &selection->measure;
	g_autoptr(GString) text = g_string_new("of ");

	if (selection->base.value != selection->all.value)
		g_string_append_printf(text, "the selected %s of ",
				       display_number(document, measure->type,
						      selection->base.value));
	g_string_append(text, display_number(document, measure->type, selection->all.value));
	g_string_append_printf(text, "%s%s %s", measure->type == COLUMN_COUNT ? "" : " of",
			       measure->ticks && profile_counter(selection->profile, "idle") ?
				       " non-idle" :
				       "",
			       measure->value_words);
	if (measure->ticks && profile_measures_time(selection->profile))
		g_string_append_printf(text, " (%s)",
				       display_number(document, COLUMN_NANOSECONDS,
						      selection->base.weight));
	else if (measure->ticks)
		g_string_append_printf(text, " (%s %s)",
				       display_number(document, COLUMN_COUNT,
						      selection->base.weight),
				       measure->weight_words);
	if (selection->trials > 0)
		g_string_append(text, ", with 95% intervals");
	if (selection->samples->len)
		document_add_text(document, NULL, "Shares", text->str);
	if (selection->selected.value != selection->base.value)
		document_add_text(document, NULL, "Filter",
				  document_printf(document,
						  "%s of them in or under the chosen code",
						  display_number(document, measure->type,
								 selection->selected.value)));
}

static void describe_states(const struct selection *selection, struct document *document)
{
	struct amount amounts[PROFCTL_THREAD_BLOCKED + 1] = {};
	g_autoptr(GString) text = g_string_new(NULL);

	if (strcmp(selection->profile->event, PROFILE_EVENT_WALL_TIME) != 0 ||
	    !selection->measure.ticks || !selection->samples->len)
		return;
	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];

		amount_add(&amounts[state_of(sample->labels)], selection_amount(selection, sample));
	}
	for (unsigned int state = PROFCTL_THREAD_RUNNING; state_name(state); state++) {
		g_string_append_printf(text, "%s%s %s (", text->len ? ", " : "",
				       display_number(document, COLUMN_NANOSECONDS,
						      amounts[state].weight),
				       state_name(state));
		display_percent(text, selection_share(selection, amounts[state]).real);
		g_string_append_c(text, ')');
	}
	document_add_text(document, NULL, "Threads", text->str);
}

/*
 * The rule cannot know that liblzma is what a user of xz came to see, or that the sources of a
 * program lie among those of its dependencies, as after "cargo install".
 */
static void hint_at_own_code(const struct selection *selection, struct document *document)
{
	int64_t half = selection->selected.weight / 2, outside = 0;
	struct leader library = {};

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		const struct location *leaf =
			stack_shown_leaf(selection_recorded_stack(selection, sample));
		const struct module *module = selection_module(selection, leaf->mapping);
		const struct frame *shown =
			selection_location(selection, sample->stack->locations[0]).frames[0];
		int64_t weight = selection_amount(selection, sample).weight;

		outside += shown == shown->module->outside ? weight : 0;
		if (module->owner == OWNER_LIBRARY)
			leader_add(&library, module->mapping->name, weight);
	}
	if (outside > half) {
		document_hint(
			document,
			"most of this has no caller in your code; name a module, function or source file of yours with --own-code");
	} else if (library.key && library.weight > half) {
		g_autofree char *name = quote_command((char *[]){ (char *)library.key, NULL });

		document_hint(
			document,
			"most of this is in a library; to count that as your own, add --own-code %s",
			name);
	}
	leader_clear(&library);
}

static void describe_charge(const struct selection *selection, struct document *document)
{
	const struct charge_options *charge = &selection->options->charge;
	g_autoptr(GString) text = g_string_new(NULL);

	if (charge->no_inline)
		append_part(text, "", "inlined code to the function that holds it");
	if (charge->own)
		append_part(text, "", "libraries and the kernel to their nearest own caller");
	document_add_text(document, NULL, "Charged", text->str);
	if (charge->own && selection->samples->len && !selection_has_stacks(selection))
		document_warn(
			document,
			"the profile has no stacks, so --own knows no callers; use profctl record, or init --stacks");
	else if (charge->own && !charge->own_code && !charge->library_code &&
		 !selection->options->modules && !selection->options->functions)
		hint_at_own_code(selection, document);
}

static void add_number(struct document *document, const char *key, uint64_t number)
{
	document_add_fact(document, key, COLUMN_COUNT,
			  number ? cell_number((int64_t)number) : (struct cell){});
}

static void add_raw_facts(const struct selection *selection, struct document *document)
{
	const struct profile *profile = selection->profile;

	document_add_text(document, "kind", NULL, profile->kind);
	document_add_text(document, "event", NULL, profile->event);
	document_add_text(document, "command", NULL, profile->command);
	document_add_text(document, "scope", NULL, profile->scope);
	document_add_text(document, "host", NULL, profile->host);
	document_add_text(document, "kernel", NULL, profile->kernel_release);
	document_add_text(document, "engine", NULL, profile->engine);
	document_add_text(document, "start", NULL,
			  format_start(profile, document, "%Y-%m-%dT%H:%M:%SZ"));
	add_number(document, "duration_ns", profile->duration_ns);
	add_number(document, "period", profile->period);
	add_number(document, "recordings", profile->recordings);
	document_add_text(document, "value", NULL, selection->measure.noun);
	document_add_text(document, "unit", NULL,
			  profile->value_types[selection->measure.value_index].unit);
	document_add_fact(document, "total", COLUMN_COUNT, cell_number(selection->base.value));
	document_add_fact(document, "selected", COLUMN_COUNT,
			  cell_number(selection->selected.value));
	document_add_fact(document, "complete_stacks_percent", COLUMN_PERCENT,
			  stack_share(selection, STACK_COMPLETE));
}

void head_build(const struct selection *selection, struct document *document, enum head_size size)
{
	const struct profile *profile = selection->profile;

	document->title = document_printf(document, "profctl %s%s%s", document->name,
					  *profile->command ? ": " : "", profile->command);
	head_add_ledger(selection, document, size);
	if (size != HEAD_BRIEF)
		document_add_text(document, NULL, "Command", profile->command);
	if (size != HEAD_BRIEF || strcmp(profile->event, PROFILE_EVENT_CPU_TIME) != 0)
		describe_sampling(selection, document);
	ratios_describe_totals(profile, document);
	if (size == HEAD_FULL || size == HEAD_LEDGER)
		describe_host(profile, document);
	if (!profile_is_timers(profile)) {
		describe_stacks(selection, document);
		describe_shares(selection, document);
		describe_states(selection, document);
		describe_charge(selection, document);
	}
	add_raw_facts(selection, document);
	head_add_notes(selection, document);
}

void head_hide_shares(struct document *document)
{
	for (unsigned int i = 0; i < document->facts->len; i++) {
		struct column *column = &g_array_index(document->facts, struct fact, i).column;

		if (column->title &&
		    g_strv_contains((const char *const[]){ "Stacks", "Shares", "Filter", NULL },
				    column->title))
			column->title = NULL;
	}
}
