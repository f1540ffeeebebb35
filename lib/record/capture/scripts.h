/* SPDX-License-Identifier: MIT */
/* From the SCRIPT nodes of a dump to locations of a profile. */
#ifndef CAPTURE_SCRIPTS_H
#define CAPTURE_SCRIPTS_H

#include "capture/dump.h"
#include "profile/profile.h"

typedef struct scripts Scripts;

/* The arguments must outlive the result. */
struct scripts *scripts_new(struct profile *profile, const struct dump *dump);
void scripts_free(struct scripts *scripts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scripts, scripts_free)

/* NULL for a frame that is not to be shown. */
struct location *scripts_locate(struct scripts *scripts, const struct profctl_node *node);

/* Puts the locations of one stack right, innermost first, before they become a stack. */
void scripts_settle(const struct scripts *scripts, GPtrArray *locations);

/* For a file that has been named: marks a runtime's machinery, or says why it has no frames. */
void scripts_examine_file(struct profile *profile, const struct mapping *mapping, int fd,
			  const GPtrArray *locations);

/* Once the profile has its samples: warns if many frames could not be read. */
void scripts_explain(struct profile *profile);

#endif
