// SPDX-License-Identifier: MIT
/* The callgrind format, which cachegrind, Xdebug and our own export write too. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "import/call_graph.h"
#include "import/frame_text.h"
#include "import/importers.h"
#include "import/text.h"
#include "profile/hash.h"
#include "profile/tracing.h"
#include "profile/wire.h"

#define UNKNOWN_NAME "???"
#define LABEL_PART "part"
#define NEWEST_VERSION 1
#define STRING_CHUNK_SIZE (64U << 10)

enum creator {
	CREATOR_OTHER,
	CREATOR_CALLGRIND,
	CREATOR_CACHEGRIND,
	CREATOR_PROFCTL,
};

/* Each has its own numbers for names that were given before. */
enum name_space {
	OBJECT_NAMES,
	FILE_NAMES,
	FUNCTION_NAMES,
	NR_NAME_SPACES
};

/* In the order of their columns. */
enum position {
	POSITION_ADDRESS,
	POSITION_BLOCK,
	POSITION_LINE,
	NR_POSITIONS
};

/* The strings are interned, and NULL where none was given. */
struct function_key {
	const char *names[NR_NAME_SPACES];
};

/* A file has one for each dump and thread. */
struct part {
	struct call_graph *graph; /* NULL until its body starts */
	GHashTable *contexts; /* struct function_key -> struct call_context */
	int64_t sums[PROFILE_MAX_VALUES];
	bool is_checked; /* against its last line */
};

struct callgrind {
	struct text_lines lines;
	const char *line;
	GError **error;
	GStringChunk *strings;
	GHashTable *names[NR_NAME_SPACES]; /* by number */

	/* From the headers. */
	enum creator creator;
	const char *engine;
	const char *tick_event;
	char **events;
	unsigned int nr_events;
	bool has_position[NR_POSITIONS];
	struct task_labels task;
	struct label part_label;

	struct intake *intake; /* NULL until the first body starts */
	int calls_index;
	struct part part;
	struct function_key function;
	struct function_key callee;
	struct call_context *context; /* of @function, once it has been needed */
	const char *file; /* of the lines that follow, which may be inlined from another */
	uint64_t position[NR_POSITIONS];
};

static bool bad_line(const struct callgrind *reader, const char *fault)
{
	if (reader->lines.lacks_end)
		return wire_cut_short(reader->error);
	return text_bad_line(reader->error, reader->lines.number, reader->line, fault);
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, TEXT_BLANKS);
}

static bool take_number(const char **text, uint64_t *number)
{
	char *end;

	if (!g_ascii_isdigit(**text))
		return false;
	errno = 0;
	*number = g_ascii_strtoull(*text, &end, g_str_has_prefix(*text, "0x") ? 16 : 10);
	*text = end;
	return !errno;
}

static bool end_word(const char **text)
{
	const char *end = *text;

	*text = skip_blanks(end);
	return *text != end || !*end;
}

/* Each is a number, or is relative to what @position holds: "+N", "-N" or "*". */
static bool take_positions(const struct callgrind *reader, const char **text, uint64_t *position)
{
	for (enum position kind = 0; kind < NR_POSITIONS; kind++) {
		char sign = **text;
		uint64_t number = 0;

		if (!reader->has_position[kind])
			continue;
		*text += sign == '+' || sign == '-' || sign == '*';
		if ((sign != '*' && !take_number(text, &number)) || !end_word(text))
			return false;
		if (g_ascii_isdigit(sign))
			position[kind] = number;
		else
			position[kind] += sign == '-' ? -number : number;
	}
	return true;
}

/* Those that are left out are 0. cg_diff writes negative ones, and cachegrind once wrote dots. */
static bool read_costs(const struct callgrind *reader, const char *text, int64_t *values)
{
	for (unsigned int i = 0; *text; i++) {
		char sign = *text;
		uint64_t number = 0;

		text += sign == '-' || sign == '.';
		if (i == reader->nr_events)
			return bad_line(reader, "has more costs than there are events");
		if ((sign != '.' && !take_number(&text, &number)) || number > INT64_MAX ||
		    !end_word(&text))
			return bad_line(reader, "has a cost that is no whole number, or too large");
		values[i] = sign == '-' ? -(int64_t)number : (int64_t)number;
	}
	return true;
}

