// SPDX-License-Identifier: MIT
/*
 * GCC's record is all that its passes would have dumped. Most of what it calls a failure is a step
 * on the way to a success, so the verdicts are picked out by their words.
 */
#include <string.h>

#include <jansson.h>

#include "remarks/gcc_entries.h"

#define END_OF_ATTEMPT "***** Analysis"
#define NOT_VECTORIZED "not vectorized"

/* The vectoriser analyses a loop once for each width of vector, from the widest down. */
struct attempt {
	const char *summary;
	const char *last_step; /* the last failure within a step of the analysis */
	struct source_place cause;
};

struct gcc_reader {
	struct record *record;
	/* Of the scope that is being read. */
	struct attempt first, current, last;
	unsigned int nr_attempts;
	/* Of the last scope that analysed a loop, and of the failure that followed it. */
	struct attempt widest;
	bool ended_alike;
	const char *final_reason;
	struct source_place final_cause;
};

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static uint32_t number_of(const json_t *object, const char *key)
{
	json_int_t number = json_integer_value(json_object_get(object, key));

	return number > 0 && number <= UINT32_MAX ? number : 0;
}

static struct source_place place_of(struct record *record, const json_t *entry)
{
	const json_t *location = json_object_get(entry, "location");

	return (struct source_place){ record_string(record, text_of(location, "file")),
				      number_of(location, "line"), number_of(location, "column") };
}

static uint32_t copy_of(const json_t *entry)
{
	const json_t *chain = json_object_get(entry, "inlining_chain");
	uint32_t copy = json_array_size(chain) ? REMARK_OWN_COPY : 0;

	for (size_t i = 1; i < json_array_size(chain); i++)
		copy = remark_copy_through(
			copy, number_of(json_object_get(json_array_get(chain, i), "site"), "line"));
	return copy;
}

/* From item @first to the end of the line: what is dumped next often ends up in the same entry. */
static char *message_of(const json_t *entry, size_t first)
{
	const json_t *items = json_object_get(entry, "message");
	GString *message = g_string_new(NULL);

	for (size_t i = first; i < json_array_size(items); i++) {
		const json_t *item = json_array_get(items, i);
		const char *text = json_string_value(item);

		if (!text) {
			g_string_append(message, text_of(item, "expr")		      ?:
							 text_of(item, "stmt")	      ?:
							 text_of(item, "symtab_node") ?:
											"");
			continue;
		}
		g_string_append_len(message, text, (gssize)strcspn(text, "\n"));
		if (strchr(text, '\n'))
			break;
	}
	return g_strchug(g_string_free(message, false));
}

static const char *reason_in(struct record *record, const char *message)
{
	if (g_str_has_prefix(message, NOT_VECTORIZED))
		message += strlen(NOT_VECTORIZED);
	return record_sentence(record, message + strspn(message, ",: "));
}

/* Such a summary names only the step that failed. */
static bool is_vague(const char *summary)
{
	return !summary || g_str_has_prefix(summary, "bad ") ||
	       g_str_has_prefix(summary, "unexpected pattern") ||
	       g_str_has_prefix(summary, "can't determine vectorization factor");
}

static void end_attempt(struct gcc_reader *reader)
{
	if (!reader->nr_attempts++)
		reader->first = reader->current;
	reader->last = reader->current;
	reader->current = (struct attempt){};
}

/* The entry for the problem that ends an attempt has a place, but its words are lost. */
static void take_step(struct gcc_reader *reader, const json_t *entry, const char *message,
		      int level)
{
	struct attempt *attempt = &reader->current;

	if (!*message)
		attempt->cause = place_of(reader->record, entry);
	else if (level > 1)
		attempt->last_step = reason_in(reader->record, message);
	else if (!attempt->summary || g_str_has_prefix(message, NOT_VECTORIZED))
		attempt->summary = reason_in(reader->record, message);
}

static void end_scope(struct gcc_reader *reader, const char *name)
{
	if (!reader->nr_attempts)
		end_attempt(reader);
	if (strstr(name, "analyze_loop_nest")) {
		reader->widest = reader->first;
		reader->ended_alike = reader->first.summary == reader->last.summary &&
				      reader->first.cause.line == reader->last.cause.line;
		reader->final_reason = NULL;
	}
	reader->current = (struct attempt){};
	reader->nr_attempts = 0;
}

/*
 * The reason that GCC gives, as with -fopt-info, is that of its last attempt. For floats that is
 * "no vectype", since it has tried vectors of four bytes. The first attempt has the true one.
 */
static void explain_loop(struct gcc_reader *reader, struct remark *remark)
{
	const struct attempt *widest = &reader->widest;

	remark->detail = widest->summary;
	remark->cause = widest->cause;
	if (is_vague(widest->summary) && reader->final_reason &&
	    (reader->ended_alike || !widest->summary)) {
		remark->detail = reader->final_reason;
		remark->cause = reader->final_cause;
	} else if (widest->summary && widest->last_step &&
		   g_str_has_prefix(widest->summary, "bad operation")) {
		remark->detail = widest->last_step;
	}
	reader->widest = (struct attempt){};
	reader->final_reason = NULL;
}

