/* SPDX-License-Identifier: MIT */
/*
 * The main program, with which other tools head a profile. No engine says what a process runs, so
 * once it has exited that is told from its name and its stacks.
 */
#ifndef PROFILE_PROGRAM_H
#define PROFILE_PROGRAM_H

#include "profile/profile.h"

/*
 * Sets @profile->program to that of process @pid. @started, which may be NULL, is the file that it
 * was started with; it counts unless the samples show that the process went on to another.
 */
void profile_set_program(struct profile *profile, uint32_t pid, const char *started);

/*
 * @profile->program or, without one, that of the process with the most samples. Where its file is
 * not known this is only the name of the process. "" if no user code ran.
 */
const char *profile_main_program(const struct profile *profile);

/* Whether it is a file that is not named as libraries are, which is all that a profile tells. */
bool mapping_may_be_program(const struct mapping *mapping);

#endif
