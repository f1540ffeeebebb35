// SPDX-License-Identifier: MIT
#include "perf/kallsyms.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct entry {
	uint32_t offset;
	uint32_t name;
};

/* ADDRESS TYPE NAME, and for a module a tab and [MODULE]. */
struct line {
	FILE *file;
	char *text;
	size_t capacity;
	uint64_t address;
	const char *name;
	const char *module;
};

struct kallsyms *kallsyms_new(uint64_t base, uint32_t size)
{
	struct kallsyms *symbols = g_new(struct kallsyms, 1);

	*symbols = (struct kallsyms){ base, size, g_array_new(FALSE, FALSE, sizeof(struct entry)),
				      g_string_new(NULL) };
	return symbols;
}

void kallsyms_free(struct kallsyms *symbols)
{
	if (!symbols)
		return;
	g_array_unref(symbols->entries);
	g_string_free(symbols->names, TRUE);
	g_free(symbols);
}

/* Of one of these @types, or of any if that is NULL. */
static bool next_symbol(struct line *line, const char *types)
{
	while (line->file && getline(&line->text, &line->capacity, line->file) > 0) {
		char *rest;

		line->address = strtoull(line->text, &rest, 16);
		if (strlen(rest) < strlen(" T n") || (types && !strchr(types, rest[1])))
			continue;
		rest += strlen(" T ");
		line->name = strsep(&rest, "\t\n");
		line->module = rest && *rest++ == '[' ? strsep(&rest, "]") : NULL;
		return true;
	}
	return false;
}

static bool next_function(struct line *line)
{
	return next_symbol(line, "tTwW");
}

static struct line open_lines(const char *path)
{
	return (struct line){ .file = fopen(path, "re") };
}

static void close_lines(struct line *line)
{
	if (line->file)
		fclose(line->file);
	free(line->text);
}

static void add(struct kallsyms *symbols, const struct line *line)
{
	struct entry entry = { line->address - symbols->base, symbols->names->len };

	g_array_append_val(symbols->entries, entry);
	g_string_append_len(symbols->names, line->name, (gssize)strlen(line->name) + 1);
}

/* The image's symbols come first and in order, so the rest need not be read. */
struct kallsyms *kallsyms_read_image(const char *path)
{
	struct line line = open_lines(path);
	struct kallsyms *symbols = NULL;

	while (next_function(&line) && line.address && !line.module) {
		if (!symbols && !strcmp(line.name, "_stext"))
			symbols = kallsyms_new(line.address, 0);
		if (!symbols)
			continue;
		symbols->size = line.address - symbols->base;
		if (!strcmp(line.name, "_etext"))
			break;
		add(symbols, &line);
	}
	close_lines(&line);
	return symbols;
}

uint64_t kallsyms_read_address(const char *path, const char *name)
{
	struct line line = open_lines(path);
	uint64_t address = 0;

	while (!address && next_symbol(&line, NULL) && !line.module)
		address = strcmp(line.name, name) ? 0 : line.address;
	close_lines(&line);
	return address;
}

static int compare_offsets(const void *a, const void *b)
{
	const struct entry *first = a, *second = b;

	return (first->offset > second->offset) - (first->offset < second->offset);
}

/* Nothing says where a module's last function ends, but its page is the module's. */
static void finish_module(void *name, void *table, void *unused)
{
	struct kallsyms *symbols = table;
	GArray *entries = symbols->entries;

	g_array_sort(entries, compare_offsets);
	if (entries->len)
		symbols->size = (g_array_index(entries, struct entry, entries->len - 1).offset |
				 (getpagesize() - 1)) +
				1;
}

void kallsyms_read_modules(GHashTable *modules)
{
	struct line line = open_lines(KALLSYMS_PATH);

	while (next_function(&line)) {
		struct kallsyms *symbols = line.module ? g_hash_table_lookup(modules, line.module) :
							 NULL;

		if (symbols && line.address - symbols->base < symbols->size)
			add(symbols, &line);
	}
	close_lines(&line);
	g_hash_table_foreach(modules, finish_module, NULL);
}

void kallsyms_read_generated(kallsyms_generated_fn handle, void *data)
{
	struct line line = open_lines(KALLSYMS_PATH);

	while (next_function(&line)) {
		bool is_bpf = !g_strcmp0(line.module, "bpf");

		if (is_bpf || g_str_has_prefix(line.module ?: "", "__builtin__"))
			handle(line.address, line.name, is_bpf, data);
	}
	close_lines(&line);
}

bool kallsyms_find(const struct kallsyms *symbols, uint64_t offset,
		   struct kernel_function *function)
{
	const struct entry *entries = (const void *)symbols->entries->data;
	size_t low = 0, high = symbols->entries->len;
	uint32_t end;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (entries[middle].offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || offset >= symbols->size)
		return false;
	end = low < symbols->entries->len ? entries[low].offset : symbols->size;
	/* Of several names for one address the kernel uses the first. */
	while (low > 1 && entries[low - 2].offset == entries[low - 1].offset)
		low--;
	*function = (struct kernel_function){ entries[low - 1].offset,
					      end - entries[low - 1].offset,
					      symbols->names->str + entries[low - 1].name };
	return true;
}

bool kallsyms_describe(const struct kallsyms *symbols, struct profctl_symbol *symbol)
{
	struct kernel_function function;

	if (!kallsyms_find(symbols, symbol->offset, &function))
		return false;
	symbol->offset = function.offset;
	symbol->length = function.size;
	g_strlcpy(symbol->name, function.name, sizeof(symbol->name));
	return true;
}

bool kallsyms_has_softirq(const struct kallsyms *symbols, const uint64_t *frames, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct kernel_function function;

		if (kallsyms_find(symbols, frames[i] - symbols->base, &function) &&
		    (g_str_has_prefix(function.name, "handle_softirqs") ||
		     g_str_has_prefix(function.name, "__do_softirq")))
			return true;
	}
	return false;
}

uint64_t kallsyms_address_of(const struct kallsyms *symbols, const char *name, uint32_t size)
{
	uint32_t by_name = 0, by_size = 0, named = 0, sized = 0;

	for (guint i = 0; i < symbols->entries->len; i++) {
		const struct entry *entry = &g_array_index(symbols->entries, struct entry, i);
		struct kernel_function function;

		if (strcmp(symbols->names->str + entry->name, name) != 0)
			continue;
		by_name++;
		named = entry->offset;
		if (kallsyms_find(symbols, entry->offset, &function) && function.size == size) {
			by_size++;
			sized = entry->offset;
		}
	}
	if (by_name == 1)
		return symbols->base + named;
	return by_size == 1 ? symbols->base + sized : 0;
}
