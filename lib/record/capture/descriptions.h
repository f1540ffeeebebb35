/* SPDX-License-Identifier: MIT */
/* From the descriptions in a dump to the labels of a process: command, container and unit. */
#ifndef CAPTURE_DESCRIPTIONS_H
#define CAPTURE_DESCRIPTIONS_H

#include "capture/dump.h"
#include "profile/profile.h"

#define DESCRIPTION_MAX_LABELS 3

struct descriptions *descriptions_new(struct profile *profile, const struct dump *dump);
void descriptions_free(struct descriptions *descriptions);

typedef struct descriptions Descriptions;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Descriptions, descriptions_free)

/* Returns their number. One that is not the same in all that @process may be is left out. */
size_t descriptions_labels(const struct descriptions *descriptions,
			   const struct profctl_node *process, struct label *labels);

/* Those labels again, from a set that has been given them. */
size_t descriptions_copy_labels(const struct label_set *set, struct label *labels);

/* Whether a session with these flags was told to keep no command line. */
static inline bool descriptions_lack_commands(uint32_t flags)
{
	return (flags & (PROFCTL_DESCRIBE | PROFCTL_ARGUMENTS)) == PROFCTL_DESCRIBE;
}

#endif
