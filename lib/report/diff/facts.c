// SPDX-License-Identifier: MIT
/* What a diff opens with: raw for programs, and in a few sentences for people. */
#include <math.h>

#include "diff/parts.h"
#include "formats/display.h"

const char *diff_side_name(enum side side)
{
	return side == BEFORE ? "before" : "after";
}

static const char *name_verdict(bool is_speed, enum verdict verdict)
{
	if (verdict == VERDICT_MORE)
		return is_speed ? "slower" : "more";
	if (verdict == VERDICT_LESS)
		return is_speed ? "faster" : "less";
	return "inconclusive";
}

const char *diff_verdict_name(const struct diff *diff, enum verdict verdict)
{
	return name_verdict(diff->type == COLUMN_NANOSECONDS || diff->sampled, verdict);
}

const char *diff_figure_verdict(const struct diff_figure *figure, enum verdict verdict)
{
	return name_verdict(figure->type == COLUMN_NANOSECONDS, verdict);
}

static void describe_side(const struct diff *diff, struct document *document, enum side side)
{
	const struct profile *summary = diff->summaries[side];
	g_autoptr(GString) text = g_string_new(NULL);
	unsigned int runs = diff->design[side].runs;

	g_string_printf(text, "%u run%s", runs, runs == 1 ? "" : "s");
	if (*summary->command)
		g_string_append_printf(text, " of %s", summary->command);
	for (unsigned int i = 0; !*summary->command && i < diff->runs->len; i++) {
		if (diff_run(diff, i)->side != side)
			continue;
		g_string_append_printf(text, ": %s%s", diff_run(diff, i)->name,
				       runs > 1 ? ", ..." : "");
		break;
	}
	document_add_text(document, NULL, side == BEFORE ? "Before" : "After", text->str);
}

static void append_growth(GString *text, const char *before, double ratio)
{
	g_string_append_printf(text, "%s%+.1f%%", before, 100 * (ratio - 1));
}

static void describe_change(struct document *document, const char *title, const char *verdict,
			    enum column_type type, const struct change *change)
{
	g_autoptr(GString) text = g_string_new(verdict);

	for (enum side side = BEFORE; side < NR_SIDES; side++)
		g_string_append_printf(
			text, side == BEFORE ? ": from %s" : " to %s",
			display_number(document, type,
				       diff_amount_cell(change->means[side]).number));
	if (isfinite(change->ratio.value))
		append_growth(text, ", ", change->ratio.value);
	if (isfinite(change->ratio.high)) {
		append_growth(text, " (", change->ratio.low);
		append_growth(text, " to ", change->ratio.high);
		g_string_append_c(text, ')');
	}
	document_add_text(document, NULL, title, text->str);
}

static void describe_totals(const struct diff *diff, struct document *document)
{
	const struct change *change = &diff->total.cost.change;

	describe_change(document, "Total", diff_verdict_name(diff, change->verdict), diff->type,
			change);
	for (const struct diff_figure *figure = diff->figures; figure < diff->figures + NR_FIGURES;
	     figure++) {
		change = &figure->row.cost.change;
		if (diff_has_figure(diff, figure))
			describe_change(document, figure->title,
					diff_figure_verdict(figure, change->verdict), figure->type,
					change);
	}
}

static void describe_method(const struct diff *diff, struct document *document)
{
	static const char *const sources[] = {
		[EVIDENCE_SAMPLING] = "the sampling error",
		[EVIDENCE_RUNS] = "the variance between runs",
	};
	const char *source = sources[design_evidence(diff->design)];

	document_add_text(document, NULL, "Costs",
			  document_printf(document, "%s per run, %s callees%s", diff->cost_name,
					  diff->options.inclusive ? "with" : "without",
					  diff->options.report.charge.own &&
							  !diff->options.inclusive ?
						  " other than libraries" :
						  ""));
	if (source)
		document_add_text(document, NULL, "Intervals",
				  document_printf(document, "from %s; 95%% for all rows together",
						  source));
}

static void add_raw_facts(const struct diff *diff, struct document *document)
{
	static const char *const evidence[] = { [EVIDENCE_NONE] = "none",
						[EVIDENCE_SAMPLING] = "sampling",
						[EVIDENCE_RUNS] = "runs" };
	const char *gate = diff->gate_failure.what ? "failed" : "passed";
	bool gated = diff->options.gated;

	document_add_text(document, "kind", NULL, diff->summaries[BEFORE]->kind);
	document_add_text(document, "event", NULL, diff->summaries[BEFORE]->event);
	document_add_text(document, "value", NULL, diff->value.name);
	document_add_text(document, "unit", NULL, diff->value.unit);
	document_add_text(document, "cost", NULL, diff->options.inclusive ? "inclusive" : "self");
	document_add_fact(document, "before_runs", COLUMN_COUNT,
			  cell_number(diff->design[BEFORE].runs));
	document_add_fact(document, "after_runs", COLUMN_COUNT,
			  cell_number(diff->design[AFTER].runs));
	document_add_text(document, "intervals", NULL, evidence[design_evidence(diff->design)]);
	document_add_text(document, "verdict", NULL,
			  diff_verdict_name(diff, diff->total.cost.change.verdict));
	document_add_fact(document, "fail_over_percent", COLUMN_PERCENT,
			  gated ? cell_real(diff->options.fail_over) : (struct cell){});
	document_add_text(document, "gate", NULL, gated ? gate : "");
}

void diff_add_facts(const struct diff *diff, struct document *document)
{
	document->title = document_printf(document, "profctl diff: %s, %s", diff->cost_name,
					  diff_verdict_name(diff, diff->total.cost.change.verdict));
	describe_side(diff, document, BEFORE);
	describe_side(diff, document, AFTER);
	describe_method(diff, document);
	describe_totals(diff, document);
	if (diff->options.gated) {
		g_autofree char *gate = diff_describe_gate(diff);

		document_add_text(document, NULL, "Gate", gate);
	}
	add_raw_facts(diff, document);
}
