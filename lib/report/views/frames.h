/* SPDX-License-Identifier: MIT */
/* The half of a selection that names code: it fills in @modules, @frames and @table. */
#ifndef VIEWS_FRAMES_H
#define VIEWS_FRAMES_H

#include "views/selection.h"

void frames_build(struct selection *selection);
void frames_free(struct selection *selection);

#endif
