// SPDX-License-Identifier: MIT
/* Clang's record is a stream of YAML documents, one for each remark. Few of them are parsed. */
#include <string.h>

#include "base/progress.h"
#include "remarks/reader.h"
#include "remarks/yaml_tree.h"

#define MAX_DOCUMENT_MIB 1
#define MAX_REASONS 3
#define PIECE_SIZE 4096
#define PROGRESS_LINES 65536
#define NOT_VECTORIZED "loop not vectorized: "

/* One remark, as Clang has it. No text is NULL. */
struct entry {
	const char *tag; /* "!Passed", "!Missed", "!Analysis" and the like */
	const char *name;
	const char *message;
	const yaml_document_t *document;
	const yaml_node_t *arguments;
	struct remark remark; /* with its place and its function */
};

struct clang_reader {
	struct record *record;
	/* The vectoriser gives its reasons before its verdict, and at places of their own. */
	GPtrArray *reasons;
	struct source_place cause;
	const char *symbol;
};

/* What follows the first @mark in @text, or NULL. */
static const char *after(const char *text, const char *mark)
{
	const char *found = strstr(text, mark);

	return found ? found + strlen(mark) : NULL;
}

/* Each argument is a mapping, whose first pair is a piece of the message. */
static const yaml_node_pair_t *argument_at(const struct entry *entry, ptrdiff_t index)
{
	const yaml_node_t *list = entry->arguments, *argument;

	if (!list || list->type != YAML_SEQUENCE_NODE ||
	    index >= list->data.sequence.items.top - list->data.sequence.items.start)
		return NULL;
	argument = yaml_tree_node(entry->document, list->data.sequence.items.start[index]);
	if (!argument || argument->type != YAML_MAPPING_NODE ||
	    argument->data.mapping.pairs.start == argument->data.mapping.pairs.top)
		return NULL;
	return argument->data.mapping.pairs.start;
}

static const char *text_at(const struct entry *entry, int index)
{
	return yaml_tree_text(yaml_tree_node(entry->document, index)) ?: "";
}

static const char *find_argument(const struct entry *entry, const char *key)
{
	const yaml_node_pair_t *pair;

	for (ptrdiff_t i = 0; (pair = argument_at(entry, i)); i++) {
		if (!strcmp(text_at(entry, pair->key), key))
			return text_at(entry, pair->value);
	}
	return NULL;
}

static char *join_arguments(const struct entry *entry)
{
	GString *message = g_string_new(NULL);
	const yaml_node_pair_t *pair;

	/* An alias can repeat a long text many times. */
	for (ptrdiff_t i = 0;
	     message->len < MAX_DOCUMENT_MIB << 20 && (pair = argument_at(entry, i)); i++)
		g_string_append(message, text_at(entry, pair->value));
	return g_string_free(message, false);
}

static void add(struct clang_reader *reader, struct entry *entry, enum remark_kind kind,
		const char *detail)
{
	entry->remark.kind = kind;
	entry->remark.missed = strcmp(entry->tag, "!Passed") != 0;
	entry->remark.detail = record_sentence(reader->record, detail ?: "");
	record_add(reader->record, &entry->remark);
}

static void keep_reason(struct clang_reader *reader, const struct entry *entry)
{
	const char *reason = record_sentence(reader->record,
					     after(entry->message, NOT_VECTORIZED) ?: "");

	if (!reason || reader->reasons->len == MAX_REASONS ||
	    g_ptr_array_find(reader->reasons, reason, NULL))
		return;
	if (!reader->reasons->len)
		reader->cause = entry->remark.at;
	g_ptr_array_add(reader->reasons, (char *)reason);
}

static void add_failed_loop(struct clang_reader *reader, struct entry *entry)
{
	g_autoptr(GString) reasons = g_string_new(NULL);

	keep_reason(reader, entry);
	for (unsigned int i = 0; i < reader->reasons->len; i++)
		g_string_append_printf(reasons, "%s%s", i ? "; " : "",
				       (char *)reader->reasons->pdata[i]);
	if (reader->reasons->len == 1)
		entry->remark.cause = reader->cause;
	add(reader, entry, REMARK_VECTORIZE, reasons->str);
}

static void take_loop(struct clang_reader *reader, struct entry *entry)
{
	if (reader->symbol != entry->remark.symbol)
		g_ptr_array_set_size(reader->reasons, 0);
	reader->symbol = entry->remark.symbol;

	if (!strcmp(entry->name, "Vectorized")) {
		add(reader, entry, REMARK_VECTORIZE, after(entry->message, "loop "));
	} else if (!strcmp(entry->name, "VectorizationNotBeneficial")) {
		/* This is only an analysis if the loop is interleaved instead. */
		add(reader, entry, REMARK_VECTORIZE, entry->message);
	} else if (g_str_has_prefix(entry->name, "Missed")) {
		add_failed_loop(reader, entry);
	} else if (g_str_has_prefix(entry->tag, "!Analysis") &&
		   strcmp(entry->name, "AllDisabled") != 0) {
		keep_reason(reader, entry);
		return;
	}
	g_ptr_array_set_size(reader->reasons, 0);
}

static void take_call(struct clang_reader *reader, struct entry *entry)
{
	entry->remark.callee = record_string(reader->record, find_argument(entry, "Callee"));
	add(reader, entry, REMARK_INLINE,
	    find_argument(entry, "Reason") ?: after(entry->message, " because "));
}

static void take_unrolling(struct clang_reader *reader, struct entry *entry)
{
	if (!strcmp(entry->name, "FullyUnrolled"))
		add(reader, entry, REMARK_REMOVE, "unrolled completely");
	else if (!strcmp(entry->name, "PartialUnrolled"))
		add(reader, entry, REMARK_UNROLL, after(entry->message, "unrolled loop "));
}

