// SPDX-License-Identifier: MIT
/*
 * Pyroscope's errors are those of the Connect protocol: JSON with a code and a message. Limits that
 * share a code differ only in their words, which come from its pkg/validation and pkg/distributor.
 */
#include "watch/pyroscope_answer.h"

#include <string.h>

#include <jansson.h>

#include "formats/display.h"

#define MAX_SHOWN 400
#define INVALID "invalid_argument"

#define CHECK_SECRET "check --auth-file and --tenant"
#define CHECK_URL "check the URL of --push; end it in /ingest for a server that has only that"

/* The first that matches counts. */
static const struct rule {
	long status; /* 0 for any */
	/* What a refusal's message has, or NULL. With a @status, any answer's. */
	const char *words;
	enum push_result result;
	const char *remedy;
} rules[] = {
	{ 401, NULL, PUSH_LATER, CHECK_SECRET },
	{ 403, NULL, PUSH_LATER, CHECK_SECRET },
	{ 404, NULL, PUSH_LATER, CHECK_URL },
	{ 405, NULL, PUSH_LATER, CHECK_URL },
	{ 415, NULL, PUSH_LATER, CHECK_URL },
	{ 413, NULL, PUSH_SMALLER, NULL },
	/* The series that had room were stored. */
	{ 429, "active series limit", PUSH_LATER,
	  "lower --max-series, or raise the server's -ingester.max-global-series-per-tenant" },
	{ 429, NULL, PUSH_BUSY,
	  "lower --rate, or raise the server's -distributor.ingestion-rate-limit-mb" },
	{ 0, "exceeds the samples count limit", PUSH_SMALLER, NULL },
	{ 0, "exceeds the size limit", PUSH_SMALLER, NULL },
	{ 0, "size exceeds limit", PUSH_SMALLER, NULL },
	{ 0, "outside of ingestion window", PUSH_NEVER,
	  "check the clock, or raise the server's -validation.reject-older-than" },
	{ 0, NULL, PUSH_NEVER, NULL },
};

/*
 * Whether the fault is with the profile. A 400 without the code is some proxy's, and is about the
 * settings. /ingest answers 422 to outages as well, and has the true code inside its message.
 */
static bool is_refusal(long status, const char *code, const char *message)
{
	if (status == 422)
		return strstr(message, INVALID ": ");
	return status == 400 && !g_strcmp0(code, INVALID);
}

static struct rule find_rule(long status, const char *code, const char *message)
{
	bool refusal = is_refusal(status, code, message);

	for (const struct rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
		if ((rule->status ? rule->status == status : refusal) &&
		    (!rule->words || strstr(message, rule->words)))
			return *rule;
	}
	return (struct rule){ .result = PUSH_LATER, .remedy = status <= 400 ? CHECK_URL : NULL };
}

static void explain(long status, const char *message, const char *remedy, GError **error)
{
	g_autofree char *start = g_strstrip(g_strndup(message, MAX_SHOWN));
	g_autoptr(GString) shown = g_string_new(NULL);

	display_text(shown, start);
	if (status)
		error_fail(error, "the server answered %ld%s%s%s%s", status, shown->len ? ": " : "",
			   shown->str, remedy ? "; " : "", remedy ?: "");
	else
		error_fail(error, "%s", shown->str);
}

enum push_result pyroscope_judge(long status, const char *body, GError **error)
{
	/* A login page says 200 to anything. */
	bool is_page = body[strspn(body, " \t\r\n")] == '<';
	const char *message;
	struct rule rule;
	json_t *json;

	if (status / 100 == 2 && !is_page)
		return PUSH_DONE;
	json = json_loads(body, 0, NULL);
	message = json_string_value(json_object_get(json, "message")) ?: body;
	rule = find_rule(status, json_string_value(json_object_get(json, "code")), message);
	explain(status, is_page ? "a web page" : message, rule.remedy, error);
	json_decref(json);
	return rule.result;
}
