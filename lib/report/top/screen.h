/* SPDX-License-Identifier: MIT */
#ifndef TOP_SCREEN_H
#define TOP_SCREEN_H

#include "top/browser.h"

/* All that the terminal is to show, as the lines of "top/styled.h". */
GPtrArray *screen_compose(struct browser *browser);

#endif