static bool is_our_ticks(const struct callgrind *reader)
{
	return reader->creator == CREATOR_PROFCTL && reader->nr_events == 2 &&
	       !strcmp(reader->events[0], "ticks");
}

static struct intake *new_intake(struct callgrind *reader)
{
	bool is_exact = reader->creator == CREATOR_CALLGRIND ||
			reader->creator == CREATOR_CACHEGRIND;
	struct value_type types[PROFILE_MAX_VALUES];
	struct profile *profile;

	reader->calls_index = -1;
	if (is_our_ticks(reader) && !reader->tick_event && !strcmp(reader->events[1], "ns"))
		return intake_new_timed();
	if (is_our_ticks(reader))
		return intake_new(profile_new_ticks(reader->tick_event ?: reader->events[1], 0));
	for (unsigned int i = 0; i < reader->nr_events; i++)
		types[i] = (struct value_type){ reader->events[i], "count" };
	profile = profile_new(is_exact ? PROFILE_KIND_EXACT : "", types, reader->nr_events);
	if (reader->creator != CREATOR_PROFCTL && reader->creator != CREATOR_CACHEGRIND &&
	    profile_find_value(profile, VALUE_CALLS) < 0)
		reader->calls_index = profile_add_value_type(
			profile, &(struct value_type){ VALUE_CALLS, "count" });
	return intake_new(profile);
}

static guint function_key_hash(const void *key)
{
	const char *const *names = ((const struct function_key *)key)->names;

	return hash_pointer(hash_pointer(hash_pointer(0, names[OBJECT_NAMES]), names[FILE_NAMES]),
			    names[FUNCTION_NAMES]);
}

static gboolean function_key_equal(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct function_key));
}

static bool start_part(struct callgrind *reader)
{
	if (reader->part.graph)
		return true;
	if (!reader->nr_events)
		return bad_line(reader, "comes before the line 'events:'");
	/* cachegrind alone does not sign its files. */
	if (!reader->engine && reader->task.command && !strcmp(reader->events[0], "Ir")) {
		reader->creator = CREATOR_CACHEGRIND;
		reader->engine = "cachegrind";
	}
	if (!reader->intake)
		reader->intake = new_intake(reader);
	reader->part = (struct part){
		.graph = call_graph_new(reader->intake, reader->calls_index),
		.contexts = g_hash_table_new_full(function_key_hash, function_key_equal, g_free,
						  NULL),
	};
	reader->context = NULL;
	return true;
}

static void free_part(struct part *part)
{
	g_clear_pointer(&part->graph, call_graph_free);
	g_clear_pointer(&part->contexts, g_hash_table_unref);
}

static bool finish_part(struct callgrind *reader)
{
	const struct label *label = reader->part_label.key ? &reader->part_label : NULL;
	bool finished;

	if (!reader->part.graph)
		return true;
	if (reader->creator != CREATOR_OTHER && !reader->part.is_checked)
		return wire_cut_short(reader->error);
	finished = call_graph_finish(reader->part.graph,
				     task_labels_intern(reader->intake, &reader->task, label),
				     reader->error);
	free_part(&reader->part);
	return finished;
}

static const char *known(const char *name)
{
	return name && strcmp(name, UNKNOWN_NAME) != 0 ? name : "";
}

/* callgrind's "NAME'2'CALLER'CALLER". In Rust's names an apostrophe may also start a lifetime. */
static void split_name(struct callgrind *reader, const char *name, struct call_context *context)
{
	const char *rest = name;
	g_autofree char *symbol = NULL;
	uint64_t level;

	while (*rest && (reader->creator != CREATOR_CALLGRIND || *rest != '\'' || rest == name ||
			 strchr("<& ", rest[-1])))
		rest++;
	symbol = g_strndup(name, rest - name);
	context->symbol = g_string_chunk_insert_const(reader->strings, symbol);
	context->named_callers = rest;
	rest += !!*rest;
	if (take_number(&rest, &level) && (!*rest || *rest == '\'') &&
	    !g_str_has_prefix(context->named_callers, "'0x")) {
		context->is_recursion = true;
		context->named_callers = rest;
	}
}

