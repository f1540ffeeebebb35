/* SPDX-License-Identifier: MIT */
/* For exports that are about one executable or library. */
#ifndef EXPORTS_ONE_MODULE_H
#define EXPORTS_ONE_MODULE_H

#include "views/selection.h"

/*
 * The one that --module names. Without that, the hottest program or else the hottest library;
 * where that was a choice among several, @document gets a warning.
 */
const struct module *one_module_choose(struct selection *selection, struct document *document,
				       GError **error);

#endif
