// SPDX-License-Identifier: MIT
#include "pmu/event_list.h"

#include <string.h>

#include "base/value.h"
#include "kmod/policy.h"
#include "pmu/generic.h"
#include "pmu/probe.h"
#include "pmu/sysfs.h"

#define MAX_RAW_DIGITS 16

/* One event on its way from text. */
struct draft {
	struct profctl_event_choice choice;
	const char *devices;
	/* NULL until they are needed. */
	char **pmus;
	/* The folder of the PMU whose terms apply, or NULL. */
	const char *pmu;
	/* Those terms, as they go into its name. */
	GString *terms;
	/* How the PMU or perf spells its head, and what name= calls it. Either may be NULL. */
	char *spelling, *name;
	uint64_t period;
};

static bool find_numbered(const char *name, struct profctl_event_choice *choice)
{
	for (uint32_t event = 0; event < PROFCTL_EVENT_PMU; event++) {
		if (!g_ascii_strcasecmp(name, profctl_event_name(event, NULL))) {
			choice->event = event;
			return true;
		}
	}
	return false;
}

static bool find_raw(const char *name, struct draft *draft)
{
	const char *digits = name + 1 + (g_ascii_strncasecmp(name, "r0x", 3) ? 0 : 2);
	guint64 config;

	if (g_ascii_tolower(*name) != 'r' || strlen(digits) > MAX_RAW_DIGITS ||
	    !g_ascii_string_to_unsigned(digits, 16, 0, G_MAXUINT64, &config, NULL))
		return false;
	draft->choice.pmu_event = (struct profctl_pmu_event){ .type = PERF_TYPE_RAW,
							      .config = { config } };
	draft->spelling = g_strdup_printf("r%" G_GINT64_MODIFIER "x", config);
	return true;
}

static bool refuse_name(const char *name, GError **error)
{
	g_autofree char *available = probe_available();

	return error_usage(
		error,
		"unknown event '%s'; give cpu-time, wall, off-cpu, page-faults, context-switches or %s%s",
		name, *available ? "one of the PMU's: " : "",
		*available ? available :
			     "with a PMU cycles, instructions, cache-misses or branch-misses");
}

/* @head is what comes before any slash. */
static bool read_head(const char *head, bool has_terms, struct draft *draft, GError **error)
{
	g_autofree char *dashed = g_strdelimit(g_strdup(head), "_ ", '-');

	if (find_numbered(dashed, &draft->choice) || generic_find(dashed, &draft->choice))
		return true;
	draft->choice.event = PROFCTL_EVENT_PMU;
	draft->pmus = sysfs_pmus(draft->devices);
	for (char **pmu = draft->pmus; *pmu; pmu++) {
		draft->pmu = *pmu;
		if (has_terms && !g_ascii_strcasecmp(head, strrchr(*pmu, '/') + 1))
			return true;
		draft->spelling = sysfs_find_event(*pmu, head);
		if (draft->spelling)
			return sysfs_apply(*pmu, head, &draft->choice.pmu_event, error);
	}
	draft->pmu = NULL;
	return find_raw(head, draft) || refuse_name(head, error);
}

static bool read_term(const char *term, struct draft *draft, GError **error)
{
	if (!g_ascii_strncasecmp(term, "period=", strlen("period=")))
		return value_parse_option("period", strchr(term, '=') + 1, value_parse_count, 1,
					  PROFCTL_MAX_PERIOD, NULL, &draft->period, error);
	if (!g_ascii_strncasecmp(term, "name=", strlen("name=")) &&
	    draft->choice.event == PROFCTL_EVENT_PMU) {
		g_free(draft->name);
		draft->name = g_strdup(strchr(term, '=') + 1);
		return true;
	}
	if (!draft->pmu)
		return error_usage(error, "this event has no term '%s'; it takes period=N", term);
	g_string_append_printf(draft->terms, "%s%s", draft->terms->len ? "," : "", term);
	return sysfs_apply(draft->pmu, term, &draft->choice.pmu_event, error);
}

static bool settle_name(const char *head, struct draft *draft, GError **error)
{
	char *field = draft->choice.pmu_event.name;
	g_autofree char *name = NULL;

	if (draft->choice.event != PROFCTL_EVENT_PMU)
		return true;
	if (draft->pmu && !draft->spelling && !draft->terms->len)
		return error_usage(error,
				   "'%s' is a PMU; say what it is to count, as in %s/event=0x11/",
				   head, head);
	if (draft->terms->len && !draft->name)
		name = g_strdup_printf("%s/%s/", draft->spelling ?: head, draft->terms->str);
	else
		name = g_strdup(draft->name ?: draft->spelling ?: field);
	for (const char *at = name; *at; at++) {
		if (!g_ascii_isgraph(*at))
			*name = '\0';
	}
	if (!*name || strlen(name) >= PROFCTL_EVENT_NAME_SIZE)
		return error_usage(
			error,
			"an event's name is 1 to %d ASCII characters without spaces; give it one with name=",
			PROFCTL_EVENT_NAME_SIZE - 1);
	strncpy(field, name, PROFCTL_EVENT_NAME_SIZE - 1);
	return true;
}

