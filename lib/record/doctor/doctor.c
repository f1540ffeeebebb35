// SPDX-License-Identifier: MIT
#include "doctor/doctor.h"

#include "formats/text.h"

#define CHECK_WIDTH 12
#define TEXT_INDENT 21

static const char *const verdicts[] = {
	[VERDICT_OK] = "ok",
	[VERDICT_NOTE] = "note",
	[VERDICT_PROBLEM] = "problem",
};

void finding_add(GArray *findings, const char *check, enum verdict verdict, const char *remedy,
		 const char *format, ...)
{
	struct finding finding = { check, verdict, .remedy = g_strdup(remedy) };
	va_list args;

	va_start(args, format);
	finding.text = g_strdup_vprintf(format, args);
	va_end(args);
	g_array_append_val(findings, finding);
}

static void finding_clear(void *data)
{
	struct finding *finding = data;

	g_free(finding->text);
	g_free(finding->remedy);
}

GArray *doctor_examine(char *const *files)
{
	GArray *findings = g_array_new(FALSE, FALSE, sizeof(struct finding));

	g_array_set_clear_func(findings, finding_clear);
	doctor_check_module(findings);
	doctor_check_access(findings);
	doctor_check_symbols(findings, files);
	return findings;
}

unsigned int doctor_count_problems(const GArray *findings)
{
	unsigned int count = 0;

	for (size_t i = 0; i < findings->len; i++)
		count += g_array_index(findings, struct finding, i).verdict == VERDICT_PROBLEM;
	return count;
}

/* A table would cut a command short, and a wrapped one could not be pasted. */
static void write_text(const GArray *findings, const struct output *output)
{
	struct output unwrapped = *output;

	unwrapped.width = 0;
	for (size_t i = 0; i < findings->len; i++) {
		const struct finding *finding = &g_array_index(findings, struct finding, i);
		bool stands_out = finding->verdict == VERDICT_PROBLEM;
		g_autofree char *label = g_strdup_printf("%-*s%s", CHECK_WIDTH, finding->check,
							 verdicts[finding->verdict]);

		text_write_paragraph(label, stands_out ? STYLE_WARNING : STYLE_PLAIN, TEXT_INDENT,
				     finding->text, output);
		if (finding->remedy)
			text_write_paragraph("", STYLE_BOLD, TEXT_INDENT + 2, finding->remedy,
					     &unwrapped);
	}
}

static struct document *tabulate(const GArray *findings)
{
	struct document *document = document_new("doctor");
	struct table *table = document_add_table(document, "checks", NULL);

	table->in_csv = true;
	table_add_column(table, "check", "Check", COLUMN_TEXT);
	table_add_column(table, "verdict", "Verdict", COLUMN_TEXT);
	table_add_column(table, "finding", "Finding", COLUMN_TEXT);
	table_add_column(table, "remedy", "Remedy", COLUMN_TEXT);
	for (size_t i = 0; i < findings->len; i++) {
		const struct finding *finding = &g_array_index(findings, struct finding, i);

		table_add_row(table);
		table_put_text(table, finding->check);
		table_put_text(table, verdicts[finding->verdict]);
		table_put_text(table, finding->text);
		table_put_text(table, finding->remedy);
	}
	return document;
}

void doctor_write(const GArray *findings, const struct format *format, const struct output *output)
{
	g_autoptr(Document) document = tabulate(findings);

	if (format->write_document == text_write)
		write_text(findings, output);
	else
		format->write_document(document, output);
}
