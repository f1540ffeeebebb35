// SPDX-License-Identifier: MIT
#include "formats/display.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* These reorder the text around them, which could make one name pass for another. */
static bool is_bidi_control(gunichar character)
{
	return (character >= 0x202a && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

static void display_character(GString *out, gunichar character)
{
	GUnicodeType type = g_unichar_type(character);

	if (character == '\n')
		g_string_append(out, "\\n");
	else if (character == '\t')
		g_string_append(out, "\\t");
	else if (type == G_UNICODE_CONTROL)
		g_string_append_printf(out, "\\x%02x", character);
	else if (type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR ||
		 is_bidi_control(character) || character == 0xfffe || character == 0xffff)
		g_string_append_printf(out, "\\u%04x", character);
	else
		g_string_append_unichar(out, character);
}

void display_text(GString *out, const char *text)
{
	g_autofree char *valid = NULL;
	const char *rest = text;

	while (g_ascii_isprint(*rest))
		rest++;
	g_string_append_len(out, text, rest - text);
	if (!*rest)
		return;

	valid = g_utf8_make_valid(rest, -1);
	for (const char *next = valid; *next; next = g_utf8_next_char(next))
		display_character(out, g_utf8_get_char(next));
}

void display_count(GString *out, int64_t count)
{
	char digits[sizeof("-9223372036854775808")];
	int length = snprintf(digits, sizeof(digits), "%" PRId64, count);

	for (int i = 0; i < length; i++) {
		if (i && digits[i - 1] != '-' && (length - i) % 3 == 0)
			g_string_append_c(out, ',');
		g_string_append_c(out, digits[i]);
	}
}

/* Three significant digits. */
static void display_scaled(GString *out, double value, double step, const char *const *units)
{
	const char *const *unit = units;
	int decimals = 0;

	for (; unit[1] && fabs(value) >= 999.5; unit++)
		value /= step;
	if (unit > units && fabs(value) < 99.95)
		decimals = fabs(value) < 9.995 ? 2 : 1;
	if (fabs(value) >= 999.5)
		display_count(out, llround(value));
	else
		g_string_append_printf(out, "%.*f", decimals, value);
	g_string_append_printf(out, " %s", *unit);
}

void display_duration(GString *out, int64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s", NULL };

	if (ns)
		display_scaled(out, (double)ns, 1000, units);
	else
		g_string_append_c(out, '0');
}

static void display_bytes(GString *out, int64_t bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", NULL };

	display_scaled(out, (double)bytes, 1024, units);
}

void display_percent(GString *out, double percent)
{
	if (percent > 0 && percent < 0.05)
		g_string_append(out, "<0.1%");
	else if (percent >= 99.95 && percent < 100)
		g_string_append(out, ">99.9%");
	else
		g_string_append_printf(out, "%.1f%%", percent);
}

static int ratio_decimals(double ratio)
{
	return ratio > 0 ? (int)CLAMP(2 - floor(log10(ratio * 1.0005)), 0, 12) : 0;
}

void display_cell(GString *out, enum column_type type, const struct cell *cell)
{
	if (!cell->present)
		return;
	if (cell->shows_sign && (type >= COLUMN_REAL ? cell->real > 0 : cell->number > 0))
		g_string_append_c(out, '+');
	switch (type) {
	case COLUMN_TEXT:
		display_text(out, cell->text);
		break;
	case COLUMN_COUNT:
		display_count(out, cell->number);
		break;
	case COLUMN_NANOSECONDS:
		display_duration(out, cell->number);
		break;
	case COLUMN_BYTES:
		display_bytes(out, cell->number);
		break;
	case COLUMN_ID:
		g_string_append_printf(out, "%" PRId64, cell->number);
		break;
	case COLUMN_OFFSET:
		g_string_append_printf(out, "0x%" PRIx64, (uint64_t)cell->number);
		break;
	case COLUMN_REAL:
		g_string_append_printf(out, "%.2f", cell->real);
		break;
	case COLUMN_PERCENT:
	case COLUMN_SHARE:
		display_percent(out, cell->real);
		break;
	case COLUMN_RATIO:
		g_string_append_printf(out, "%.*f", ratio_decimals(cell->real), cell->real);
		break;
	case COLUMN_BAR:
		break;
	}
}

void display_margin(GString *out, enum column_type type, const struct cell *cell)
{
	double margin = fmax(cell->high - cell->real, cell->real - cell->low);
	int decimals = type == COLUMN_RATIO ? ratio_decimals(fmax(cell->real, margin)) : 1;

	/* Rounded up, so that a margin never reads as none. */
	g_string_append_printf(out, "%.*f", decimals,
			       ceil(exp10(decimals) * margin) / exp10(decimals));
}

const char *display_number(struct document *document, enum column_type type, int64_t number)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct cell cell = cell_number(number);

	display_cell(text, type, &cell);
	return document_printf(document, "%s", text->str);
}
