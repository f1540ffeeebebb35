// SPDX-License-Identifier: MIT
/*
 * V8 describes its structures in variables called v8dbg_*, but each version leaves out others. So only
 * versions that have been tried are known, and what those leave out is filled in here.
 */
#include "languages/v8/v8.h"

#include <string.h>

#include "unwind/eh_frame.h"

#define PREFIX "v8dbg_"
#define TAG 1
#define ARRAY_DATA 16
#define SCOPE_FIRST_SLOT 8

/* The built-in code is over a megabyte, and has no FDEs. */
#define MIN_BUILTINS_SIZE (512 << 10)

/* Node 18, 20, 22 and 24. */
static const struct {
	int major, minor;
} known[] = { { 10, 2 }, { 11, 3 }, { 12, 4 }, { 13, 6 } };

struct constants {
	Elf *elf;
	/* Addresses, by the name without the prefix and without the field's type. */
	GHashTable *addresses;
	bool is_lacking;
};

static bool is_in(Elf *elf)
{
	GElf_Sym symbol;

	return image_find_export(elf, PREFIX "HeapObjectTag", &symbol);
}

/* One that is 0 may have no bytes in the file. */
static int read_int(Elf *elf, uint64_t address)
{
	Elf_Data *data = image_read(elf, address, sizeof(int32_t));
	int32_t value = 0;

	if (data)
		memcpy(&value, data->d_buf, data->d_size);
	return value;
}

static int read_export(Elf *elf, const char *name)
{
	GElf_Sym symbol;

	return image_find_export(elf, name, &symbol) ? read_int(elf, symbol.st_value) : 0;
}

static int find_major(Elf *elf)
{
	return read_export(elf, "_ZN2v88internal7Version6major_E");
}

static bool check(Elf *elf, GError **error)
{
	int major = find_major(elf), minor = read_export(elf, "_ZN2v88internal7Version6minor_E");

	if (read_export(elf, PREFIX "TaggedSize") != sizeof(uint64_t))
		return error_fail(error, "it is V8 %d.%d with compressed pointers", major, minor);
	for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
		if (known[i].major == major && known[i].minor == minor && major <= v8_cpu.newest)
			return true;
	}
	return error_fail(error,
			  "it is V8 %d.%d, and only %s; "
			  "'node --perf-basic-prof' names the compiled functions of any",
			  major, minor, v8_cpu.known);
}

static void list_constants(struct constants *constants)
{
	GElf_Shdr header;
	Elf_Data *symbols = elf_getdata(image_find_section(constants->elf, ".dynsym", &header),
					NULL);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = elf_strptr(constants->elf, header.sh_link, symbol.st_name);
		const char *type;

		if (!name || !g_str_has_prefix(name, PREFIX))
			continue;
		name += strlen(PREFIX);
		type = g_strrstr(name, "__") ?: name + strlen(name);
		g_hash_table_insert(constants->addresses, g_strndup(name, type - name),
				    GSIZE_TO_POINTER(symbol.st_value));
	}
}

static int constant_or(struct constants *constants, const char *name, int otherwise)
{
	uint64_t address = GPOINTER_TO_SIZE(g_hash_table_lookup(constants->addresses, name));

	constants->is_lacking |= !address && !otherwise;
	return address ? (uint16_t)read_int(constants->elf, address) : otherwise;
}

static int constant(struct constants *constants, const char *name)
{
	return constant_or(constants, name, 0);
}

static int field_or(struct constants *constants, const char *name, int otherwise)
{
	return constant_or(constants, name, otherwise) - TAG;
}

static int field(struct constants *constants, const char *name)
{
	return field_or(constants, name, 0);
}

static int element(struct constants *constants, const char *name, int otherwise)
{
	return ARRAY_DATA + 8 * constant_or(constants, name, otherwise) - TAG;
}

static void describe_code(struct v8_layout *layout, struct constants *from)
{
	bool is_one_object = layout->major == 10;

	layout->code_type = constant(from, "type_Code");
	layout->instructions_type = is_one_object ? layout->code_type :
						    constant(from, "type_InstructionStream");
	layout->header_size = constant(from, is_one_object ?
						     "class_Code__instruction_start" :
						     "class_InstructionStream__instruction_start");
	layout->header_code = is_one_object ? 0 : 8 - TAG;
	layout->code_flags = field_or(from, "class_Code__flags", 48);
	layout->code_size = field_or(from, "class_Code__instruction_size", 56);
	layout->code_deoptimization = (layout->major <= 11 ? 16 : 8) - TAG;
	layout->code_positions = layout->code_deoptimization + 8;
	layout->last_unoptimized_kind = constant(from, "CodeKindBaseline");

	layout->inlined_count = element(from, "DeoptimizationDataInlinedFunctionCountIndex", 1);
	layout->literals = element(from, "DeoptimizationDataLiteralArrayIndex", 2);
	layout->optimization_id = element(from, "DeoptimizationDataOptimizationIdIndex", 5);
	layout->own_shared = element(from, "DeoptimizationDataWrappedSharedFunctionInfoIndex", 6);
	layout->inlinings = element(from, "DeoptimizationDataInliningPositionsIndex", 7);
}