/* Only callgrind's own addresses are those of instructions. Ours are those of buckets. */
static struct mapping *find_module(const struct callgrind *reader, const char *path)
{
	struct mapping like = { .kind = MAPPING_FILE,
				.path = path,
				.bucket = 1,
				.unidentified = true };

	if (reader->creator != CREATOR_CALLGRIND || !reader->has_position[POSITION_ADDRESS])
		return intake_module(reader->intake, path);
	return profile_mapping(reader->intake->profile, &like);
}

static struct call_context *find_context(struct callgrind *reader, const struct function_key *key)
{
	struct call_context *context = g_hash_table_lookup(reader->part.contexts, key);
	struct function like = { .file = known(key->names[FILE_NAMES]) };
	g_autofree char *unnamed = NULL;
	struct mapping *mapping;
	const char *rest;
	uint64_t address;

	if (context)
		return context;
	context = call_graph_add_context(reader->part.graph);
	g_hash_table_insert(reader->part.contexts, g_memdup2(key, sizeof(*key)), context);
	split_name(reader, known(key->names[FUNCTION_NAMES]), context);
	like.name = rest = context->symbol;
	if (g_str_has_prefix(rest, "0x") && take_number(&rest, &address) && !*rest)
		like.name = unnamed = g_strdup_printf("fn@0x%" PRIx64, address);
	like.unnamed = g_str_has_prefix(like.name, "fn@0x");
	mapping = find_module(reader, known(key->names[OBJECT_NAMES]));
	context->whole = intake_locate(reader->intake, mapping, &like, 0);
	return context;
}

static struct location *locate(struct callgrind *reader, const uint64_t *position)
{
	uint64_t address = reader->has_position[POSITION_ADDRESS] ? position[POSITION_ADDRESS] : 0;
	struct line line = { .file = known(reader->file) };
	struct location *location;
	struct mapping *mapping;

	if (!reader->context)
		reader->context = find_context(reader, &reader->function);
	mapping = reader->context->whole->mapping;
	line.function = reader->context->whole->lines[0].function;
	if (*line.file && position[POSITION_LINE] && position[POSITION_LINE] <= UINT32_MAX) {
		line.number = position[POSITION_LINE];
		mapping->names = NAMES_LINES;
	}
	location = profile_named_location(reader->intake->profile, mapping,
					  address ? LOCATION_BUCKET : LOCATION_TOTAL, address,
					  &line, 1);
	location->address = address;
	return location;
}

static bool read_cost_line(struct callgrind *reader, uint64_t *position, int64_t *values)
{
	const char *text = reader->line;

	if (!take_positions(reader, &text, position))
		return bad_line(reader, "does not start with the positions that the header names");
	if (!reader->function.names[FUNCTION_NAMES])
		return bad_line(reader, "comes before any line 'fn='");
	return read_costs(reader, text, values);
}

static bool read_own_cost(struct callgrind *reader)
{
	int64_t values[PROFILE_MAX_VALUES] = {};
	struct part *part = &reader->part;
	struct location *place;

	if (!read_cost_line(reader, reader->position, values))
		return false;
	place = locate(reader, reader->position);
	if (!call_graph_add_cost(part->graph, reader->context, place, values, reader->error))
		return false;
	for (unsigned int i = 0; i < reader->nr_events; i++)
		part->sums[i] += values[i];
	part->is_checked = false;
	return true;
}

/*
 * The line after a call or a jump says where that is. By the manual later positions are relative to
 * it, but callgrind itself goes on from the last line that had a cost of its own.
 */
