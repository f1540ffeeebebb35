// SPDX-License-Identifier: MIT
#include "views/ratios.h"

#include <string.h>

#include "formats/display.h"
#include "profile/event_counts.h"
#include "views/tally.h"

/* Indexes of events. */
struct ratio {
	size_t over, under;
};

struct ratios {
	struct event_count events[PROFILE_MAX_VALUES];
	/* One for each event but the first, at that event's index. */
	struct ratio list[PROFILE_MAX_VALUES];
	size_t count;
	/* @count for each frame or module. */
	int64_t *sums;
};

/* An event is divided by the first of its bases that was recorded, or else by the first event. */
static const struct {
	const char *event, *base;
} bases[] = {
	{ "instructions", "cycles" },
	{ "cycles", "cpu" },
	{ "cache-misses", "cache-references" },
	{ "branch-misses", "branches" },
	{ "L1-dcache-load-misses", "L1-dcache-loads" },
	{ "LLC-load-misses", "LLC-loads" },
	{ "LLC-store-misses", "LLC-stores" },
	{ "dTLB-load-misses", "dTLB-loads" },
	{ "stalled-cycles-*", "cycles" },
	{ "*-misses", "instructions" },
};

/* Arm's PMUs have names of their own for these. */
static const char *usual_name(const struct event_count *event)
{
	if (!strcmp(event->name, "inst_retired"))
		return "instructions";
	return strcmp(event->name, "cpu_cycles") ? event->name : "cycles";
}

static bool is_taken(const struct ratios *ratios, size_t before, struct ratio ratio)
{
	for (size_t i = 1; i < before; i++) {
		if (ratios->list[i].over == ratio.over && ratios->list[i].under == ratio.under)
			return true;
	}
	return false;
}

static struct ratio choose_ratio(const struct ratios *ratios, size_t event)
{
	for (size_t rule = 0; rule < G_N_ELEMENTS(bases); rule++) {
		for (size_t other = 0; other < ratios->count; other++) {
			/* The first event has no ratio of its own, so it may be the one on top. */
			struct ratio ways[] = { { event, other }, { other, event } };

			for (size_t way = 0; other != event && way < (other ? 1 : 2); way++) {
				if (g_pattern_match_simple(
					    bases[rule].event,
					    usual_name(&ratios->events[ways[way].over])) &&
				    !strcmp(bases[rule].base,
					    usual_name(&ratios->events[ways[way].under])) &&
				    !is_taken(ratios, event, ways[way]))
					return ways[way];
			}
		}
	}
	return (struct ratio){ event, 0 };
}

static struct ratios plan(const struct profile *profile)
{
	struct ratios ratios = {};

	ratios.count = event_counts_list(profile, ratios.events);
	for (size_t i = 1; i < ratios.count; i++)
		ratios.list[i] = choose_ratio(&ratios, i);
	return ratios;
}

struct ratios *ratios_new(struct selection *selection, enum ratios_key key)
{
	const GPtrArray *keys = key == RATIOS_BY_FRAME ? selection->frames : selection->modules;
	struct ratios ratios = plan(selection->profile);

	if (ratios.count < 2)
		return NULL;
	ratios.sums = g_new0(int64_t, keys->len * ratios.count);
	for (unsigned int i = 0; i < selection->passing->len; i++) {
		const struct sample *sample = selection->passing->pdata[i];
		size_t index = key == RATIOS_BY_FRAME ?
				       selection_stack(selection, sample).frames[0]->index :
				       selection_module(selection,
							sample->stack->locations[0]->mapping)
					       ->index;

		for (size_t event = 0; event < ratios.count; event++)
			ratios.sums[index * ratios.count + event] +=
				sample->values[ratios.events[event].index];
	}
	return g_memdup2(&ratios, sizeof(ratios));
}

void ratios_free(struct ratios *ratios)
{
	if (ratios)
		g_free(ratios->sums);
	g_free(ratios);
}

bool ratios_have_any(const struct ratios *ratios, unsigned int index)
{
	for (size_t i = 0; ratios && i < ratios->count; i++) {
		if (ratios->sums[index * ratios->count + i])
			return true;
	}
	return false;
}

static const char *column_key(struct document *document, const char *start, const char *end)
{
	g_autofree char *joined = g_strconcat(start, end, NULL);
	g_autofree char *key = g_ascii_strdown(joined, -1);

	return document_printf(document, "%s", g_strcanon(key, G_CSET_a_2_z G_CSET_DIGITS, '_'));
}

/* The value "cpu" is time. */
static const char *word_for(const struct event_count *event)
{
	return strcmp(event->name, "cpu") ? event->name : "ns";
}

static enum column_type type_of(const struct event_count *event)
{
	return strcmp(event->name, "cpu") ? COLUMN_COUNT : COLUMN_NANOSECONDS;
}

