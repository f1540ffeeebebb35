/* SPDX-License-Identifier: MIT */
/* --root: a mark for each value of a label, which trees and graphs put above its stacks. */
#ifndef VIEWS_ROOTS_H
#define VIEWS_ROOTS_H

#include "views/selection.h"

/* Adds to the selection's frames, and fills in its @roots. */
void roots_build(struct selection *selection);

#endif
