/* SPDX-License-Identifier: MIT */
/* From the nodes AREA and DATA of a dump to the labels of "profile/addresses.h". */
#ifndef CAPTURE_ADDRESSES_H
#define CAPTURE_ADDRESSES_H

#include "capture/mappings.h"

#define ADDRESS_MAX_LABELS 4

struct addresses;

/* The arguments must outlive the result. */
struct addresses *addresses_new(struct profile *profile, const struct dump *dump,
				struct mappings *mappings);
void addresses_free(struct addresses *addresses);

typedef struct addresses Addresses;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Addresses, addresses_free)

/* Returns how many labels the path that ends in @last has for its data. */
size_t addresses_labels(struct addresses *addresses, const struct profctl_node *last,
			struct label *labels);

#endif