/* As all columns of time, that of "cpu" ends in its unit. */
static void add_count_column(struct table *table, const char *start,
			     const struct event_count *event, const char *title)
{
	enum column_type type = type_of(event);
	g_autofree char *end = g_strconcat(event->name, type == COLUMN_NANOSECONDS ? "_ns" : "",
					   NULL);

	table_add_column(table, column_key(table->document, start, end), title, type)->dispensable =
		title ? DROP_TIME : 0;
}

static const char *title_of(struct document *document, const struct ratios *ratios, size_t event)
{
	const struct event_count *over = &ratios->events[ratios->list[event].over];
	const struct event_count *under = &ratios->events[ratios->list[event].under];

	if (!strcmp(usual_name(over), "instructions") && !strcmp(usual_name(under), "cycles"))
		return "IPC";
	if (!strcmp(usual_name(over), "cycles") && type_of(under) == COLUMN_NANOSECONDS)
		return "GHz";
	return document_printf(document, "%s/%s", word_for(over), word_for(under));
}

static void add_ratio_column(struct table *table, const struct ratios *ratios, size_t event,
			     const char *title)
{
	const struct ratio *ratio = &ratios->list[event];
	g_autofree char *start = g_strconcat(word_for(&ratios->events[ratio->over]), "_per_", NULL);

	table_add_column(
		table, column_key(table->document, start, word_for(&ratios->events[ratio->under])),
		title, COLUMN_RATIO)
		->dispensable = event > 1 ? DROP_DETAIL : 0;
}

void table_add_ratios(struct table *table, const struct ratios *ratios)
{
	for (size_t i = 1; ratios && i < ratios->count; i++) {
		add_count_column(table, "self_", &ratios->events[i], ratios->events[i].name);
		add_ratio_column(table, ratios, i, title_of(table->document, ratios, i));
	}
}

/*
 * Given the sum of two Poisson counts, the first is binomial. So the interval of its share, as odds, is
 * that of the ratio. Samples at a fixed period vary less than that, so it errs on the wide side.
 */
static struct cell estimate(const struct event_count *over, int64_t above,
			    const struct event_count *under, int64_t below)
{
	double a, b, unit, low, high;
	struct cell cell;

	if (below <= 0 || above < 0 || over->step <= 0 || under->step <= 0)
		return (struct cell){};
	a = (double)above / over->step;
	b = (double)below / under->step;
	unit = over->step * over->scale / (under->step * under->scale);
	share_interval(a / (a + b), a + b, &low, &high);
	cell = cell_real(unit * a / b);
	cell.has_interval = high < 1;
	cell.low = (float)(unit * low / (1 - low));
	cell.high = (float)(unit * high / (1 - high));
	return cell;
}

void table_put_ratios(struct table *table, const struct ratios *ratios, unsigned int index)
{
	for (size_t i = 1; ratios && i < ratios->count; i++) {
		const int64_t *sums = ratios->sums + index * ratios->count;
		struct ratio ratio = ratios->list[i];

		table_put_number(table, sums[i]);
		table_put(table, estimate(&ratios->events[ratio.over], sums[ratio.over],
					  &ratios->events[ratio.under], sums[ratio.under]));
	}
}

static struct cell total_ratio(const struct ratios *ratios, size_t event)
{
	double under = (double)ratios->events[ratios->list[event].under].total;

	return under > 0 ?
		       cell_real((double)ratios->events[ratios->list[event].over].total / under) :
		       (struct cell){};
}

void ratios_describe_totals(const struct profile *profile, struct document *document)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const struct ratios ratios = plan(profile);

	for (size_t i = 0; i < ratios.count; i++) {
		const struct event_count *event = &ratios.events[i];
		struct cell ratio = i ? total_ratio(&ratios, i) : (struct cell){};

		g_string_append_printf(text, "%s%s %s", i ? ", " : "",
				       display_number(document, type_of(event),
						      (int64_t)event->total),
				       event->name);
		if (!ratio.present)
			continue;
		display_cell(g_string_append(text, " ("), COLUMN_RATIO, &ratio);
		g_string_append_printf(text, " %s)", title_of(document, &ratios, i));
	}
	document_add_text(document, NULL, "Events", text->str);
}

void table_add_totals(struct table *table, const struct profile *profile)
{
	const struct ratios ratios = plan(profile);

	for (size_t i = 0; i < ratios.count; i++)
		add_count_column(table, "total_", &ratios.events[i], NULL);
	for (size_t i = 1; i < ratios.count; i++)
		add_ratio_column(table, &ratios, i, NULL);
}

void table_put_totals(struct table *table, const struct profile *profile)
{
	const struct ratios ratios = plan(profile);

	for (size_t i = 0; i < ratios.count; i++)
		table_put_number(table, (int64_t)ratios.events[i].total);
	for (size_t i = 1; i < ratios.count; i++)
		table_put(table, total_ratio(&ratios, i));
}
