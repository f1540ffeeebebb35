// SPDX-License-Identifier: MIT
#include "perf_data/kernel_code.h"

#include <elf.h>

#include "perf/kallsyms.h"
#include "perf_data/origin.h"
#include "profile/wire.h"
#include "symbols/debug_search.h"

#define MAX_MODULES 4096

void kernel_code_init(struct kernel_code *kernel, const struct recording *recording,
		      struct codes *codes)
{
	*kernel = (struct kernel_code){
		.recording = recording,
		.codes = codes,
		.unnamed = code_new(codes, PROFCTL_MODULE_KERNEL_JIT, "", NULL),
		.guest = code_new(codes, PROFCTL_MODULE_KMOD, "guest", NULL),
		.modules = g_ptr_array_new_with_free_func((GDestroyNotify)code_unref),
	};
	kernel->unnamed->module.info.bucket = 0;
	kernel->guest->module.info.bucket = 0;
	kernel_jit_init(&kernel->jit, codes);
}

void kernel_code_destroy(struct kernel_code *kernel)
{
	if (kernel->running)
		kernel_destroy(kernel->running);
	g_free(kernel->running);
	kernel_jit_destroy(&kernel->jit);
	g_ptr_array_unref(kernel->modules);
	code_unref(kernel->guest);
	code_unref(kernel->unnamed);
	code_unref(kernel->image);
	g_free((char *)kernel->image_map.path);
}

/* From ".../snd-pcm.ko.xz" or "[snd_pcm]" to "snd_pcm". */
static char *module_name(const char *path)
{
	g_autofree char *file = g_path_get_basename(path + (*path == '['));

	return g_strdelimit(g_strndup(file, strcspn(file, ".]")), "-", '_');
}

static void set_build_id(const struct kernel_code *kernel, struct code *code,
			 const struct record_map *map, const char *path)
{
	g_autofree char *own = build_id_format(map->build_id, map->build_id_size);

	code_set_build_id(code, *own ? own : recording_build_id(kernel->recording, path));
}

bool kernel_code_apply(struct kernel_code *kernel, const struct record *record, GError **error)
{
	const struct record_map *map = &record->map;
	g_autofree char *name = NULL;
	struct code *module;

	if (record->type == RECORD_KERNEL_CODE) {
		kernel_jit_apply(&kernel->jit, record);
		return true;
	}
	if (g_str_has_prefix(map->path, RECORDING_KERNEL)) {
		g_free((char *)kernel->image_map.path);
		kernel->image_map = *map;
		kernel->image_map.path = g_strdup(map->path);
		return true;
	}
	/* Any other is a copy of the image's entry code, or a module whose place was hidden. */
	if (!map->start || (*map->path != '/' && *map->path != '['))
		return true;
	if (kernel->modules->len == MAX_MODULES)
		return wire_too_large(error, MAX_MODULES, "kernel modules");
	name = module_name(map->path);
	module = code_new(kernel->codes, PROFCTL_MODULE_KMOD, name, NULL);
	module->symbols = kallsyms_new(map->start, MIN(map->end - map->start, UINT32_MAX));
	set_build_id(kernel, module, map, map->path);
	g_ptr_array_add(kernel->modules, module);
	return true;
}