static bool find_layout(Elf *elf, struct v8_layout *layout)
{
	g_autoptr(GHashTable) addresses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
								NULL);
	struct constants constants = { elf, addresses, false }, *from = &constants;

	list_constants(from);
	*layout = (struct v8_layout){
		.major = find_major(elf),
		.map_type = field(from, "class_Map__instance_type"),
		.function_type = constant(from, "type_JSFunction"),
		.shared_type = constant(from, "type_SharedFunctionInfo"),
		.scope_type = constant(from, "type_ScopeInfo"),
		.script_type = constant(from, "type_Script"),
		.bytecode_type = constant(from, "type_BytecodeArray"),
		.first_other_than_string = constant(from, "FirstNonstringType"),
		.function_shared = field(from, "class_JSFunction__shared"),
		.shared_name = field(from, "class_SharedFunctionInfo__name_or_scope_info"),
		.shared_script = field_or(from, "class_SharedFunctionInfo__script", 32),
		.shared_flags = field(from, "class_SharedFunctionInfo__flags"),
		.script_source = field(from, "class_Script__source"),
		.script_name = field(from, "class_Script__name"),
		.script_id = field(from, "class_Script__line_ends") + 8,
		.scope_locals = SCOPE_FIRST_SLOT +
				8 * constant(from, "scopeinfo_idx_ncontextlocals") - TAG,
		.scope_variables = SCOPE_FIRST_SLOT +
				   8 * constant(from, "scopeinfo_idx_first_vars") - TAG,
	};
	if (layout->major >= 13)
		layout->scope_start = layout->scope_locals + 8;
	describe_code(layout, from);
	return !constants.is_lacking;
}

static int compare_starts(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* The longest stretch of text without an FDE. */
static bool find_builtins(Elf *elf, uint64_t *start, uint64_t *end)
{
	g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, 2 * sizeof(uint64_t));
	g_autoptr(EhFrame) frames = eh_frame_open(elf);
	struct eh_frame_fde fde;
	const uint64_t *bounds;
	GElf_Shdr text;

	if (!frames || !image_find_section(elf, ".text", &text))
		return false;
	while (eh_frame_next(frames, &fde)) {
		if (fde.start - text.sh_addr < text.sh_size)
			g_array_append_vals(spans, ((uint64_t[]){ fde.start, fde.end }), 1);
	}
	g_array_sort(spans, compare_starts);
	bounds = (const uint64_t *)spans->data;
	*start = *end = 0;
	for (size_t i = 1; i < spans->len; i++) {
		if (bounds[2 * i] > bounds[2 * i - 1] &&
		    bounds[2 * i] - bounds[2 * i - 1] > *end - *start) {
			*start = bounds[2 * i - 1];
			*end = bounds[2 * i];
		}
	}
	return *end - *start >= MIN_BUILTINS_SIZE;
}

static GBytes *for_file(Elf *elf)
{
	struct v8_writer writer;
	uint64_t start, end;

	if (!find_layout(elf, &writer.layout) || !find_builtins(elf, &start, &end))
		return NULL;
	as_init(&writer.as);
	as_file_range(&writer.as, elf, start, end, v8_write_run(&writer, false), 0);
	return as_finish(&writer.as);
}

/* Each worker thread has room of its own for code, and may come later. */
static GBytes *for_process(Elf *elf, const struct language_process *process)
{
	const uint64_t *bounds = (const uint64_t *)process->generated->data;
	size_t count = MIN(process->generated->len / 2, PROFCTL_RECIPE_MAX_RANGES - 1);
	struct v8_writer writer;
	struct mark entry;

	if (!find_layout(elf, &writer.layout))
		return NULL;
	as_init(&writer.as);
	entry = v8_write_run(&writer, true);
	for (size_t i = 0; i < count; i++)
		as_range(&writer.as, bounds[2 * i], bounds[2 * i + 1], entry,
			 PROFCTL_RECIPE_GENERATED);
	as_range(&writer.as, 0, UINT64_MAX, entry, 0);
	return as_finish(&writer.as);
}

const struct language v8_language = {
	.name = "javascript",
	.title = "JavaScript",
	.is_in = is_in,
	.check = check,
	.for_file = for_file,
	.for_process = for_process,
	.name_frame = v8_name_frame,
};
