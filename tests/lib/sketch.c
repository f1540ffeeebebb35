// SPDX-License-Identifier: MIT
#include "lib/sketch.h"

#include <string.h>

#define MAX_INLINED 8
#define MAX_LABELS 8
#define BUCKET 4

struct sketch {
	struct profile *profile;
	struct profctl_ledger ledger;
	char *event;
	uint64_t period;
};

static struct profile *profile_of(struct sketch *sketch)
{
	if (!sketch->profile)
		sketch->profile = profile_new_ticks(sketch->event ?: PROFILE_EVENT_CPU_TIME,
						    sketch->period ?: 1000000);
	return sketch->profile;
}

static const char *decode(struct profile *profile, const char *text)
{
	g_autofree char *decoded = g_uri_unescape_string(text ?: "", NULL);

	g_assert(decoded);
	return profile_string(profile, decoded);
}

/* Ends @text at the separator, and returns what followed it, or NULL. */
static char *cut(char *text, char separator)
{
	char *found = strchr(text, separator);

	if (found)
		*found++ = '\0';
	return found;
}

static uint64_t number(const char *text)
{
	return text ? g_ascii_strtoull(text, NULL, 0) : 0;
}

static struct mapping *parse_module(struct profile *profile, char *text)
{
	struct mapping like = { .kind = MAPPING_KERNEL, .bucket = BUCKET, .names = NAMES_SYMBOLS };

	like.build_id = cut(text, '#');
	if (strcmp(text, "[kernel]") != 0) {
		like.kind = MAPPING_FILE;
		like.path = decode(profile, text);
	}
	return profile_mapping(profile, &like);
}

static struct line parse_line(struct profile *profile, char *text)
{
	uint32_t line = number(cut(text, ':'));
	const char *file = decode(profile, cut(text, '@') ?: line ? "/src/main.c" : "");
	struct function like = { .name = decode(profile, text), .file = file };

	like.unnamed = g_str_has_prefix(like.name, "fn@0x");
	return (struct line){ .function = profile_function(profile, &like), .number = line };
}

static struct location *parse_frame(struct profile *profile, char *text)
{
	char *functions = cut(text, '!'), *offset = cut(functions, '+');
	uint64_t made_up = *functions ? (g_str_hash(functions) & 0xffffff) * BUCKET : 0;
	enum location_kind kind = *functions || offset ? LOCATION_BUCKET : LOCATION_TOTAL;
	struct line lines[MAX_INLINED];
	size_t first = MAX_INLINED;

	for (char *next; functions && *functions; functions = next) {
		next = cut(functions, '>');
		g_assert(first);
		lines[--first] = parse_line(profile, functions);
	}
	return profile_named_location(profile, parse_module(profile, text), kind,
				      offset ? number(offset) : made_up, lines + first,
				      MAX_INLINED - first);
}

static enum stack_end parse_end(const char *text)
{
	static const char *const names[] = { "none", "complete", "cut", "broken", "lost" };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		if (!strcmp(text, names[i]))
			return i;
	}
	g_error("no stack ends as '%s'", text);
}

static void parse_sample(struct sketch *sketch, char *frames, char *ticks)
{
	struct profile *profile = profile_of(sketch);
	g_autoptr(GPtrArray) stack = g_ptr_array_new();
	struct label labels[MAX_LABELS] = {};
	const struct location *leaf;
	enum stack_end end;
	size_t count = 0;

	for (char *next; frames; frames = next) {
		next = cut(frames, ';');
		g_ptr_array_insert(stack, 0, parse_frame(profile, frames));
	}
	end = stack->len > 1 ? STACK_COMPLETE : STACK_NONE;
	for (char *key = cut(ticks, ' '), *next; key; key = next) {
		char *value;

		next = cut(key, ' ');
		value = cut(key, '=');
		g_assert(value && count < MAX_LABELS);
		if (!strcmp(key, "end"))
			end = parse_end(value);
		else if (g_ascii_isdigit(*value))
			labels[count++] = (struct label){ .key = key, .number = number(value) };
		else
			labels[count++] = (struct label){ .key = key,
							  .text = decode(profile, value) };
	}
	profile_add_ticks(profile,
			  profile_stack(profile, (struct location **)stack->pdata, stack->len, end),
			  profile_labels(profile, labels, count), number(ticks));

	leaf = stack->pdata[0];
	if (leaf->mapping->kind == MAPPING_KERNEL)
		sketch->ledger.kernel += number(ticks);
	else
		sketch->ledger.user += number(ticks);
}

static void parse_directive(struct sketch *sketch, const char *name, char *value)
{
	if (!strcmp(name, "event"))
		sketch->event = value;
	else if (!strcmp(name, "period"))
		sketch->period = number(value);
	else if (!strcmp(name, "command"))
		profile_of(sketch)->command = decode(profile_of(sketch), value);
	else if (!strcmp(name, "slice"))
		profile_of(sketch)->slice_ns = number(value);
	else if (!strcmp(name, "start"))
		profile_of(sketch)->start_ns = number(value);
	else if (!strcmp(name, "duration"))
		profile_of(sketch)->duration_ns = number(value);
	else if (!strcmp(name, "stale"))
		parse_module(profile_of(sketch), value)->stale = true;
	else if (!strcmp(name, "stripped"))
		parse_module(profile_of(sketch), value)->names = NAMES_EXPORTED;
	else if (!strcmp(name, "idle"))
		sketch->ledger.idle = number(value);
	else if (!strcmp(name, "miss"))
		sketch->ledger.miss = number(value);
	else if (!strcmp(name, "dropped"))
		sketch->ledger.dropped = number(value);
	else
		profile_add_counter(profile_of(sketch), name, number(value));
}

struct profile *sketch_parse(const char *text)
{
	g_autofree char *copy = g_strdup(text);
	struct sketch sketch = {};
	struct profctl_ledger *ledger = &sketch.ledger;

	for (char *line = copy, *next; line; line = next) {
		char *rest;

		next = cut(line, '\n');
		rest = cut(line, ' ');
		g_assert(rest || !*line);
		if (*line == '@')
			parse_directive(&sketch, line + 1, rest);
		else if (*line)
			parse_sample(&sketch, line, rest);
	}
	ledger->taken = ledger->user + ledger->kernel + ledger->idle + ledger->miss +
			ledger->dropped;
	if (!profile_counter(profile_of(&sketch), "interrupts"))
		ledger->interrupts = ledger->taken;
	profile_add_ledger(sketch.profile, ledger);
	return sketch.profile;
}
