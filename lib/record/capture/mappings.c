// SPDX-License-Identifier: MIT
#include "capture/mappings.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/progress.h"
#include "capture/scripts.h"
#include "capture/table_cache.h"
#include "symbols/elf_file.h"
#include "unwind/compile.h"
#include "unwind/gaps.h"

struct entry {
	const struct code_module *module;
	/* NULL while no tick refers to the code module. */
	struct mapping *mapping;
};

struct mappings {
	struct profile *profile;
	const struct code_source *source;
	struct entry *entries;
	size_t nr_entries;
	bool has_recipes;
	/* A code module's id to its entry. */
	GHashTable *by_id;
	/* What identifies a file to its first mapping, so that renaming it makes no second one. */
	GHashTable *by_file;
};

struct mappings *mappings_new(struct profile *profile, const struct dump *dump,
			      const struct code_source *source)
{
	struct mappings *mappings = g_new(struct mappings, 1);

	*mappings = (struct mappings){
		.profile = profile,
		.source = source,
		.entries = g_new0(struct entry, dump->modules->len),
		.nr_entries = dump->modules->len,
		.has_recipes = dump->status.flags & PROFCTL_RECIPES,
		.by_id = g_hash_table_new(NULL, NULL),
		.by_file = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	for (size_t i = 0; i < mappings->nr_entries; i++) {
		struct entry *entry = &mappings->entries[i];

		entry->module = dump->modules->pdata[i];
		g_hash_table_insert(mappings->by_id, GUINT_TO_POINTER(entry->module->info.id),
				    entry);
	}
	return mappings;
}

void mappings_free(struct mappings *mappings)
{
	g_hash_table_unref(mappings->by_id);
	g_hash_table_unref(mappings->by_file);
	g_free(mappings->entries);
	g_free(mappings);
}

/*
 * Identifies a file for which the module recorded no build ID. A record that the file no longer
 * matches must not share a mapping, and so its names, with one that it does match.
 */
static char *identify_by_content(const struct mappings *mappings, const struct code_module *module,
				 uint64_t *generation)
{
	int fd = code_open_file(mappings->source, module);
	char *build_id = NULL;

	if (fd >= 0) {
		build_id = build_id_read(fd);
		close(fd);
	}
	if (!build_id)
		*generation = (fd >= 0 ? module->info.mtime_ns : ~module->info.ctime_ns) ^
			      module->info.inode << 32;
	return build_id;
}

static struct mapping *add_file(struct mappings *mappings, const struct code_module *module,
				struct mapping like)
{
	g_autofree char *found_id = NULL;
	g_autofree char *key = NULL;
	struct mapping *mapping;

	if (!like.build_id) {
		found_id = identify_by_content(mappings, module, &like.generation);
		like.build_id = found_id;
	}
	key = g_strdup_printf("%llx %llx %" G_GINT64_MODIFIER "x %s", module->info.inode,
			      module->info.length, like.generation, like.build_id ?: "");
	mapping = g_hash_table_lookup(mappings->by_file, key);
	if (!mapping) {
		mapping = profile_mapping(mappings->profile, &like);
		g_hash_table_insert(mappings->by_file, g_steal_pointer(&key), mapping);
	}
	return mapping;
}

/* Keeps the offsets of different builds apart when profiles are merged. */
static uint64_t identify_kernel_code(const struct code_module *module)
{
	g_autofree char *path = NULL;
	g_autoptr(GBytes) notes = NULL;
	size_t length;
	char *bytes;

	/* Another build may have been loaded under its name since. */
	if (module->info.flags & PROFCTL_MODULE_UNLOADED)
		return g_random_int();
	if (module->info.kind == PROFCTL_MODULE_KMOD)
		path = g_strdup_printf("/sys/module/%s/notes/.note.gnu.build-id", module->name);
	if (!g_file_get_contents(path ?: "/sys/kernel/notes", &bytes, &length, NULL))
		return 0;
	notes = g_bytes_new_take(bytes, length);
	return g_bytes_hash(notes);
}

/* Every 64-bit process has the same vDSO, so this one's tells which build it is. */
static char *find_build_id(const struct code_module *module)
{
	g_autoptr(ElfFile) vdso = NULL;

	if (module->info.kind != PROFCTL_MODULE_VDSO || module->info.flags & PROFCTL_MODULE_COMPAT)
		return code_build_id(module);
	vdso = elf_file_open_vdso();
	return vdso ? g_strdup(vdso->build_id) : NULL;
}

static struct mapping *add_mapping(struct mappings *mappings, const struct code_module *module)
{
	const struct profctl_module *info = &module->info;
	g_autofree char *build_id = find_build_id(module);
	struct mapping like = {
		.kind = info->kind <= PROFCTL_MODULE_RANGE ? (enum mapping_kind)info->kind :
							     MAPPING_UNKNOWN,
		.path = module->name,
		.build_id = build_id,
		.bucket = info->bucket,
		.low = info->low,
		.length = info->length,
		.compat = info->flags & PROFCTL_MODULE_COMPAT,
		.init_text = info->flags & PROFCTL_MODULE_INIT_TEXT,
	};

	if (info->kind == PROFCTL_MODULE_FILE)
		return add_file(mappings, module, like);
	if (info->kind == PROFCTL_MODULE_ANON) {
		like.pid = info->pid;
		like.generation = info->ctime_ns;
	}
	if (info->kind == PROFCTL_MODULE_KERNEL || info->kind == PROFCTL_MODULE_KMOD ||
	    info->kind == PROFCTL_MODULE_VDSO)
		like.generation = identify_kernel_code(module);
	return profile_mapping(mappings->profile, &like);
}

struct mapping *mappings_get(struct mappings *mappings, uint32_t module)
{
	struct entry *entry = g_hash_table_lookup(mappings->by_id, GUINT_TO_POINTER(module));

	if (!entry)
		return NULL;
	if (!entry->mapping)
		entry->mapping = add_mapping(mappings, entry->module);
	return entry->mapping;
}

/* Copies of one build share a mapping, and any that is intact will do. */
static int open_any_copy(const struct mappings *mappings, const struct entry *first)
{
	const struct entry *end = mappings->entries + mappings->nr_entries;
	int fd = code_open_file(mappings->source, first->module);
	int cause = errno;

	for (const struct entry *entry = first + 1; fd < 0 && entry < end; entry++) {
		if (entry->mapping == first->mapping)
			fd = code_open_file(mappings->source, entry->module);
	}
	errno = cause;
	return fd;
}

int mappings_open(const struct mappings *mappings, uint32_t module)
{
	return open_any_copy(mappings,
			     g_hash_table_lookup(mappings->by_id, GUINT_TO_POINTER(module)));
}

static const char *why_unpinned(const struct code_module *module)
{
	if (module->info.flags & PROFCTL_MODULE_LET_GO)
		return " It was deleted or unmounted, and no copy could be kept: raise --memory to "
		       "over four times its size, or dump sooner.";
	if (module->info.flags & PROFCTL_MODULE_PINNED)
		return "";
	return " It was not pinned: leave out --no-pin, or dump sooner.";
}

static bool has_broken_stack(const struct profile *profile, const struct mapping *mapping)
{
	for (guint i = 0; i < profile->stacks->len; i++) {
		const struct stack *stack = profile->stacks->pdata[i];

		if (stack->end == STACK_BROKEN &&
		    stack->locations[stack->depth - 1]->mapping == mapping)
			return true;
	}
	return false;
}

/* The table tells, but a session's loader is another process, so it is fetched again. */
static void check_budget(struct profile *profile, const struct mapping *mapping, int fd)
{
	g_autoptr(GBytes) table = NULL;
	struct stat status;

	if (!fstat(fd, &status) && status.st_size > GAPS_BUDGET &&
	    has_broken_stack(profile, mapping))
		table = table_cache_get(fd);
	if (table && unwind_is_over_budget(table))
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "Stacks break in %s, which has more than %d MiB of code without "
				 "unwind rules; build it with -fasynchronous-unwind-tables.",
				 mapping->path, GAPS_BUDGET >> 20);
}

