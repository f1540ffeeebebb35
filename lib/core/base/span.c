// SPDX-License-Identifier: MIT
#include "base/span.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/value.h"

#define NS_PER_US 1000
#define NS_PER_MINUTE (60 * NS_PER_SECOND)
#define NS_PER_HOUR (60 * NS_PER_MINUTE)

/* A century, and a little beyond the year 2096. Sums of such times fit their type. */
#define MAX_DISTANCE_NS (100 * 366 * 24 * NS_PER_HOUR)
#define MAX_DATE_SECONDS INT64_C(4000000000)

#define CLOCK_PATTERN                                              \
	"^(?:(?<date>\\d{4}-\\d\\d-\\d\\d)(?:[ T]+|$))?"           \
	"(?:(?<hour>\\d\\d?)(?=:| *[ap]m)(?::(?<minute>[0-5]\\d)"  \
	"(?::(?<second>[0-5]\\d(?:\\.\\d+)?))?)? *(?<half>[ap]m)?" \
	" *(?<zone>Z|UTC|[+-]\\d\\d:?\\d\\d)?)?$"

static GDateTime *date_of(int64_t ns)
{
	g_autoptr(GDateTime) second = g_date_time_new_from_unix_local(ns / NS_PER_SECOND);

	return g_date_time_add(second, ns % NS_PER_SECOND / NS_PER_US);
}

static int64_t ns_of(GDateTime *date)
{
	return g_date_time_to_unix(date) * NS_PER_SECOND +
	       (int64_t)g_date_time_get_microsecond(date) * NS_PER_US;
}

char *date_format(int64_t ns, const char *format)
{
	g_autoptr(GDateTime) date = date_of(ns);

	return g_date_time_format(date, format);
}

/* "" for a part that was left out. The caller frees it. */
static char *part_of(const GMatchInfo *match, const char *name)
{
	return g_match_info_fetch_named(match, name) ?: g_strdup("");
}

static double number_of(const GMatchInfo *match, const char *name)
{
	g_autofree char *text = part_of(match, name);

	return g_ascii_strtod(text, NULL);
}

/* Negative if there is no such time. */
static int64_t time_of_day(const GMatchInfo *match)
{
	g_autofree char *half = part_of(match, "half");
	int64_t hour = (int64_t)number_of(match, "hour");

	if (*half ? hour < 1 || hour > 12 : hour > 23)
		return -1;
	if (*half)
		hour = hour % 12 + (*half == 'P' ? 12 : 0);
	return hour * NS_PER_HOUR + (int64_t)number_of(match, "minute") * NS_PER_MINUTE +
	       (int64_t)(number_of(match, "second") * NS_PER_SECOND);
}

/* @day is as 2026-01-31, and @zone as Z, +01:00 or "". Negative if there is no such date. */
static int64_t date_on(const char *day, int64_t time, const char *zone)
{
	g_autofree char *text = g_strdup_printf("%sT%02d:%02d:%02d%s", day,
						(int)(time / NS_PER_HOUR),
						(int)(time % NS_PER_HOUR / NS_PER_MINUTE),
						(int)(time % NS_PER_MINUTE / NS_PER_SECOND),
						strcmp(zone, "UTC") ? zone : "Z");
	g_autoptr(GTimeZone) local = g_time_zone_new_local();
	g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(text, local);

	if (!date || (uint64_t)g_date_time_to_unix(date) > MAX_DATE_SECONDS)
		return -1;
	return ns_of(date) + time % NS_PER_SECOND;
}

static bool parse_clock(const GMatchInfo *match, struct moment *moment)
{
	g_autofree char *day = part_of(match, "date"), *zone = part_of(match, "zone");
	int64_t ns = time_of_day(match);

	if (ns >= 0 && *day)
		ns = date_on(day, ns, zone);
	*moment = (struct moment){ *day ? MOMENT_DATE : MOMENT_TIME_OF_DAY, ns };
	return ns >= 0 && (*day || !*zone);
}

static bool parse_distance(char *text, struct moment *moment)
{
	bool is_ago = g_str_has_suffix(text, "AGO");
	uint64_t ns = 0;

	if (is_ago)
		text[strlen(text) - strlen("AGO")] = '\0';
	if (!value_parse_duration(text + (!is_ago && *text == '-'), &ns, NULL))
		return false;
	*moment = (struct moment){ is_ago || *text == '-' ? MOMENT_BEFORE_END : MOMENT_AFTER_START,
				   (int64_t)MIN(ns, MAX_DISTANCE_NS) };
	return true;
}