/* The items are "not inlinable: ", the caller, " -> ", the callee, and ", " with the reason. */
static void explain_call(struct record *record, const json_t *entry, struct remark *remark)
{
	const json_t *callee = json_array_get(json_object_get(entry, "message"), 3);
	g_autofree char *rest = message_of(entry, 4);

	remark->callee = record_string(record, text_of(callee, "symtab_node"));
	remark->detail = reason_in(record, rest);
}

static void take_failure(struct gcc_reader *reader, const json_t *entry, const char *message,
			 struct remark *remark)
{
	remark->missed = true;
	if (g_str_has_prefix(message, "couldn't vectorize loop")) {
		remark->kind = REMARK_VECTORIZE;
		explain_loop(reader, remark);
	} else if (g_str_has_prefix(message, "not inlinable:")) {
		remark->kind = REMARK_INLINE;
		explain_call(reader->record, entry, remark);
	} else {
		if (!reader->final_reason) {
			reader->final_reason = reason_in(reader->record, message);
			reader->final_cause = remark->at;
		}
		return;
	}
	record_add(reader->record, remark);
}

static void take_success(struct record *record, const char *message, struct remark *remark)
{
	static const struct {
		const char *words;
		enum remark_kind kind;
		const char *detail; /* NULL for what follows the words */
	} verdicts[] = {
		{ "loop vectorized", REMARK_VECTORIZE, NULL },
		{ "basic block part vectorized", REMARK_PACK, NULL },
		{ "completely unrolled", REMARK_REMOVE, "unrolled completely" },
		{ "turned into non-loop", REMARK_REMOVE, "it never loops" },
		{ "split to 0 loops", REMARK_REMOVE, "replaced by a library call" },
		{ "loop unrolled", REMARK_UNROLL, NULL },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++) {
		const char *found = strstr(message, verdicts[i].words);

		if (!found)
			continue;
		remark->kind = verdicts[i].kind;
		remark->detail = record_sentence(record, verdicts[i].detail ?:
								 found + strlen(verdicts[i].words));
		record_add(record, remark);
		return;
	}
}

static void take_entry(struct gcc_reader *reader, const json_t *entry, int level)
{
	struct record *record = reader->record;
	const char *kind = text_of(entry, "kind") ?: "";
	g_autofree char *message = message_of(entry, 0);
	struct remark remark = {
		.at = place_of(record, entry),
		.symbol = record_string(record, text_of(entry, "function")),
		.copy = copy_of(entry),
	};

	record_mention(record, remark.symbol, remark.at.file);
	if (!strcmp(kind, "success"))
		take_success(record, message, &remark);
	else if (!strcmp(kind, "failure") && level)
		take_step(reader, entry, message, level);
	else if (!strcmp(kind, "failure"))
		take_failure(reader, entry, message, &remark);
	else if (!strcmp(kind, "scope") && !level)
		end_scope(reader, message);
	else if (level && g_str_has_prefix(message, END_OF_ATTEMPT))
		end_attempt(reader);
}

static bool take_generator(struct record *record, const json_t *head, GError **error)
{
	const json_t *generator = json_object_get(head, "generator");

	if (!generator || g_strcmp0(text_of(head, "format"), "1"))
		return error_fail(error,
				  "is not in format 1 of GCC's records, the one that is read");
	record->compiler = COMPILER_GCC;
	record->version = record_sentence(record, text_of(generator, "version") ?: "");
	record->target = record_sentence(record, text_of(generator, "target") ?: "");
	return true;
}

/* Nine in ten entries are notes within a scope. In a string, the quotes would be escaped. */
static bool is_worth_parsing(const GString *text, int level)
{
	return level <= 0 || strstr(text->str, "\"kind\":\"failure\"") ||
	       strstr(text->str, "\"kind\":\"success\"") || strstr(text->str, END_OF_ATTEMPT);
}

static bool visit_entry(const GString *text, int level, void *data, GError **error)
{
	struct gcc_reader *reader = data;
	g_autofree char *valid = NULL;
	json_auto_t *entry = NULL;
	const json_t *location;

	if (!is_worth_parsing(text, level))
		return true;
	/* GCC copies paths and string constants byte for byte. */
	valid = g_utf8_make_valid(text->str, (gssize)text->len);
	entry = json_loads(valid, JSON_ALLOW_NUL, NULL);
	if (!entry)
		return record_damaged(error, "an entry is not valid JSON");
	if (level == GCC_GENERATOR_LEVEL)
		return take_generator(reader->record, entry, error);
	location = json_object_get(entry, "location");
	if (location && !json_is_integer(json_object_get(location, "line")))
		return record_damaged(error, "a line is no whole number");
	take_entry(reader, entry, level);
	return true;
}

bool gcc_record_read(struct record *record, gzFile file, GError **error)
{
	struct gcc_reader reader = { .record = record };

	return gcc_entries_visit(record, file, visit_entry, &reader, error) &&
	       (record->compiler == COMPILER_GCC ||
		record_damaged(error, "it does not name its generator"));
}