static void name_file(const struct mappings *mappings, struct symbolizer *symbolizer,
		      const struct entry *entry)
{
	struct mapping *mapping = entry->mapping;
	int fd = open_any_copy(mappings, entry);
	int cause = errno;

	if (fd >= 0) {
		check_budget(mappings->profile, mapping, fd);
		symbolizer_name_file(symbolizer, mapping, fd);
		if (mappings->has_recipes)
			scripts_examine_file(mappings->profile, mapping, fd,
					     symbolizer_locations(symbolizer, mapping));
		close(fd);
		return;
	}
	mapping->stale = cause == ESTALE;
	symbolizer_name_build_id(symbolizer, mapping);
	if (!mapping->stale && mapping->names == NAMES_NONE)
		profile_add_note(mappings->profile, NOTE_WARNING, NOTE_TOPIC_NAMES,
				 "%s could not be read (%s), so its code has no names.%s",
				 mapping->path, g_strerror(cause), why_unpinned(entry->module));
}

static void name_anonymous(const struct mappings *mappings, struct symbolizer *symbolizer,
			   const struct entry *entry)
{
	int fd = code_open_perf_map(mappings->source, entry->module);

	if (fd >= 0) {
		symbolizer_name_perf_map(symbolizer, entry->mapping, fd);
		close(fd);
	} else if (errno == ESTALE) {
		profile_add_note(mappings->profile, NOTE_WARNING, NOTE_TOPIC_NAMES,
				 "/tmp/perf-%u.map was not used: it is older than its process, or "
				 "belongs to another user. Remove it and record again.",
				 entry->module->info.inner_pid);
	}
}

