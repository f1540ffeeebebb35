// SPDX-License-Identifier: MIT
#include "collect/races_code.h"

#include <string.h>

#include "base/demangle.h"
#include "collect/object.h"
#include "symbols/binary.h"

/* The constructor of every file that was compiled with the sanitizer calls it. */
#define INIT "__tsan_init"

struct races_code {
	struct debug_search *search;
	GHashTable *files; /* struct file, by mapping */
	GHashTable *checked; /* a bool, by path */
};

struct file {
	GArray *globals; /* struct race_global */
	GStringChunk *names;
	/* Where the functions start that are the runtime's, if the file holds it. */
	GHashTable *runtime;
	bool holds_runtime;
};

static void file_free(void *data)
{
	struct file *file = data;

	g_array_unref(file->globals);
	g_string_chunk_free(file->names);
	g_hash_table_unref(file->runtime);
	g_free(file);
}

struct races_code *races_code_new(void)
{
	struct races_code *code = g_new(struct races_code, 1);

	code->search = debug_search_new();
	code->files = g_hash_table_new_full(NULL, NULL, NULL, file_free);
	code->checked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return code;
}

void races_code_free(struct races_code *code)
{
	g_hash_table_unref(code->checked);
	g_hash_table_unref(code->files);
	debug_search_free(code->search);
	g_free(code);
}

/* Each stand-in for a function of libc has such an alias. The last four are new and delete. */
static bool is_runtime_name(const char *name)
{
	static const char *const prefixes[] = { "__interceptor_",
						"___interceptor_",
						"__tsan_",
						"_ZN6__tsan",
						"_ZN11__sanitizer",
						"_Znw",
						"_Zna",
						"_Zdl",
						"_Zda" };

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
		if (g_str_has_prefix(name, prefixes[i]))
			return true;
	}
	return false;
}

static void add_symbol(const char *name, const GElf_Sym *symbol, void *data)
{
	struct file *file = data;

	if (GELF_ST_TYPE(symbol->st_info) == STT_OBJECT && symbol->st_size) {
		const struct race_global global = { g_string_chunk_insert(file->names, name),
						    symbol->st_value, symbol->st_size };

		g_array_append_val(file->globals, global);
	} else if (GELF_ST_TYPE(symbol->st_info) == STT_FUNC && is_runtime_name(name)) {
		g_hash_table_add(file->runtime, GSIZE_TO_POINTER(symbol->st_value));
		file->holds_runtime |= !strcmp(name, INIT);
	}
}

static struct binary *open_build(struct races_code *code, const struct mapping *mapping)
{
	struct elf_file *file;

	if (mapping->kind != MAPPING_FILE)
		return NULL;
	if (*mapping->build_id)
		return binary_find(mapping->build_id, mapping->path, code->search);
	file = mapping->stale ? NULL : elf_file_open(mapping->path, NULL);
	return file ? binary_new(file, code->search) : NULL;
}

static struct file *file_of(struct races_code *code, const struct mapping *mapping)
{
	struct file *file = g_hash_table_lookup(code->files, mapping);
	g_autoptr(Binary) binary = NULL;

	if (file)
		return file;
	file = g_new0(struct file, 1);
	file->globals = g_array_new(false, false, sizeof(struct race_global));
	file->names = g_string_chunk_new(4096);
	file->runtime = g_hash_table_new(NULL, NULL);
	g_hash_table_insert(code->files, (void *)mapping, file);

	binary = open_build(code, mapping);
	if (!binary || elf_file_for_each_symbol(binary_file(binary), SHT_SYMTAB, add_symbol, file))
		return file;
	binary_names(binary);
	if (!elf_file_for_each_symbol(binary_debug_file(binary), SHT_SYMTAB, add_symbol, file))
		elf_file_for_each_symbol(binary_file(binary), SHT_DYNSYM, add_symbol, file);
	return file;
}

/* Compilers number their local symbols, as in "count.0", and the numbers change between builds. */
static const char *spell_global(struct file *file, const char *symbol)
{
	g_autoptr(GRegex) ending = g_regex_new("((\\.(llvm|lto_priv))?\\.[0-9]+|@.*)+$",
					       G_REGEX_RAW, 0, NULL);
	g_autofree char *bare = g_regex_replace_literal(ending, symbol, -1, 0, "", 0, NULL);
	g_autofree char *demangled = bare ? demangle(bare) : NULL;

	return g_string_chunk_insert_const(file->names, demangled ?: bare ?: symbol);
}

const struct race_global *races_code_global(struct races_code *code, const struct mapping *mapping,
					    uint64_t address)
{
	struct file *file = file_of(code, mapping);

	for (unsigned int i = 0; i < file->globals->len; i++) {
		struct race_global *global = &g_array_index(file->globals, struct race_global, i);

		if (address - global->address < global->size) {
			global->name = spell_global(file, global->name);
			return global;
		}
	}
	return NULL;
}

bool races_code_is_runtime(struct races_code *code, const struct location *location)
{
	const struct mapping *mapping = location->mapping;
	uint64_t start = location->address - (location->offset - location->function_offset);
	const struct file *file;

	if (g_str_has_prefix(mapping->name, "libtsan.so") ||
	    g_str_has_prefix(mapping->name, "libclang_rt.tsan"))
		return true;
	if (!location->function_size)
		return false;
	file = file_of(code, mapping);
	return file->holds_runtime && g_hash_table_contains(file->runtime, GSIZE_TO_POINTER(start));
}

static unsigned int find_init(const struct elf_file *file)
{
	return object_find_functions(file, (const char *const[]){ INIT, NULL });
}

bool races_code_has_sanitizer(const struct elf_file *file)
{
	return find_init(file);
}

/* By the names that Clang and GCC give to the constructor that calls INIT. */
static void note_constructor(const char *name, const GElf_Sym *symbol, void *found)
{
	*(bool *)found |= g_str_has_prefix(name, "tsan.module_ctor") ||
			  strstr(name, "_sub_I_00099_");
}

static bool may_be_checked(const char *path)
{
	g_autoptr(ElfFile) file = elf_file_open(path, NULL);
	g_autofree char *linker = file ? object_linker(file) : NULL;
	bool has_constructor = false;
	unsigned int init;

	if (!file)
		return true;
	init = find_init(file);
	/* A program that was only linked with the sanitizer calls INIT too, but no check. */
	if (init & SYMBOL_IMPORTED && linker)
		return object_find_functions(file,
					     (const char *const[]){ "__tsan_func_entry", NULL });
	if (init & SYMBOL_DEFINED && linker)
		return !elf_file_for_each_symbol(file, SHT_SYMTAB, note_constructor,
						 &has_constructor) ||
		       has_constructor;
	return init & SYMBOL_IMPORTED;
}

bool races_code_may_be_checked(struct races_code *code, const char *path)
{
	void *answer;

	if (!g_hash_table_lookup_extended(code->checked, path, NULL, &answer)) {
		answer = GINT_TO_POINTER(may_be_checked(path));
		g_hash_table_insert(code->checked, g_strdup(path), answer);
	}
	return answer;
}
