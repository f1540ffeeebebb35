/* SPDX-License-Identifier: MIT */
/* A program's own code, as against that of the kernel, libc and its language's library. */
#ifndef PROFILE_OWN_CODE_H
#define PROFILE_OWN_CODE_H

#include "profile/profile.h"

bool mapping_is_kernel(const struct mapping *mapping);

/* @function is NULL where code has no name. A language's library may be inlined into any module. */
bool code_is_own(const struct mapping *mapping, const struct function *function);

/* For the languages alone. */
bool function_is_standard(const struct function *function);

#endif