struct kernel_lookup {
	const struct code_source *source;
	uint32_t module;
};

static bool look_up_kernel_symbol(struct profctl_symbol *symbol, void *data)
{
	const struct kernel_lookup *lookup = data;

	symbol->module = lookup->module;
	return lookup->source->symbol(symbol, lookup->source->data);
}

static void name_entry(const struct mappings *mappings, struct symbolizer *symbolizer,
		       const struct entry *entry)
{
	struct kernel_lookup lookup = { mappings->source, entry->module->info.id };

	switch (entry->mapping->kind) {
	case MAPPING_FILE:
		name_file(mappings, symbolizer, entry);
		break;
	case MAPPING_ANON:
		name_anonymous(mappings, symbolizer, entry);
		break;
	case MAPPING_VDSO:
		symbolizer_name_vdso(symbolizer, entry->mapping);
		break;
	case MAPPING_KERNEL:
	case MAPPING_KMOD:
		if (entry->mapping->bucket)
			symbolizer_name_kernel(symbolizer, entry->mapping, look_up_kernel_symbol,
					       &lookup);
		break;
	case MAPPING_KERNEL_JIT:
		symbolizer_name_kernel_jit(symbolizer, entry->mapping);
		break;
	default:
		break;
	}
}

struct symbolizer *mappings_name(struct mappings *mappings)
{
	struct symbolizer *symbolizer = symbolizer_new(mappings->profile);
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < mappings->nr_entries; i++) {
		const struct entry *entry = &mappings->entries[i];

		if (!entry->mapping || !g_hash_table_add(named, entry->mapping))
			continue;
		progress_update("Naming code module %u of %u: %s", g_hash_table_size(named),
				mappings->profile->mappings->len, entry->mapping->name);
		name_entry(mappings, symbolizer, entry);
	}
	progress_clear();
	return symbolizer;
}
