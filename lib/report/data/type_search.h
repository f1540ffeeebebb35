/* SPDX-License-Identifier: MIT */
#ifndef DATA_TYPE_SEARCH_H
#define DATA_TYPE_SEARCH_H

#include "data/attribution.h"

/*
 * The struct, class or union that a user means by @given, in any binary of the profile. Of several
 * with one name it is that with the most ticks, and the document gets a warning.
 */
struct data_type *type_search(struct attribution *attribution, const char *given, GError **error);

#endif