bool moment_parse(const char *text, struct moment *moment, GError **error)
{
	g_autoptr(GRegex) clock = g_regex_new(CLOCK_PATTERN, G_REGEX_CASELESS | G_REGEX_RAW, 0,
					      NULL);
	g_autofree char *word = g_strstrip(g_ascii_strup(text, -1));
	g_autoptr(GMatchInfo) match = NULL;

	if (!strcmp(word, "NOW")) {
		*moment = (struct moment){ MOMENT_BEFORE_END, 0 };
		return true;
	}
	if (*word && g_regex_match(clock, word, 0, &match) ? parse_clock(match, moment) :
							     parse_distance(word, moment))
		return true;
	return error_usage(
		error,
		"'%s' is no time; give one after the start (2s), one before the end (-60s), "
		"or one by the clock (14:05, 14:05:30, '2026-01-31 14:05', 2026-01-31T13:05Z)",
		text);
}

static bool fail_backwards(GError **error)
{
	return error_usage(error, "--to must be later than --from");
}

bool span_check(const struct span *span, GError **error)
{
	const struct moment *from = &span->from, *to = &span->to;

	if (to->kind == MOMENT_AFTER_START && !to->ns)
		return error_usage(error, "--to: the start itself would leave nothing");
	if (!from->kind || from->kind != to->kind || from->kind == MOMENT_TIME_OF_DAY)
		return true;
	return (from->kind == MOMENT_BEFORE_END ? from->ns > to->ns : from->ns < to->ns) ||
	       fail_backwards(error);
}

static int64_t distance(int64_t ns, struct period period)
{
	return MAX(MAX(period.start - ns, ns - period.end), 0);
}

/* On the last day on which that is inside @near, or else as close to it as can be. */
static int64_t place_time_of_day(int64_t time, struct period near)
{
	g_autoptr(GDateTime) end = date_of(near.end);
	int64_t best = 0;

	for (int days = -1; days <= 1; days++) {
		g_autoptr(GDateTime) date = g_date_time_add_days(end, days);
		g_autofree char *day = g_date_time_format(date, "%F");
		int64_t ns = date_on(day, time, "");

		if (!best || distance(ns, near) <= distance(best, near))
			best = ns;
	}
	return best;
}

static int64_t place_moment(struct moment moment, struct period recording, int64_t otherwise)
{
	switch (moment.kind) {
	case MOMENT_AFTER_START:
		return recording.start + moment.ns;
	case MOMENT_BEFORE_END:
		return recording.end - moment.ns;
	case MOMENT_TIME_OF_DAY:
		return place_time_of_day(moment.ns, recording);
	case MOMENT_DATE:
		return moment.ns;
	default:
		return otherwise;
	}
}

static bool fail_outside(struct period recording, GError **error)
{
	g_autofree char *start = date_format(recording.start, "%F %T");
	g_autofree char *end = date_format(recording.end, "%F %T %Z");

	return error_fail(error, "nothing was recorded in that span; choose one between %s and %s",
			  start, end);
}

bool span_place(const struct span *span, struct period recording, struct period *place,
		GError **error)
{
	bool has_clock = span_has(span, MOMENT_TIME_OF_DAY) || span_has(span, MOMENT_DATE);

	if (has_clock && !recording.start)
		return error_fail(error, "the profile does not say when it was recorded; give "
					 "--from and --to as 2s or -60s");
	place->start = place_moment(span->from, recording, recording.start);
	place->end = place_moment(span->to, recording, INT64_MAX / 2);
	if (span->to.kind == MOMENT_TIME_OF_DAY && span->from.kind >= MOMENT_TIME_OF_DAY)
		place->end = place_time_of_day(span->to.ns,
					       (struct period){ place->start,
								place->start + 23 * NS_PER_HOUR });
	if (span->from.kind && place->end <= place->start)
		return fail_backwards(error);
	return (place->start < recording.end && place->end > recording.start) ||
	       fail_outside(recording, error);
}

struct period period_of_middles(struct period place, int64_t slice_ns)
{
	int64_t lack = MAX(slice_ns - (place.end - place.start), 0);

	return (struct period){ place.start - lack / 2, place.end + (lack - lack / 2) };
}