static bool read_source_line(struct callgrind *reader, uint64_t *position, int64_t *values)
{
	reader->line = text_take_line(&reader->lines);
	if (!reader->line)
		return wire_cut_short(reader->error);
	memcpy(position, reader->position, sizeof(reader->position));
	if (!read_cost_line(reader, position, values))
		return false;
	if (reader->creator != CREATOR_CALLGRIND)
		memcpy(reader->position, position, sizeof(reader->position));
	return true;
}

static bool read_call(struct callgrind *reader, const char *text)
{
	struct function_key callee = reader->callee;
	int64_t values[PROFILE_MAX_VALUES] = {};
	uint64_t position[NR_POSITIONS], count;
	struct location *site;

	if (!take_number(&text, &count) || count > INT64_MAX)
		return bad_line(reader, "does not say how many calls there were");
	if (!callee.names[FUNCTION_NAMES])
		return bad_line(reader, "comes before any line 'cfn='");
	if (!read_source_line(reader, position, values))
		return false;
	if (!callee.names[OBJECT_NAMES])
		callee.names[OBJECT_NAMES] = reader->function.names[OBJECT_NAMES];
	if (!callee.names[FILE_NAMES])
		callee.names[FILE_NAMES] = reader->file;
	reader->callee.names[OBJECT_NAMES] = reader->callee.names[FILE_NAMES] = NULL;
	site = locate(reader, position);
	return call_graph_add_call(reader->part.graph, reader->context, site,
				   find_context(reader, &callee), (int64_t)count, values,
				   reader->error);
}

static bool read_jump(struct callgrind *reader)
{
	int64_t values[PROFILE_MAX_VALUES];
	uint64_t position[NR_POSITIONS];

	/* The manual's grammar has no such line, so other writers may have none. */
	return reader->creator != CREATOR_CALLGRIND || read_source_line(reader, position, values);
}

static bool is_name_number(const char *text)
{
	return text[0] == '(' && g_ascii_isdigit(text[1]);
}

/* "NAME", "(NUMBER) NAME", or "(NUMBER)" once that has been given. */
static bool read_name(struct callgrind *reader, enum name_space space, const char *text,
		      const char **name)
{
	uint64_t number;

	if (!is_name_number(text)) {
		*name = g_string_chunk_insert_const(reader->strings, text);
		return true;
	}
	text++;
	if (!take_number(&text, &number) || *text != ')')
		return bad_line(reader, "has no ')' after the number of a name");
	text = skip_blanks(text + 1);
	if (is_name_number(text) && reader->creator == CREATOR_CALLGRIND)
		return error_fail(
			reader->error,
			"line %u has a name that is made of the numbers of others; run callgrind without --compress-mangled=yes",
			reader->lines.number);
	if (*text)
		g_hash_table_insert(reader->names[space], GSIZE_TO_POINTER(number),
				    g_string_chunk_insert_const(reader->strings, text));
	if (g_hash_table_size(reader->names[space]) > WIRE_MAX_STRINGS)
		return wire_too_large(reader->error, WIRE_MAX_STRINGS, "strings");
	*name = g_hash_table_lookup(reader->names[space], GSIZE_TO_POINTER(number));
	return *name || bad_line(reader, "refers to a name that has not been given");
}

static bool has_key(const struct callgrind *reader, const char *key)
{
	return g_str_has_prefix(reader->line, key);
}

