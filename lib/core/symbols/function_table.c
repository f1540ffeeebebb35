// SPDX-License-Identifier: MIT
#include "symbols/function_table.h"

#include "symbols/elf_symbols.h"
#include "symbols/plt.h"
#include "unwind/eh_frame.h"
#include "unwind/go_table.h"
#include "unwind/image.h"

struct function_table {
	GArray *functions;
	GStringChunk *names; /* those that are not in a file as they are shown */
	bool has_frames;
	bool has_symbols;
};

/* What is needed only while the table is built. */
struct builder {
	struct function_table *table;
	GArray *symbols;
	GArray *frames; /* the item says whether it is a signal's return */
	GPtrArray *found;
	bool stripped;
};

static GArray *read_frames(const struct elf_file *code)
{
	g_autoptr(EhFrame) eh_frame = elf_file_has_code(code) ? eh_frame_open(code->elf) : NULL;
	GArray *frames = range_table_new();
	struct eh_frame_fde fde;

	while (eh_frame && eh_frame_next(eh_frame, &fde))
		range_table_add(frames, fde.start, fde.end, GINT_TO_POINTER(fde.cie->signal_frame));
	range_table_sort(frames);
	return frames;
}

static const struct range *first_in(struct builder *builder, const GArray *ranges, uint64_t low,
				    uint64_t high)
{
	range_table_find(ranges, low, high, builder->found);
	return builder->found->len ? builder->found->pdata[0] : NULL;
}

/* Puts @ending in place of the symbol's version. */
static void add_named(struct builder *builder, uint64_t low, uint64_t high, const char *name,
		      const char *ending)
{
	size_t length = strcspn(name, "@");

	if (name[length] || ending[0]) {
		g_autofree char *shown = g_strdup_printf("%.*s%s", (int)length, name, ending);

		name = g_string_chunk_insert(builder->table->names, shown);
	}
	range_table_add(builder->table->functions, low, high, (void *)name);
}

/* @next is where the next symbol or section starts. */
static uint64_t end_of_unsized(struct builder *builder, uint64_t address, uint64_t next)
{
	const struct range *frame = first_in(builder, builder->frames, address, next);

	if (frame && frame->low <= address)
		return MIN(frame->high, next);
	/* Any number of hidden functions may come before the next exported one. */
	if (builder->stripped)
		return address;
	return frame ? frame->low : next;
}

/* A handler returns to the first byte of the trampoline, whose FDE has a byte to spare for that. */
static uint64_t start_of(struct builder *builder, uint64_t address)
{
	const struct range *frame = first_in(builder, builder->frames, address, address + 1);

	return frame && frame->item && frame->low == address - 1 ? frame->low : address;
}

static void add_symbols(struct builder *builder)
{
	const struct elf_symbol *symbols = (const void *)builder->symbols->data;
	size_t count = builder->symbols->len, next;
	uint64_t covered = 0;

	for (size_t i = 0; i < count; i = next) {
		const struct elf_symbol *symbol = &symbols[i];
		uint64_t end = symbol->address + symbol->size;

		for (next = i + 1; next < count && symbols[next].address == symbol->address;)
			next++;
		if (!symbol->size) {
			/* A symbol without a size inside another function is only a label. */
			if (symbol->address < covered)
				continue;
			end = next < count ? symbols[next].address : UINT64_MAX;
			end = end_of_unsized(builder, symbol->address,
					     MIN(end, symbol->section_end));
		}
		covered = MAX(covered, end);
		add_named(builder, start_of(builder, symbol->address), end, symbol->name,
			  symbol->ifunc ? "@ifunc" : "");
	}
}