static void take_idiom(struct clang_reader *reader, struct entry *entry)
{
	add(reader, entry, REMARK_REMOVE, "its stores became a library call");
}

static void take_packing(struct clang_reader *reader, struct entry *entry)
{
	add(reader, entry, REMARK_PACK, NULL);
}

/* Every function that becomes machine code has this remark. */
static void take_frame(struct clang_reader *reader, struct entry *entry)
{
	reader->record->reaches_code = true;
}

static const struct topic {
	const char *pass;
	const char *tag; /* a prefix */
	void (*take)(struct clang_reader *reader, struct entry *entry);
} topics[] = {
	{ "loop-vectorize", "!", take_loop },	       { "inline", "!Missed", take_call },
	{ "loop-unroll", "!Passed", take_unrolling },  { "loop-idiom", "!Passed", take_idiom },
	{ "slp-vectorizer", "!Passed", take_packing }, { "prologepilog", "!Analysis", take_frame },
};

/* By a glance at the text, since nine in ten remarks are of other passes. */
static const struct topic *find_topic(const char *text, const char *pass)
{
	size_t length;

	pass += strspn(pass, " '\"");
	length = strcspn(pass, " '\"\r\n");
	for (const struct topic *topic = topics; topic < topics + G_N_ELEMENTS(topics); topic++) {
		if (length == strlen(topic->pass) && g_str_has_prefix(pass, topic->pass) &&
		    g_str_has_prefix(text + strlen("--- "), topic->tag))
			return topic;
	}
	return NULL;
}

static const char *field(const yaml_document_t *document, const yaml_node_t *node, const char *key)
{
	return yaml_tree_text(yaml_tree_value(document, node, key));
}

static uint32_t number_field(const yaml_document_t *document, const yaml_node_t *node,
			     const char *key)
{
	guint64 number = 0;

	g_ascii_string_to_unsigned(field(document, node, key) ?: "", 10, 0, UINT32_MAX, &number,
				   NULL);
	return number;
}

static bool has_valid_line(const yaml_document_t *document)
{
	const yaml_node_t *place = yaml_tree_value(document, yaml_tree_node(document, 1),
						   "DebugLoc");

	return !place || number_field(document, place, "Line") ||
	       !g_strcmp0(field(document, place, "Line"), "0");
}

static void take_tree(struct clang_reader *reader, const yaml_document_t *document,
		      const struct topic *topic)
{
	const yaml_node_t *root = yaml_tree_node(document, 1);
	const yaml_node_t *place = yaml_tree_value(document, root, "DebugLoc");
	struct record *record = reader->record;
	g_autofree char *message = NULL;
	struct entry entry = {
		.tag = root ? (const char *)root->tag : "",
		.name = field(document, root, "Name") ?: "",
		.document = document,
		.arguments = yaml_tree_value(document, root, "Args"),
		.remark.at = { record_string(record, field(document, place, "File")),
			       number_field(document, place, "Line"),
			       number_field(document, place, "Column") },
		.remark.symbol = record_string(record, field(document, root, "Function")),
	};

	entry.message = message = join_arguments(&entry);
	record_mention(record, entry.remark.symbol, entry.remark.at.file);
	topic->take(reader, &entry);
}

static bool take_document(struct clang_reader *reader, const GString *text, size_t line,
			  GError **error)
{
	const char *pass = after(text->str, "\nPass:");
	const struct topic *topic;
	yaml_document_t document;
	bool is_valid;

	if (!g_str_has_prefix(text->str, "--- !") || !pass)
		return record_damaged(error, "line %zu: this is no remark", line);
	topic = find_topic(text->str, pass);
	if (!topic)
		return true;
	if (!yaml_tree_parse(&document, text, line, error))
		return false;
	is_valid = has_valid_line(&document);
	if (is_valid)
		take_tree(reader, &document, topic);
	yaml_tree_clear(&document);
	return is_valid || record_damaged(error, "line %zu: its Line is no whole number", line);
}

static bool is_blank(const char *text)
{
	return !text[strspn(text, " \t\r\n")];
}

static bool read_documents(struct clang_reader *reader, gzFile file, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	size_t line = 0, first_line = 1;
	char piece[PIECE_SIZE];

	while (gzgets(file, piece, sizeof(piece))) {
		bool starts_line = !text->len || text->str[text->len - 1] == '\n';

		if (starts_line && ++line % PROGRESS_LINES == 0)
			progress_update("Reading %s: %ld MiB", reader->record->path,
					(long)(gztell(file) >> 20));
		if (!record_check_input(reader->record, file, error))
			return false;
		if (!text->len && is_blank(piece))
			continue;
		if (!text->len)
			first_line = line;
		else if (starts_line && g_str_has_prefix(piece, "--- "))
			return record_damaged(error, "line %zu: a remark has no end", first_line);
		g_string_append(text, piece);
		if (text->len > MAX_DOCUMENT_MIB << 20)
			return record_damaged(error, "line %zu: a remark has over %d MiB",
					      first_line, MAX_DOCUMENT_MIB);
		if (!starts_line || !g_str_has_prefix(piece, "...") || !is_blank(piece + 3))
			continue;
		if (!take_document(reader, text, first_line, error))
			return false;
		g_string_truncate(text, 0);
	}
	return record_check_input(reader->record, file, error) &&
	       (!text->len || record_cut_short(error));
}

bool clang_record_read(struct record *record, gzFile file, GError **error)
{
	g_autoptr(GPtrArray) reasons = g_ptr_array_new();

	record->compiler = COMPILER_CLANG;
	return read_documents(&(struct clang_reader){ record, .reasons = reasons }, file, error);
}
