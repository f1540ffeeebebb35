/* SPDX-License-Identifier: MIT */
/* Whose code a function is. Documentation/reports.md states this rule to users. */
#ifndef PROFILE_OWN_CODE_H
#define PROFILE_OWN_CODE_H

#include "profile/profile.h"

/* From the farthest from the user to the nearest. */
enum code_owner {
	OWNER_STANDARD = 1, /* the kernel, libc and a language's library, in which all waits end */
	OWNER_LIBRARY, /* whatever else was installed for programs to use */
	OWNER_USER,
};

bool mapping_is_kernel(const struct mapping *mapping);

/* Each tells only half: a library's code may be inlined or linked into any module. */
enum code_owner mapping_owner(const struct mapping *mapping);
enum code_owner function_owner(const struct function *function);

/* @function is NULL where code has no name. */
enum code_owner code_owner(const struct mapping *mapping, const struct function *function);

/* Whether it is of a language's library, other than libc. */
bool function_is_standard(const struct function *function);

#endif
