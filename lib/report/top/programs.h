/* SPDX-License-Identifier: MIT */
#ifndef TOP_PROGRAMS_H
#define TOP_PROGRAMS_H

#include "views/views.h"

/* The view processes with one row for each name, so that a build's many compilers add up. */
extern const struct view programs_view;

#endif
