// SPDX-License-Identifier: MIT
/* The input is an ELF file. Whatever tables are made of it, the module must accept. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kmod/operands.h"
#include "kmod/recipe.h"
#include "languages/languages.h"
#include "operands/operands.h"
#include "unwind/compile.h"

bool profctl_recipe_copy(struct profctl_unwind_memory *memory, void *to, __u64 address, size_t size)
{
	return false;
}

bool profctl_unwind_read(struct profctl_unwind_memory *memory, __u64 address, __u64 *value)
{
	return false;
}

static void check_operands(int fd)
{
	g_autoptr(GBytes) table = operands_compile(fd);
	size_t size = 0;
	const struct profctl_operand *operands = table ? g_bytes_get_data(table, &size) : NULL;

	for (size_t i = 0; i < size / sizeof(*operands); i++) {
		if (!profctl_operand_is_valid(&operands[i]) ||
		    (i && operands[i].start < operands[i - 1].start + operands[i - 1].length))
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);
	g_autoptr(GBytes) table = NULL, recipe = NULL;

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	table = unwind_compile_file(fd, NULL);
	recipe = languages_recipe_of_file(fd);
	check_operands(fd);
	close(fd);
	if (recipe &&
	    !profctl_recipe_validate(g_bytes_get_data(recipe, NULL), g_bytes_get_size(recipe)))
		abort();
	if (table &&
	    !profctl_unwind_validate(g_bytes_get_data(table, NULL), g_bytes_get_size(table)))
		abort();
	return 0;
}