static bool settle_period(struct draft *draft, uint64_t fallback, GError **error)
{
	struct profctl_event_choice *choice = &draft->choice;

	if (profctl_policy_is_clock(choice->event))
		return !draft->period ||
		       error_usage(error, "period= is for a counted event; for time, give --rate");
	choice->period = draft->period ?: fallback ?: choice->period;
	if (profctl_policy_is_hardware(choice->event) && choice->period &&
	    choice->period < PROFCTL_MIN_HARDWARE_PERIOD)
		return error_usage(error, "the period of %s is too short; give %d to %llu",
				   profctl_event_name(choice->event, &choice->pmu_event),
				   PROFCTL_MIN_HARDWARE_PERIOD, PROFCTL_MAX_PERIOD);
	return true;
}

static bool read_parts(char **parts, struct draft *draft, GError **error)
{
	const char *head = g_strstrip(parts[0]);
	g_auto(GStrv) terms = g_strsplit(parts[1] ?: "", ",", -1);

	if (parts[1] && !parts[2])
		return error_usage(error, "the terms of '%s' have no '/' at their end", head);
	if (strchr(head, ':') || (parts[1] && *g_strstrip(parts[2])))
		return error_usage(
			error,
			"modifiers such as :u and :p are not supported; leave them out, and select code with --only");
	if (!read_head(head, parts[1], draft, error))
		return false;
	for (char **term = terms; *term; term++) {
		if (!read_term(g_strstrip(*term), draft, error))
			return false;
	}
	return settle_name(head, draft, error);
}

static bool read_event(const char *text, const char *devices, uint64_t period,
		       struct profctl_event_choice *choice, GError **error)
{
	g_autoptr(GString) terms = g_string_new(NULL);
	struct draft draft = { .devices = devices, .terms = terms };
	g_auto(GStrv) parts = g_strsplit(text, "/", 3);
	bool is_read = *parts ? read_parts(parts, &draft, error) :
				error_usage(error,
					    "a name is empty; give some like cycles,instructions");

	is_read = is_read && settle_period(&draft, period, error);
	*choice = draft.choice;
	g_strfreev(draft.pmus);
	g_free(draft.spelling);
	g_free(draft.name);
	return is_read;
}

/* Up to the next comma that is not among terms. */
static size_t event_length(const char *text)
{
	bool is_in_terms = false;
	size_t length = 0;

	for (; text[length] && (is_in_terms || text[length] != ','); length++)
		is_in_terms ^= text[length] == '/';
	return length;
}

/* Each becomes a value of that name, beside these two. */
static bool check_company(const struct profctl_event_choice *events, size_t count, GError **error)
{
	const struct profctl_event_choice *last = &events[count - 1];
	const char *name = profctl_event_name(last->event, &last->pmu_event);

	if (!g_ascii_strcasecmp(name, "samples") || !g_ascii_strcasecmp(name, "cpu") ||
	    (last->event == PROFCTL_EVENT_PMU &&
	     (g_str_has_suffix(name, "-time") ||
	      find_numbered(name, &(struct profctl_event_choice){}))))
		return error_usage(error, "'%s' has another meaning; choose another name", name);
	for (const struct profctl_event_choice *other = events; other < last; other++) {
		if (profctl_policy_times_waits(other->event) ||
		    profctl_policy_times_waits(last->event))
			return error_usage(error, "wall and off-cpu go with no other event");
		if (!g_ascii_strcasecmp(name, profctl_event_name(other->event, &other->pmu_event)))
			return error_usage(error,
					   "%s is there twice, with different terms; give it once",
					   name);
	}
	return true;
}

static bool is_repeat(const struct profctl_event_choice *events, size_t count,
		      const struct profctl_event_choice *event)
{
	for (size_t i = 0; i < count; i++) {
		if (!memcmp(&events[i], event, sizeof(*event)))
			return true;
	}
	return false;
}

size_t event_list_parse(const char *text, const char *devices, uint64_t period,
			struct profctl_event_choice events[PROFCTL_MAX_EVENTS], GError **error)
{
	size_t count = 0;

	do {
		g_autofree char *one = g_strndup(text, event_length(text));
		struct profctl_event_choice event;

		text += strlen(one);
		if (!read_event(one, devices, period, &event, error))
			return 0;
		if (is_repeat(events, count, &event))
			continue;
		if (count == PROFCTL_MAX_EVENTS)
			return error_usage(
				error,
				"too many events at once: the limit is %d; record the rest in another run",
				PROFCTL_MAX_EVENTS);
		events[count++] = event;
		if (!check_company(events, count, error))
			return 0;
	} while (*text++);
	return count;
}
