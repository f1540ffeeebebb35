/* SPDX-License-Identifier: MIT */
/* Labels in a test's own assembly, as C sees them. */
#ifndef TESTS_LIB_PLACES_H
#define TESTS_LIB_PLACES_H

/* The test's code is as far from this in memory as from the start of its file. */
extern const char __executable_start[];

#define ADDRESS_OF(label)                  \
	({                                 \
		extern const char label[]; \
		label;                     \
	})

#endif
