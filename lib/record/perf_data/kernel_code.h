/* SPDX-License-Identifier: MIT */
/* The kernel of a recording: where its code lay, and the symbols that are provably of that code. */
#ifndef PERF_DATA_KERNEL_CODE_H
#define PERF_DATA_KERNEL_CODE_H

#include "perf/kernel.h"
#include "perf_data/recording.h"
#include "symbols/symbols.h"

struct kernel_code {
	const struct recording *recording;
	struct codes *codes;
	/* Its path is NULL until a record has told of the image. */
	struct record_map image_map;
	/* NULL until it is needed. */
	struct code *image;
	/* It is the build that runs now. */
	bool is_running;
	/* What has no symbols and is in no module, such as the image's init text. */
	struct code *unnamed;
	struct code *guest;
	/* struct code */
	GPtrArray *modules;
	struct kernel_jit jit;
	/* For the symbols of modules; NULL until they are needed. */
	struct kernel *running;
};

void kernel_code_init(struct kernel_code *kernel, const struct recording *recording,
		      struct codes *codes);
void kernel_code_destroy(struct kernel_code *kernel);

/* Takes RECORD_KERNEL_CODE, and RECORD_MAP of the kernel. */
bool kernel_code_apply(struct kernel_code *kernel, const struct record *record, GError **error);

/* No reference. Without @symbols it is known only in total, and stands for all but the modules. */
struct code *kernel_code_image(struct kernel_code *kernel);

/* No reference, and never NULL. */
struct code *kernel_code_find(struct kernel_code *kernel, uint64_t address, uint64_t time);

/* Whether this process has the vDSO that the recorded ones had. */
bool kernel_code_has_our_vdso(struct kernel_code *kernel);

/* For the image or a module. Where it cannot, @profile gets a note. */
void kernel_code_name(struct kernel_code *kernel, const struct code *code, struct mapping *mapping,
		      struct symbolizer *symbolizer, struct profile *profile);

#endif
