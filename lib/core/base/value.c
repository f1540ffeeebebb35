// SPDX-License-Identifier: MIT
#include "base/value.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define KILO 1000ULL
#define MEGA (KILO * KILO)
#define GIGA (KILO * MEGA)

/* Digits past this many after the point are below any unit's resolution. */
#define MAX_FRACTION_SCALE (GIGA * GIGA)

struct unit {
	/* Each spelling stands between bars. The empty one is a number without a unit. */
	const char *spellings;
	uint64_t factor;
};

struct quantity {
	const char *name;
	const char *examples;
	/* Terms add up, as in 1m30s. */
	bool compound;
	/* What is finer than the smallest unit is cut off rather than refused. */
	bool rounds;
	struct unit units[8];
};

static const struct quantity count_quantity = {
	.name = "count",
	.examples = "20, 1k or 0x10",
	.units = { { "||", 1 }, { "|k|", KILO }, { "|m|", MEGA }, { "|g|", GIGA } },
};

static const struct quantity bytes_quantity = {
	.name = "size",
	.examples = "4096, 64k or 16M",
	.rounds = true,
	.units = { { "||b|", 1 },
		   { "|k|kb|kib|", 1ULL << 10 },
		   { "|m|mb|mib|", 1ULL << 20 },
		   { "|g|gb|gib|", 1ULL << 30 },
		   { "|t|tb|tib|", 1ULL << 40 } },
};

static const struct quantity rate_quantity = {
	.name = "rate",
	.examples = "999, 10k or 10kHz",
	.units = { { "||hz|", 1 }, { "|k|khz|", KILO }, { "|m|mhz|", MEGA } },
};

static const struct quantity duration_quantity = {
	.name = "duration",
	.examples = "5s, 100ms or 2m",
	.compound = true,
	.rounds = true,
	.units = { { "|ns|", 1 },
		   { "|us|µs|μs|", KILO },
		   { "|ms|", MEGA },
		   { "||s|sec|secs|second|seconds|", GIGA },
		   { "|m|min|mins|minute|minutes|", 60 * GIGA },
		   { "|h|hr|hour|hours|", 3600 * GIGA },
		   { "|d|day|days|", 86400 * GIGA } },
};

static const struct quantity nanopercent_quantity = {
	.name = "percentage",
	.examples = "5% or 0.5%",
	.rounds = true,
	.units = { { "||%|", GIGA } },
};

/* whole + fraction / scale, kept in integers so that 0.1s is exact. */
struct number {
	uint64_t whole, fraction, scale;
	bool overflowed;
};

static const char *skip_spaces(const char *text)
{
	while (g_ascii_isspace(*text))
		text++;
	return text;
}

static bool scan_number(const char **cursor, struct number *number)
{
	const char *text = *cursor;
	bool hex = !g_ascii_strncasecmp(text, "0x", 2) && g_ascii_isxdigit(text[2]);
	char *end;

	if (!g_ascii_isdigit(text[*text == '.']))
		return false;

	*number = (struct number){ .scale = 1 };
	errno = 0;
	number->whole = g_ascii_strtoull(text, &end, hex ? 16 : 10);
	number->overflowed = errno == ERANGE;
	if (!hex && *end == '.') {
		for (end++; g_ascii_isdigit(*end); end++) {
			if (number->scale == MAX_FRACTION_SCALE)
				continue;
			number->fraction = number->fraction * 10 + (*end - '0');
			number->scale *= 10;
		}
	}
	*cursor = skip_spaces(end);
	return true;
}

/* Returns the unit's factor, or 0 for an unknown unit. */
static uint64_t scan_unit(const char **cursor, const struct quantity *quantity)
{
	size_t length = strcspn(*cursor, "0123456789.| \t\r\n");
	g_autofree char *lower = g_ascii_strdown(*cursor, (gssize)length);
	g_autofree char *spelling = g_strconcat("|", lower, "|", NULL);

	*cursor = skip_spaces(*cursor + length);
	/* Only a number that stands alone may go without a unit. */
	if (!length && **cursor)
		return 0;
	for (const struct unit *unit = quantity->units; unit->spellings; unit++) {
		if (strstr(unit->spellings, spelling))
			return unit->factor;
	}
	return 0;
}