static bool read_specification(struct callgrind *reader, const char *text)
{
	const char **function = reader->function.names, **callee = reader->callee.names, *unused;
	const struct {
		const char *key;
		enum name_space space;
		const char **name;
	} keys[] = {
		{ "ob=", OBJECT_NAMES, &function[OBJECT_NAMES] },
		{ "fl=", FILE_NAMES, &function[FILE_NAMES] },
		{ "fn=", FUNCTION_NAMES, &function[FUNCTION_NAMES] },
		{ "fi=", FILE_NAMES, &reader->file },
		{ "fe=", FILE_NAMES, &reader->file },
		{ "cob=", OBJECT_NAMES, &callee[OBJECT_NAMES] },
		{ "cfi=", FILE_NAMES, &callee[FILE_NAMES] },
		{ "cfl=", FILE_NAMES, &callee[FILE_NAMES] },
		{ "cfn=", FUNCTION_NAMES, &callee[FUNCTION_NAMES] },
		/* These matter only in that they may be the first to give a name. */
		{ "jfi=", FILE_NAMES, &unused },
		{ "jfn=", FUNCTION_NAMES, &unused },
		{ "frfn=", FUNCTION_NAMES, &unused },
	};

	if (has_key(reader, "calls="))
		return read_call(reader, text);
	if (has_key(reader, "jump=") || has_key(reader, "jcnd="))
		return read_jump(reader);
	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
		if (!has_key(reader, keys[i].key))
			continue;
		if (!read_name(reader, keys[i].space, text, keys[i].name))
			return false;
		if (keys[i].name == &function[keys[i].space]) {
			reader->context = NULL;
			reader->file = function[FILE_NAMES];
		}
		return true;
	}
	return bad_line(reader, "is of no kind that the format has");
}

static bool check_totals(struct callgrind *reader, const char *text)
{
	int64_t totals[PROFILE_MAX_VALUES] = {};

	if (!start_part(reader) || !read_costs(reader, text, totals))
		return false;
	reader->part.is_checked = true;
	return !memcmp(totals, reader->part.sums, sizeof(totals)) ||
	       bad_line(reader, "is not the sum of the costs before it");
}

static bool read_events(struct callgrind *reader, const char *text)
{
	g_auto(GStrv) events = g_regex_split_simple("[ \t]+", text, G_REGEX_RAW, 0);

	if (g_strv_length(events) > PROFILE_MAX_VALUES)
		return wire_too_large(reader->error, PROFILE_MAX_VALUES, "events");
	if (reader->intake &&
	    !g_strv_equal((const char *const *)events, (const char *const *)reader->events))
		return error_fail(
			reader->error,
			"the part at line %u has other events than the first; give each part a file of its own",
			reader->lines.number);
	g_strfreev(reader->events);
	reader->events = g_steal_pointer(&events);
	reader->nr_events = g_strv_length(reader->events);
	return true;
}

static void read_creator(struct callgrind *reader, const char *text)
{
	reader->engine = text;
	if (g_str_has_prefix(text, "callgrind-"))
		reader->creator = CREATOR_CALLGRIND;
	else if (!strcmp(text, "profctl"))
		reader->creator = CREATOR_PROFCTL;
}

/* valgrind numbers threads from 1, which is not the kernel's ID of them. */
static void read_thread(struct callgrind *reader, const char *text)
{
	g_autofree char *name = g_strconcat("thread ", text, NULL);

	reader->task.thread = g_string_chunk_insert_const(reader->strings, name);
}

/* Keys that we do not know are for other readers. */
static bool read_header(struct callgrind *reader, const char *text)
{
	int64_t number = g_ascii_strtoll(text, NULL, 10);

	if (has_key(reader, "totals:") ||
	    (has_key(reader, "summary:") && reader->creator == CREATOR_CACHEGRIND))
		return check_totals(reader, text);
	if (has_key(reader, "summary:"))
		return true;
	if (!finish_part(reader))
		return false;
	if (has_key(reader, "events:"))
		return read_events(reader, text);
	if (has_key(reader, "version:") && number > NEWEST_VERSION)
		return error_fail(reader->error,
				  "the file has a newer format (version %" PRId64
				  " of callgrind's); upgrade profctl",
				  number);
	if (has_key(reader, "positions:")) {
		reader->has_position[POSITION_ADDRESS] = strstr(text, "instr");
		reader->has_position[POSITION_BLOCK] = strstr(text, "bb");
		reader->has_position[POSITION_LINE] = strstr(text, "line");
	} else if (has_key(reader, "creator:")) {
		read_creator(reader, text);
	} else if (has_key(reader, "cmd:") && *text) {
		reader->task.command = text;
	} else if (has_key(reader, "pid:")) {
		reader->task.pid = number;
	} else if (has_key(reader, "thread:")) {
		read_thread(reader, text);
	} else if (has_key(reader, "part:")) {
		reader->part_label = (struct label){ LABEL_PART, .number = number };
	} else if (has_key(reader, "desc: Event: ")) {
		reader->tick_event = text + strlen("Event: ");
	}
	return true;
}

