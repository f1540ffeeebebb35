// SPDX-License-Identifier: MIT
#include "remarks/gcc_entries.h"

#include <string.h>

#include "base/progress.h"

#define BLOCK_SIZE (256 << 10)
#define MAX_LEVELS 32
#define MAX_ENTRY_MIB 8

enum part {
	PART_GENERATOR = 1,
	PART_PASSES,
	PART_ENTRIES,
};

struct open_entry {
	GString *text;
	unsigned int depth; /* of the brackets that are open in @text */
	bool in_children;
};

struct cutter {
	gcc_entry_fn visit;
	void *data;
	unsigned int depth; /* of the brackets that are open outside any entry */
	unsigned int part; /* how many have begun */
	struct open_entry entries[MAX_LEVELS];
	unsigned int nr_open;
	bool in_string;
	bool escaped;
};

static bool begin_entry(struct cutter *cutter, GError **error)
{
	struct open_entry *entry;

	if (cutter->nr_open == MAX_LEVELS)
		return record_damaged(error, "its entries nest too deeply");
	entry = &cutter->entries[cutter->nr_open++];
	entry->text = g_string_assign(entry->text ?: g_string_new(NULL), "{");
	entry->depth = 1;
	return true;
}

static bool end_entry(struct cutter *cutter, GError **error)
{
	const GString *text = cutter->entries[--cutter->nr_open].text;
	int level = cutter->part == PART_GENERATOR ? GCC_GENERATOR_LEVEL : (int)cutter->nr_open;

	return (cutter->part != PART_GENERATOR && cutter->part != PART_ENTRIES) ||
	       cutter->visit(text, level, cutter->data, error);
}

static bool take_outside(struct cutter *cutter, char byte, GError **error)
{
	if (cutter->depth == 1 && (byte == '[' || byte == '{'))
		cutter->part++;
	if (byte == '{' && cutter->depth)
		return begin_entry(cutter, error);
	if (byte == '[' && (cutter->depth == 1 || (!cutter->depth && !cutter->part)))
		cutter->depth++;
	else if (byte == ']' && cutter->depth)
		cutter->depth--;
	else if (byte != ',')
		return record_damaged(error, "it is not the JSON that GCC writes");
	return true;
}

static bool take_among_children(struct cutter *cutter, struct open_entry *parent, char byte,
				GError **error)
{
	if (byte == '{')
		return begin_entry(cutter, error);
	if (byte == ']') {
		g_string_append(parent->text, "[]");
		parent->in_children = false;
	} else if (byte != ',') {
		return record_damaged(error, "a child of an entry is no entry");
	}
	return true;
}

static bool awaits_children(const struct open_entry *entry)
{
	static const char key[] = "\"children\":";
	const GString *text = entry->text;

	return entry->depth == 1 && text->len > strlen(key) &&
	       !strcmp(text->str + text->len - strlen(key), key);
}

/* Any byte that is outside the strings, but for white space. */
static bool take(struct cutter *cutter, char byte, GError **error)
{
	struct open_entry *entry;

	if (!cutter->nr_open)
		return take_outside(cutter, byte, error);
	entry = &cutter->entries[cutter->nr_open - 1];
	if (entry->in_children)
		return take_among_children(cutter, entry, byte, error);
	if (byte == '[' && awaits_children(entry)) {
		entry->in_children = true;
		return true;
	}
	g_string_append_c(entry->text, byte);
	cutter->in_string = byte == '"';
	if (byte == '[' || byte == '{')
		entry->depth++;
	else if ((byte == ']' || byte == '}') && !--entry->depth)
		return end_entry(cutter, error);
	return true;
}

/* GCC leaves most control characters as they are, which JSON forbids. Returns where it stopped. */
static char *take_string(struct cutter *cutter, char *start, const char *end)
{
	char *next = start;

	for (; next < end && cutter->in_string; next++) {
		if ((unsigned char)*next < ' ')
			*next = ' ';
		cutter->in_string = cutter->escaped || *next != '"';
		cutter->escaped = !cutter->escaped && *next == '\\';
	}
	g_string_append_len(cutter->entries[cutter->nr_open - 1].text, start, next - start);
	return next;
}

static bool take_block(struct cutter *cutter, char *next, const char *end, GError **error)
{
	while (next < end) {
		if (cutter->in_string)
			next = take_string(cutter, next, end);
		else if (g_ascii_isspace(*next))
			next++;
		else if (!take(cutter, *next++, error))
			return false;
	}
	for (unsigned int i = 0; i < cutter->nr_open; i++) {
		if (cutter->entries[i].text->len > MAX_ENTRY_MIB << 20)
			return record_damaged(error, "an entry has over %d MiB", MAX_ENTRY_MIB);
	}
	return true;
}

static bool cut(struct cutter *cutter, const struct record *record, gzFile file, GError **error)
{
	g_autofree char *block = g_malloc(BLOCK_SIZE);
	int size;

	do {
		size = gzread(file, block, BLOCK_SIZE);
		if (!record_check_input(record, file, error) ||
		    !take_block(cutter, block, block + size, error))
			return false;
		progress_update("Reading %s: %ld MiB", record->path, (long)(gztell(file) >> 20));
	} while (size);
	if (cutter->depth)
		return record_cut_short(error);
	return cutter->part >= PART_ENTRIES || record_damaged(error, "it has no list of entries");
}

bool gcc_entries_visit(const struct record *record, gzFile file, gcc_entry_fn visit, void *data,
		       GError **error)
{
	struct cutter cutter = { visit, .data = data };
	bool is_read = cut(&cutter, record, file, error);

	for (unsigned int i = 0; i < MAX_LEVELS && cutter.entries[i].text; i++)
		g_string_free(cutter.entries[i].text, true);
	return is_read;
}
