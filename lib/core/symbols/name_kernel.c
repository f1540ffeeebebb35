// SPDX-License-Identifier: MIT
/* Names from the kernel's own symbol table, which is asked one offset at a time. */
#include "base/progress.h"
#include "symbols/symbolizer.h"

/* The kernel gives the padding before a function a symbol of its own. */
#define PADDING_PREFIX "__pfx_"

struct kernel_namer {
	struct profile *profile;
	kernel_symbol_fn lookup;
	void *data;
	struct owner last;
};

/* Offsets are asked for in rising order, so the last answer mostly serves again. */
static bool find_symbol(struct kernel_namer *namer, uint64_t offset)
{
	struct profctl_symbol symbol;

	if (offset - namer->last.offset < namer->last.size)
		return true;
	symbol = (struct profctl_symbol){ .size = sizeof(symbol), .offset = offset };
	if (!namer->lookup(&symbol, namer->data) || offset - symbol.offset >= symbol.length)
		return false;
	symbol.name[sizeof(symbol.name) - 1] = '\0';
	namer->last = (struct owner){ symbol.offset, symbol.length,
				      profile_string(namer->profile, symbol.name) };
	return true;
}

static void find_owners(struct kernel_namer *namer, const struct location *location,
			struct owners *owners)
{
	uint64_t low, size = location_extent(location, &low);
	const struct owner *found = &namer->last;

	for (uint64_t offset = low;
	     offset - low < size && owners->count <= MAX_OWNERS && find_symbol(namer, offset);
	     offset = found->offset + found->size) {
		/*
		 * Padding can run, as a thunk that counts call depth. So its symbol is kept if the
		 * bucket holds nothing else.
		 */
		bool alone = offset == low && found->offset + found->size - low >= size;

		if (alone || !g_str_has_prefix(found->symbol, PADDING_PREFIX))
			owners_add(owners, found->offset, found->size, found->symbol);
	}
}

void symbolizer_name_kernel(struct symbolizer *symbolizer, struct mapping *mapping,
			    kernel_symbol_fn lookup, void *data)
{
	struct kernel_namer namer = { .profile = symbolizer->profile,
				      .lookup = lookup,
				      .data = data };
	GPtrArray *locations = symbolizer_locations(symbolizer, mapping);

	for (size_t i = 0; locations && i < locations->len; i++) {
		struct owners owners = { 0 };

		progress_update("Naming %s: %zu%%", mapping->name, 100 * i / locations->len);
		find_owners(&namer, locations->pdata[i], &owners);
		symbolizer_set_owners(symbolizer, locations->pdata[i], &owners);
		if (owners.count)
			mapping->names = MAX(mapping->names, NAMES_SYMBOLS);
	}
}

void symbolizer_name_kernel_jit(struct symbolizer *symbolizer, struct mapping *mapping)
{
	GPtrArray *locations = symbolizer_locations(symbolizer, mapping);
	struct owners owners = { 0 };

	if (!locations || !*mapping->path)
		return;
	owners_add(&owners, 0, mapping->length, mapping->path);
	for (size_t i = 0; i < locations->len; i++)
		symbolizer_set_owners(symbolizer, locations->pdata[i], &owners);
	mapping->names = NAMES_SYMBOLS;
}