/* From a file of ELF notes in sysfs. NULL if it has none. */
static char *read_running_build_id(const char *path)
{
	g_autofree char *bytes = NULL;
	struct cursor notes = { 0 };

	g_file_get_contents(path, &bytes, &notes.left, NULL);
	for (notes.at = bytes; notes.left;) {
		const char *owner, *content;
		Elf64_Nhdr note;

		cursor_copy(&notes, &note, sizeof(note));
		owner = cursor_take(&notes, (note.n_namesz + 3ULL) / 4, 4);
		content = cursor_take(&notes, (note.n_descsz + 3ULL) / 4, 4);
		if (!notes.has_overrun && note.n_type == NT_GNU_BUILD_ID &&
		    note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(owner, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			return build_id_format(content, note.n_descsz);
	}
	return NULL;
}

/* The path of the image's mapping names a symbol, and its offset is where that was. */
static uint64_t read_anchor(const struct kernel_code *kernel, const char *path)
{
	const struct record_map *map = &kernel->image_map;

	return map->path && map->offset ?
		       kallsyms_read_address(path, map->path + strlen(RECORDING_KERNEL)) :
		       0;
}

/* They may be from another boot, and so at another address. */
static struct kallsyms *read_relocated(const struct kernel_code *kernel, const char *path)
{
	uint64_t anchor = read_anchor(kernel, path);
	struct kallsyms *symbols = anchor ? kallsyms_read_image(path) : NULL;

	if (symbols)
		symbols->base += kernel->image_map.offset - anchor;
	return symbols;
}

/* Without a build ID, it has to be of this boot, and to start and end where it does now. */
static struct kallsyms *read_if_in_place(const struct kernel_code *kernel)
{
	const struct record_map *map = &kernel->image_map;
	struct kallsyms *symbols;

	if (!map->offset || !origin_may_be_this_boot(kernel->recording) ||
	    read_anchor(kernel, KALLSYMS_PATH) != map->offset)
		return NULL;
	symbols = kallsyms_read_image(KALLSYMS_PATH);
	if (symbols && symbols->base + symbols->size != map->end &&
	    kallsyms_read_address(KALLSYMS_PATH, "_edata") != map->end)
		g_clear_pointer(&symbols, kallsyms_free);
	return symbols;
}

static void find_symbols(struct kernel_code *kernel, struct code *image)
{
	g_autofree char *running = read_running_build_id("/sys/kernel/notes");
	g_autofree char *recorded = code_build_id(&image->module);
	g_autofree char *cache = debug_search_perf_cache();
	g_autofree char *copy = NULL;

	if (!recorded) {
		image->symbols = read_if_in_place(kernel);
		kernel->is_running = image->symbols;
		code_set_build_id(image, kernel->is_running ? running : NULL);
		return;
	}
	kernel->is_running = !g_strcmp0(recorded, running);
	copy = g_build_filename(cache, RECORDING_KERNEL, recorded, "kallsyms", NULL);
	/* The copy is the faster to read, and may have addresses that are hidden now. */
	if (g_file_test(copy, G_FILE_TEST_IS_REGULAR))
		image->symbols = read_relocated(kernel, copy);
	if (!image->symbols && kernel->is_running)
		image->symbols = read_relocated(kernel, KALLSYMS_PATH);
}

struct code *kernel_code_image(struct kernel_code *kernel)
{
	if (kernel->image)
		return kernel->image;
	kernel->image = code_new(kernel->codes, PROFCTL_MODULE_KERNEL, "", NULL);
	set_build_id(kernel, kernel->image, &kernel->image_map, RECORDING_KERNEL);
	find_symbols(kernel, kernel->image);
	if (!kernel->image->symbols)
		kernel->image->module.info.bucket = 0;
	return kernel->image;
}

/* A module's size includes its data, which lies elsewhere, so it may cover the text of the next. */
static struct code *find_module(const struct kernel_code *kernel, uint64_t address)
{
	struct code *nearest = NULL;

	for (unsigned int i = 0; i < kernel->modules->len; i++) {
		struct code *module = kernel->modules->pdata[i];

		if (kallsyms_holds(module->symbols, address) &&
		    (!nearest || module->symbols->base >= nearest->symbols->base))
			nearest = module;
	}
	return nearest;
}

struct code *kernel_code_find(struct kernel_code *kernel, uint64_t address, uint64_t time)
{
	struct code *image = kernel_code_image(kernel), *code;

	if (image->symbols && kallsyms_holds(image->symbols, address))
		return image;
	code = kernel_jit_find(&kernel->jit, address, time) ?: find_module(kernel, address);
	if (code)
		return code;
	return image->symbols ? kernel->unnamed : image;
}

bool kernel_code_has_our_vdso(struct kernel_code *kernel)
{
	const struct code *image = kernel_code_image(kernel);

	return kernel->is_running ||
	       (!image->module.info.build_id_size && kernel->recording->host &&
		origin_may_be_this_boot(kernel->recording));
}

/* perf's copy of kallsyms does not say which builds its modules were, so only loaded ones count. */
static const struct kallsyms *find_module_symbols(struct kernel_code *kernel,
						  const struct code *module)
{
	g_autofree char *notes = g_strdup_printf("/sys/module/%s/notes/.note.gnu.build-id",
						 module->module.name);
	g_autofree char *recorded = code_build_id(&module->module);
	g_autofree char *loaded = read_running_build_id(notes);
	const struct kallsyms *symbols;

	if (!*module->module.name ||
	    (recorded ? g_strcmp0(recorded, loaded) != 0 :
			!kernel->is_running || !origin_may_be_this_boot(kernel->recording)))
		return NULL;
	if (!kernel->running) {
		kernel->running = g_new(struct kernel, 1);
		kernel_init(kernel->running, kernel->codes);
	}
	symbols = kernel_symbols_of(kernel->running, module->module.name);
	return symbols && (recorded || symbols->base == module->symbols->base) ? symbols : NULL;
}

static bool describe_symbol(struct profctl_symbol *symbol, void *symbols)
{
	return kallsyms_describe(symbols, symbol);
}

static const char *why_unnamed(const struct kernel_code *kernel)
{
	if (!kernel->image_map.offset)
		return "its address was hidden from perf. Record as root, or with "
		       "kernel.kptr_restrict at 0";
	if (kernel->is_running)
		return "/proc/kallsyms hides its addresses. Run with sudo";
	if (kernel->image->module.info.build_id_size)
		return "it is not the one that runs here, and perf's cache has no copy of its "
		       "symbols. Unpack the result of 'perf archive' into ~/.debug";
	return "the file has no build ID for it, and /proc/kallsyms does not show the same kernel. "
	       "Record with 'perf record --buildid-mmap', or read the file as root where it was "
	       "made";
}

void kernel_code_name(struct kernel_code *kernel, const struct code *code, struct mapping *mapping,
		      struct symbolizer *symbolizer, struct profile *profile)
{
	const struct kallsyms *symbols;

	if (code == kernel->guest)
		return;
	symbols = code == kernel->image ? code->symbols : find_module_symbols(kernel, code);
	if (symbols)
		symbolizer_name_kernel(symbolizer, mapping, describe_symbol, (void *)symbols);
	else if (code == kernel->image)
		profile_add_note(profile, NOTE_HINT, NULL, "The kernel has no names: %s.",
				 why_unnamed(kernel));
	else
		profile_add_note(profile, NOTE_HINT, NULL,
				 "A kernel module has names only while the build that was recorded "
				 "is loaded, and /proc/kallsyms shows its addresses.");
}
