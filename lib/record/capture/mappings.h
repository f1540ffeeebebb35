/* SPDX-License-Identifier: MIT */
/* From the code modules of a dump to the mappings of a profile, and on to their names. */
#ifndef CAPTURE_MAPPINGS_H
#define CAPTURE_MAPPINGS_H

#include "capture/code.h"
#include "symbols/symbols.h"

struct mappings;

/* The arguments must outlive the result. */
struct mappings *mappings_new(struct profile *profile, const struct dump *dump,
			      const struct code_source *source);
void mappings_free(struct mappings *mappings);

typedef struct mappings Mappings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mappings, mappings_free)

/* Adds the mapping to the profile on first use. NULL if the dump has no such code module. */
struct mapping *mappings_get(struct mappings *mappings, uint32_t module);

/* As code_open_file(), for a code module that mappings_get() has been asked for. */
int mappings_open(const struct mappings *mappings, uint32_t module);

/* Call it once the profile has all its stacks, and finish the result once it has its samples. */
struct symbolizer *mappings_name(struct mappings *mappings);

#endif
