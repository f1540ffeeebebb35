// SPDX-License-Identifier: MIT
/* The ledgers of a diff, and warnings of what could make it mislead. */
#include <math.h>
#include <string.h>

#include "diff/parts.h"
#include "formats/display.h"
#include "views/head.h"

/* Recordings of no command cost what their length makes them. Closer than this, they are alike. */
#define DURATION_TOLERANCE 0.02

static bool has_text(const GPtrArray *texts, const char *text)
{
	return g_ptr_array_find_with_equal_func((GPtrArray *)texts, text, g_str_equal, NULL);
}

/* What a report of all the side's runs would open with. */
static struct document *side_head(const struct diff *diff, enum side side)
{
	const struct report_options defaults = {};
	g_autoptr(Selection) selection = selection_new(diff->summaries[side], &defaults, NULL);
	struct document *head = document_new("");

	if (diff->summaries[side]->ledger->len)
		head_add_ledger(selection, head, HEAD_NORMAL);
	head_add_notes(selection, head);
	return head;
}

static void add_heads(const struct diff *diff, struct document *document)
{
	g_autoptr(Document) before = side_head(diff, BEFORE);
	g_autoptr(Document) after = side_head(diff, AFTER);
	const struct document *heads[] = { before, after };

	for (enum side side = BEFORE; side < NR_SIDES; side++) {
		const struct document *head = heads[side];
		const char *name = diff_side_name(side);

		if (head->facts->len)
			document_add_text(document, NULL, "Ledger",
					  document_printf(document, "%s, %s", name,
							  g_array_index(head->facts, struct fact, 0)
								  .cell.text));
		for (unsigned int i = 0; i < head->warnings->len; i++)
			document_warn(document, "%s: %s", name, (char *)head->warnings->pdata[i]);
		for (unsigned int i = 0; i < head->hints->len; i++) {
			if (!has_text(document->hints, head->hints->pdata[i]))
				document_hint(document, "%s", (char *)head->hints->pdata[i]);
		}
	}
}

static void warn_of_evidence(const struct diff *diff, struct document *document)
{
	enum evidence evidence = design_evidence(diff->design);

	if (evidence == EVIDENCE_SAMPLING)
		document_warn(document,
			      "with one run a side only the sampling error is known, and not how "
			      "much runs differ anyway; give several, or use 'profctl compare'");
	if (evidence == EVIDENCE_NONE && !diff->options.gates_races)
		document_warn(document,
			      "one run a side does not tell how much %s varies, so there are no "
			      "intervals or verdicts; give several",
			      diff->value.name);
	for (enum side side = BEFORE; evidence == EVIDENCE_RUNS && side < NR_SIDES; side++) {
		if (diff->design[side].runs == 1)
			document_warn(
				document,
				"the one run %s is taken to vary as those of the other side do",
				diff_side_name(side));
	}
}

static bool is_same_recording(const struct diff_run *a, const struct diff_run *b)
{
	return a->side == b->side && !strcmp(a->name, b->name);
}

static void warn_of_repeats(const struct diff *diff, struct document *document)
{
	for (unsigned int i = 0; i < diff->runs->len; i++) {
		for (unsigned int earlier = 0; earlier < i; earlier++) {
			if (!is_same_recording(diff_run(diff, i), diff_run(diff, earlier)))
				continue;
			document_warn(document,
				      "%s is given twice, which makes the intervals too narrow",
				      diff_run(diff, i)->name);
			return;
		}
	}
}

static void warn_of_merges(const struct diff *diff, struct document *document)
{
	const struct diff_run *first = diff_run(diff, 0);

	for (unsigned int i = 1; i < diff->runs->len; i++) {
		const struct diff_run *run = diff_run(diff, i);

		if (run->recordings == first->recordings)
			continue;
		document_warn(document,
			      "each file counts as one run, but %s and %s are sums of %u and %u "
			      "recordings; give the recordings themselves",
			      first->name, run->name, first->recordings, run->recordings);
		return;
	}
}

static void warn_of_settings(const struct diff *diff, struct document *document)
{
	const struct profile *before = diff->summaries[BEFORE], *after = diff->summaries[AFTER];
	double first = (double)before->duration_ns / diff->design[BEFORE].runs;
	double second = (double)after->duration_ns / diff->design[AFTER].runs;

	if (*before->host && *after->host && strcmp(before->host, after->host) != 0)
		document_warn(document, "the sides are from different hosts, %s and %s",
			      before->host, after->host);
	if (!*before->command && !*after->command && *before->scope && fmin(first, second) > 0 &&
	    fabs(second - first) > DURATION_TOLERANCE * first)
		document_warn(document,
			      "the recordings last %s before and %s after; costs compare only if "
			      "both saw the same work",
			      display_number(document, COLUMN_NANOSECONDS, llround(first)),
			      display_number(document, COLUMN_NANOSECONDS, llround(second)));
}

static void warn_of_names(const struct diff *diff, struct document *document)
{
	for (unsigned int i = 0; i < diff->modules->len; i++) {
		const struct diff_module *module = diff->modules->pdata[i];

		if (module->names_differ && module->row->listed)
			document_warn(document,
				      "%s has better names in some runs than in others, so costs "
				      "may seem to move between its functions",
				      module->name);
	}
}

static void warn_of_filters(const struct diff *diff, struct document *document)
{
	const GPtrArray *before = diff->unmatched_filters[BEFORE];
	const GPtrArray *after = diff->unmatched_filters[AFTER];

	for (unsigned int i = 0; i < before->len; i++)
		document_warn(document, "%s%s", has_text(after, before->pdata[i]) ? "" : "before: ",
			      (const char *)before->pdata[i]);
	for (unsigned int i = 0; i < after->len; i++) {
		if (!has_text(before, after->pdata[i]))
			document_warn(document, "after: %s", (const char *)after->pdata[i]);
	}
}

void diff_add_notes(const struct diff *diff, struct document *document)
{
	warn_of_evidence(diff, document);
	warn_of_repeats(diff, document);
	warn_of_merges(diff, document);
	warn_of_settings(diff, document);
	warn_of_names(diff, document);
	warn_of_filters(diff, document);
	add_heads(diff, document);
}