static void add_plt(struct builder *builder, const struct elf_file *code)
{
	g_autoptr(GArray) stubs = plt_read(code);
	GElf_Shdr header;

	/* What no stub covers is the code for lazy binding. */
	for (const char *const *section = plt_sections; *section; section++) {
		if (image_find_section(code->elf, *section, &header))
			add_named(builder, header.sh_addr, header.sh_addr + header.sh_size,
				  *section, "");
	}
	for (size_t i = 0; i < stubs->len; i++) {
		const struct plt_stub *stub = &g_array_index(stubs, struct plt_stub, i);
		const char *name = stub->name ?:
						elf_symbols_ifunc(builder->symbols, stub->resolver);

		if (name)
			add_named(builder, stub->address, stub->address + stub->size, name, "@plt");
	}
}

static void add_go(struct function_table *table, const struct go_table *go)
{
	struct go_function function;

	for (uint32_t i = 0; i < go->count; i++) {
		if (go_table_read(go, i, &function))
			range_table_add(table->functions, function.start, function.end,
					(void *)function.name);
	}
}

static void add_unnamed(struct builder *builder)
{
	g_autoptr(GArray) unnamed = range_table_new();
	GArray *functions = builder->table->functions;

	for (size_t i = 0; i < builder->frames->len; i++) {
		const struct range *frame = &g_array_index(builder->frames, struct range, i);

		if (!first_in(builder, functions, frame->low, frame->low + 1))
			range_table_add(unnamed, frame->low, frame->high, NULL);
	}
	if (!unnamed->len)
		return;
	g_array_append_vals(functions, unnamed->data, unnamed->len);
	range_table_sort(functions);
}

struct function_table *function_table_new(const struct elf_file *code,
					  const struct elf_file *symbols,
					  const struct elf_file *embedded,
					  const struct go_table *go)
{
	struct function_table *table = g_new(struct function_table, 1);
	bool stripped = !elf_file_has_symbols(symbols);
	struct builder builder = {
		.table = table,
		.symbols = stripped ? elf_symbols_read(code, SHT_DYNSYM) :
				      elf_symbols_read(symbols, SHT_SYMTAB),
		.frames = read_frames(code),
		.found = g_ptr_array_new(),
		.stripped = stripped,
	};

	if (embedded)
		elf_symbols_add(builder.symbols, embedded, SHT_SYMTAB);
	*table = (struct function_table){
		.functions = range_table_new(),
		.names = g_string_chunk_new(4096),
		.has_frames = builder.frames->len,
		.has_symbols = builder.symbols->len,
	};
	add_symbols(&builder);
	add_plt(&builder, code);
	if (go && stripped)
		add_go(table, go);
	range_table_sort(table->functions);
	add_unnamed(&builder);

	g_array_unref(builder.symbols);
	g_array_unref(builder.frames);
	g_ptr_array_unref(builder.found);
	return table;
}

void function_table_free(struct function_table *table)
{
	if (!table)
		return;
	g_array_unref(table->functions);
	g_string_chunk_free(table->names);
	g_free(table);
}

bool function_table_has_frames(const struct function_table *table)
{
	return table->has_frames;
}

bool function_table_has_symbols(const struct function_table *table)
{
	return table->has_symbols;
}

/* Where functions overlap, bytes belong to the one that starts last. */
static bool owns_any(const GPtrArray *found, size_t index, uint64_t low, uint64_t high)
{
	const struct range *function = found->pdata[index];

	low = MAX(low, function->low);
	high = MIN(high, function->high);
	for (size_t i = index + 1; i < found->len && low < high; i++) {
		const struct range *later = found->pdata[i];

		if (later->low > low)
			break;
		low = MAX(low, later->high);
	}
	return low < high;
}

void function_table_find(const struct function_table *table, uint64_t low, uint64_t high,
			 GPtrArray *found)
{
	int kept = 0;

	range_table_find(table->functions, low, high, found);
	for (size_t i = 0; i < found->len; i++) {
		if (owns_any(found, i, low, high))
			found->pdata[kept++] = found->pdata[i];
	}
	g_ptr_array_set_size(found, kept);
}