static bool refuse(const char *text, const struct quantity *quantity, GError **error)
{
	return error_usage(error, "'%s' is not a %s; write it like %s", text, quantity->name,
			   quantity->examples);
}

static bool parse(const char *text, const struct quantity *quantity, uint64_t *value,
		  GError **error)
{
	const char *cursor = skip_spaces(text);
	unsigned __int128 total = 0;

	do {
		unsigned __int128 factor;
		struct number number;

		/* In 1m30 the 30 has no unit, and in 1h30 it would not mean seconds. */
		if (total && !cursor[strspn(cursor, "0123456789. ")])
			return refuse(text, quantity, error);
		if (!scan_number(&cursor, &number))
			return refuse(text, quantity, error);
		factor = scan_unit(&cursor, quantity);
		if (!factor)
			return refuse(text, quantity, error);
		if (!quantity->rounds && number.fraction * factor % number.scale)
			return error_usage(error, "'%s' is not a whole number", text);

		total += number.whole * factor + number.fraction * factor / number.scale;
		if (number.overflowed || total > UINT64_MAX)
			return error_usage(error, "'%s' is too large a %s", text, quantity->name);
	} while (*cursor && quantity->compound);

	if (*cursor)
		return refuse(text, quantity, error);
	*value = total;
	return true;
}

bool value_parse_count(const char *text, uint64_t *count, GError **error)
{
	return parse(text, &count_quantity, count, error);
}

bool value_parse_bytes(const char *text, uint64_t *bytes, GError **error)
{
	return parse(text, &bytes_quantity, bytes, error);
}

bool value_parse_rate(const char *text, uint64_t *hz, GError **error)
{
	return parse(text, &rate_quantity, hz, error);
}

bool value_parse_duration(const char *text, uint64_t *ns, GError **error)
{
	return parse(text, &duration_quantity, ns, error);
}

bool value_parse_percent(const char *text, double *percent, GError **error)
{
	uint64_t nanopercent = 0;

	if (!parse(text, &nanopercent_quantity, &nanopercent, error))
		return false;
	*percent = (double)nanopercent / GIGA;
	return true;
}

static bool parse_cpu(char *text, guint64 *cpu)
{
	return g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, VALUE_MAX_CPUS - 1, cpu, NULL);
}

static bool mark_cpu_range(const char *range, bool *chosen)
{
	g_auto(GStrv) ends = g_strsplit(range, "-", 2);
	guint64 first, last;

	if (!ends[0] || !parse_cpu(ends[0], &first) || !parse_cpu(ends[1] ?: ends[0], &last))
		return false;
	for (guint64 cpu = first; cpu <= last; cpu++)
		chosen[cpu] = true;
	return first <= last;
}

GArray *value_parse_cpus(const char *text, GError **error)
{
	g_auto(GStrv) ranges = g_strsplit(text, ",", -1);
	bool chosen[VALUE_MAX_CPUS] = { false };
	bool valid = ranges[0];
	GArray *cpus;

	for (char **range = ranges; valid && *range; range++)
		valid = mark_cpu_range(*range, chosen);
	if (!valid) {
		error_usage(error, "'%s' is not a list of CPUs from 0 to %d; write it like 0-3,8",
			    text, VALUE_MAX_CPUS - 1);
		return NULL;
	}

	cpus = g_array_new(FALSE, FALSE, sizeof(unsigned int));
	for (unsigned int cpu = 0; cpu < VALUE_MAX_CPUS; cpu++) {
		if (chosen[cpu])
			g_array_append_val(cpus, cpu);
	}
	return cpus;
}

bool value_parse_option(const char *option, const char *text, value_parser parser, uint64_t low,
			uint64_t high, const char *limits, uint64_t *value, GError **error)
{
	uint64_t number = 0;

	if (!text)
		return true;
	if (!parser(text, &number, error)) {
		g_prefix_error(error, "%s: ", option);
		return false;
	}
	if (number >= low && number <= high) {
		*value = number;
		return true;
	}
	if (limits)
		return error_usage(error, "%s: '%s' is out of range; give %s", option, text,
				   limits);
	return error_usage(error, "%s: '%s' is out of range; give %" PRIu64 " to %" PRIu64, option,
			   text, low, high);
}
