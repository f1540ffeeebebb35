/* SPDX-License-Identifier: MIT */
/* The pages that open from the one that is shown. */
#ifndef TOP_DESCEND_H
#define TOP_DESCEND_H

#include "top/browser.h"

/* One step down from what is under the cursor. */
void descend(struct browser *browser);

/* Straight to the calls, the source or the assembly of the function under the cursor. */
void descend_to(struct browser *browser, enum page_kind kind);

/* To the flame graph of the program, module or function that the page is about. */
void descend_to_flame(struct browser *browser);

#endif
