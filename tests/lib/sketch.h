/* SPDX-License-Identifier: MIT */
/*
 * Profiles of ticks from a few lines of text, so that tests of views need no kernel.
 *
 *	@command xz -6
 *	/bin/app!main:10;/bin/app!sort:20>swap:5+0x40 30 pid=7 process=app end=broken
 *	[kernel]! 4
 *
 * A sample is its frames, outermost first, its ticks, and any labels. A frame is MODULE!FUNCTION,
 * perhaps with "@FILE", ":LINE", functions inlined into it after ">", and "+OFFSET". With neither
 * function nor offset it is the module's total. "%XX" in a name is a byte. The label "end" says
 * how the stack ended; by default one of several frames is complete, and one alone is no stack.
 * A module may end in "#BUILD_ID".
 *
 * Directives: @event NAME and @period N (both before any sample; cpu-time and 1,000,000 by
 * default), @command TEXT, @slice NS, @start NS, @duration NS, @stale MODULE, @stripped MODULE, and
 * @idle, @miss, @dropped or any other counter with a number. The rest of the ledger follows from the
 * samples.
 */
#ifndef TESTS_LIB_SKETCH_H
#define TESTS_LIB_SKETCH_H

#include "profile/profile.h"

/* Aborts if the text is malformed. */
struct profile *sketch_parse(const char *text);

#endif
