/* SPDX-License-Identifier: MIT */
/* Unwind tables and recipes made by hand, for the test's own program. */
#ifndef KSELFTEST_TABLES_H
#define KSELFTEST_TABLES_H

#include <linux/profctl_recipe.h>
#include <linux/profctl_unwind.h>

#include "work.h"

#define BLOCKS 4096

#ifdef __aarch64__
#define OWN_MACHINE PROFCTL_UNWIND_MACHINE_ARM64
#else
#define OWN_MACHINE PROFCTL_UNWIND_MACHINE_X86_64
#endif

/* One rule for the first MiB of a file. */
struct table {
	struct profctl_unwind_header header;
	uint32_t index[BLOCKS + 1];
	uint32_t row;
	struct profctl_unwind_rule rule;
};

static inline struct table table_of(struct profctl_unwind_rule rule)
{
	struct table table = {
		.header = { PROFCTL_UNWIND_MAGIC,
			    PROFCTL_UNWIND_VERSION,
			    0,
			    BLOCKS,
			    1,
			    1,
			    { OWN_MACHINE } },
		.index = { [0 ... BLOCKS] = 1 },
		.rule = rule,
	};

	return table;
}

static inline int load(int fd, uint32_t module, const void *table, uint64_t length)
{
	struct profctl_load_table request = { sizeof(request), module, pointer(table),
					      .length = length };

	return call(fd, LOAD_TABLE, &request);
}

#define RECIPE_OPS 16

struct recipe {
	struct profctl_recipe header;
	struct profctl_recipe_op ops[RECIPE_OPS];
};

/* For all of a file, by the range that is found last. Ops that are left out are END with STEP. */
#define RECIPE(...)                                                                           \
	((struct recipe){ { PROFCTL_RECIPE_MAGIC,                                             \
			    PROFCTL_RECIPE_VERSION,                                           \
			    PROFCTL_RECIPE_MAX_RANGES,                                        \
			    RECIPE_OPS,                                                       \
			    { [PROFCTL_RECIPE_MAX_RANGES - 1] = { .length = UINT32_MAX } } }, \
			  { __VA_ARGS__ } })

#define OP(name, ...)                          \
	{                                      \
		PROFCTL_OP_##name, __VA_ARGS__ \
	}

static inline int load_recipe(int fd, uint32_t module, const struct table *table,
			      const struct recipe *recipe)
{
	struct profctl_load_table request = { sizeof(request), module,		pointer(table),
					      sizeof(*table),  pointer(recipe), sizeof(*recipe) };

	return call(fd, LOAD_TABLE, &request);
}

/* Spins, and finds this program without the dump that would end the wait of its ticks. */
static inline struct profctl_module spin_and_find_self(int fd)
{
	static uint64_t records[8192];
	struct profctl_dump request = { sizeof(request), PROFCTL_DUMP_MODULES, pointer(records),
					sizeof(records) };
	const struct profctl_record *record;

	must(call(fd, ON, 0));
	spin(40);
	must(call(fd, OFF, 0));
	must(call(fd, DUMP, &request));
	for (size_t at = 0; at < request.length; at += record->length) {
		const struct profctl_module *module;

		record = (const void *)((char *)records + at);
		module = (const void *)(record + 1);
		if (module->kind == PROFCTL_MODULE_FILE &&
		    strstr(name_of(module), program_invocation_short_name))
			return *module;
	}
	errx(EXIT_FAILURE, "this program is not among the code modules");
}

#endif
