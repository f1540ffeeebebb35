/* SPDX-License-Identifier: MIT */
/* The code that a recording's processes had mapped, and the files that are provably that code. */
#ifndef PERF_DATA_USER_CODE_H
#define PERF_DATA_USER_CODE_H

#include "perf_data/kernel_code.h"

struct user_code {
	const struct recording *recording;
	struct codes *codes;
	struct kernel_code *kernel;
	struct code_history history;
	struct debug_search *search;
	/* struct recorded_file: by all that a record says of it, and by its struct code. */
	GHashTable *files, *files_by_code;
};

/* From then on, @codes gets its files and their unwind tables from here. */
void user_code_init(struct user_code *user, struct kernel_code *kernel);
void user_code_destroy(struct user_code *user);

/* Adds to @like what tells the build of a file or of the vDSO. */
void user_code_identify(struct user_code *user, struct code *code, struct mapping *like);

/* For a file, the vDSO or anonymous code. */
void user_code_name(struct user_code *user, struct code *code, struct mapping *mapping,
		    struct symbolizer *symbolizer, struct profile *profile);

/* Says which of the files that were identified have no names for want of proof, and why. */
void user_code_explain(const struct user_code *user, struct profile *profile);

#endif
