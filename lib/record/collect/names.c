// SPDX-License-Identifier: MIT
/* The code in journals is described as a dump would describe it, and so is checked and named alike. */
#include <string.h>

#include "capture/mappings.h"
#include "collect/journal.h"
#include "events/settings.h"

/* A frame whose location can be made once all code modules are known. */
struct pending {
	struct journal_reader *journal;
	const struct journal_frame *frame;
	uint32_t module;
};

struct namer {
	struct profile *profile;
	struct dump dump;
	/* What identifies a code module to its id, so that a thousand processes share one libc. */
	GHashTable *ids;
	GArray *pending;
};

static void describe_file(struct profctl_module *info, const struct journal_module *saved)
{
	info->kind = saved->path ? PROFCTL_MODULE_FILE : PROFCTL_MODULE_VDSO;
	info->inode = saved->inode;
	info->length = saved->length;
	info->mtime_ns = saved->mtime_ns;
	info->ctime_ns = saved->ctime_ns;
	if (saved->build_id_size > sizeof(info->build_id))
		return;
	info->build_id_size = saved->build_id_size;
	memcpy(info->build_id, saved->build_id, saved->build_id_size);
}

static bool is_own_library(const char *path)
{
	return g_str_has_prefix(strrchr(path, '/') ?: "", "/" EVENTS_LIBRARY_PREFIX);
}

/* The id of the code module at @ref, or of the process's anonymous code; 0 for our own code. */
static uint32_t add_module(struct namer *namer, struct journal_reader *journal, uint32_t ref)
{
	const struct journal_module *saved = reader_at(journal, ref, JOURNAL_MODULE,
						       sizeof(*saved));
	struct code_module module = { .info = { .bucket = 1 } };
	GByteArray *identity;
	g_autoptr(GBytes) key = NULL;

	if (saved) {
		describe_file(&module.info, saved);
		module.name = reader_text(journal, saved->path);
		if (is_own_library(module.name))
			return 0;
	} else {
		module.info.kind = PROFCTL_MODULE_ANON;
		module.info.pid = reader_header(journal)->pid;
		module.info.inner_pid = module.info.pid;
		module.info.uid = journal->owner;
		module.info.ctime_ns = namer->profile->start_ns;
		module.name = reader_header(journal)->process;
	}
	identity = g_byte_array_append(g_byte_array_new(), (void *)&module.info,
				       sizeof(module.info));
	key = g_byte_array_free_to_bytes(
		g_byte_array_append(identity, (const void *)module.name, strlen(module.name)));
	module.info.id = GPOINTER_TO_UINT(g_hash_table_lookup(namer->ids, key));
	if (!module.info.id) {
		module.info.id = namer->dump.modules->len + 1;
		g_ptr_array_add(namer->dump.modules, g_memdup2(&module, sizeof(module)));
		g_hash_table_insert(namer->ids, g_steal_pointer(&key),
				    GUINT_TO_POINTER(module.info.id));
	}
	return module.info.id;
}

static void list_frames(struct namer *namer, struct journal_reader *journal)
{
	g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
	const struct journal_frame *frame;

	reader_for_each(journal, frame, JOURNAL_FRAME) {
		void *ref = GUINT_TO_POINTER(frame->module), *id;
		struct pending pending = { .journal = journal, .frame = frame };

		if (!g_hash_table_lookup_extended(ids, ref, NULL, &id)) {
			id = GUINT_TO_POINTER(add_module(namer, journal, frame->module));
			g_hash_table_insert(ids, ref, id);
		}
		pending.module = GPOINTER_TO_UINT(id);
		g_array_append_val(namer->pending, pending);
	}
}

static void locate(struct profile *profile, struct mappings *mappings,
		   const struct pending *pending)
{
	struct mapping *mapping = mappings_get(mappings, pending->module);
	const struct journal_frame *frame = pending->frame;
	struct location *location = NULL;

	if (mapping)
		location = profile_location(
			profile, mapping, frame->is_exact ? LOCATION_INTERRUPTED : LOCATION_RETURN,
			mapping->kind == MAPPING_ANON ? frame->address : frame->offset);
	g_hash_table_insert(pending->journal->locations,
			    GUINT_TO_POINTER(reader_ref(pending->journal, frame)), location);
}

static int open_by_path_only(uint32_t module, void *data)
{
	return -1;
}

void collect_name_frames(GPtrArray *journals, struct profile *profile)
{
	static const struct code_source source = { .open = open_by_path_only };
	g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) ids = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
							  (GDestroyNotify)g_bytes_unref, NULL);
	g_autoptr(GArray) pending = g_array_new(false, false, sizeof(struct pending));
	struct namer namer = { profile, { .modules = modules }, ids, pending };
	g_autoptr(Mappings) mappings = NULL;
	g_autoptr(Symbolizer) symbolizer = NULL;

	for (unsigned int i = 0; i < journals->len; i++)
		list_frames(&namer, journals->pdata[i]);
	if (!pending->len)
		return;
	mappings = mappings_new(profile, &namer.dump, &source);
	for (unsigned int i = 0; i < pending->len; i++)
		locate(profile, mappings, &g_array_index(pending, struct pending, i));
	symbolizer = mappings_name(mappings);
	symbolizer_finish(symbolizer);
}
