/* SPDX-License-Identifier: MIT */
#ifndef IMPORT_IMPORTERS_H
#define IMPORT_IMPORTERS_H

#include "input/input.h"

extern const struct importer callgrind_importer;
extern const struct importer cpuprofile_importer;
extern const struct importer folded_importer;
extern const struct importer speedscope_importer;
extern const struct importer unread_importer; /* refuses a file by the name of its kind */

/* For input_set_importers(). */
extern const struct importer *const all_importers[];

#endif