static bool read_line(struct callgrind *reader)
{
	const char *line = reader->line, *sign = line + strspn(line, G_CSET_a_2_z);

	if (*line == '#')
		return true;
	if (sign > line && *sign == ':')
		return read_header(reader, skip_blanks(sign + 1));
	if (!start_part(reader))
		return false;
	if (sign > line && *sign == '=')
		return read_specification(reader, skip_blanks(sign + 1));
	return read_own_cost(reader);
}

/* Ticks that all weigh the same have a period, and one that is not a whole number is none. */
static void find_period(struct profile *profile)
{
	int64_t period = 0;

	for (unsigned int i = 0; i < profile->samples->len; i++) {
		const int64_t *values = ((const struct sample *)profile->samples->pdata[i])->values;

		if (values[0] <= 0 || values[1] <= 0 || values[1] % values[0] ||
		    (period && values[1] / values[0] != period))
			return;
		period = values[1] / values[0];
	}
	profile->period = period;
}

static void describe(const struct callgrind *reader, struct profile *profile)
{
	g_autoptr(GString) others = g_string_new(NULL);

	profile->engine = profile_string(profile, reader->engine);
	profile->command = profile_string(profile, reader->task.command);
	if (!strcmp(profile->kind, PROFILE_KIND_TICKS)) {
		find_period(profile);
		return;
	}
	for (uint32_t i = 1; i < profile->nr_values; i++)
		g_string_append_printf(others, "%s%s", i > 1 ? ", " : "",
				       profile->value_types[i].name);
	if (others->len)
		profile_add_note(profile, NOTE_HINT, NULL, "beside %s, --value shows %s",
				 profile->value_types[0].name, others->str);
}

static struct profile *read_lines(struct callgrind *reader)
{
	while ((reader->line = text_take_line(&reader->lines))) {
		if (!read_line(reader))
			return NULL;
	}
	/* It ends in the header of a part. */
	if (!reader->part.graph && (!reader->intake || reader->creator != CREATOR_OTHER)) {
		wire_cut_short(reader->error);
		return NULL;
	}
	if (!finish_part(reader))
		return NULL;
	describe(reader, reader->intake->profile);
	return intake_finish(reader->intake, reader->error);
}

static struct profile *read_callgrind(struct stream *stream, GError **error)
{
	g_autofree char *text = text_read(stream, WIRE_MAX_SIZE, error);
	struct callgrind reader = { .lines.rest = text,
				    .error = error,
				    .has_position[POSITION_LINE] = true };
	struct profile *profile;

	if (!text)
		return NULL;
	reader.strings = g_string_chunk_new(STRING_CHUNK_SIZE);
	for (enum name_space space = 0; space < NR_NAME_SPACES; space++)
		reader.names[space] = g_hash_table_new(NULL, NULL);
	profile = read_lines(&reader);
	free_part(&reader.part);
	g_clear_pointer(&reader.intake, intake_free);
	g_strfreev(reader.events);
	for (enum name_space space = 0; space < NR_NAME_SPACES; space++)
		g_hash_table_unref(reader.names[space]);
	g_string_chunk_free(reader.strings);
	return profile;
}

/* The mark in the first line is optional, but the header must name the events. */
static bool recognises_callgrind(const uint8_t *head, size_t size)
{
	g_autofree char *text = text_of_head(head, size);
	struct text_lines lines = { .rest = text };
	const char *line;

	while (text && (line = text_take_line(&lines))) {
		if (!strcmp(line, "# callgrind format") ||
		    (g_str_has_prefix(line, "events:") && !g_str_has_prefix(line, "events::")))
			return true;
		if (*line != '#' && line[strspn(line, G_CSET_a_2_z)] != ':')
			break;
	}
	return false;
}

const struct importer callgrind_importer = { recognises_callgrind, read_callgrind };
