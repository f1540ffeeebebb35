/* SPDX-License-Identifier: MIT */
#ifndef VIEWS_RACES_H
#define VIEWS_RACES_H

#include "views/selection.h"

bool races_build(struct selection *selection, struct document *document, GError **error);

/* The view without a head, for the HTML page. It adds nothing unless races were looked for. */
bool races_add_to_page(struct selection *selection, struct document *document, GError **error);

#endif
