/* SPDX-License-Identifier: MIT */
/* What the recipe for Go needs to know of the CPU. */
#ifndef GO_GO_H
#define GO_GO_H

#include "languages/assembler.h"
#include "unwind/scanner.h"

enum switcher {
	SYSTEMSTACK,
	MORESTACK,
	ASMCGOCALL,
	CGOCALLBACK,
	NR_SWITCHERS,
};

struct go_body {
	uint64_t start, end;
	struct scanner code;
	/* Its greatest, without the return address. */
	int64_t height;
};

struct go_layout {
	/* Go's own code has the running g there. */
	int g_register;
	/* In m. */
	int64_t current_g;
	/* In g. The second is 0 on a CPU without a link register. */
	int64_t saved_fp, saved_link;
	/* On the system stack: in the frames of asmcgocall, and of cgocallback. */
	int64_t kept_g, kept_depth, outer_callback;
	/* In the code of systemstack, and of asmcgocall. Either may be NULL. */
	const uint8_t *on_system_stack, *has_kept_g;
};

bool go_find_layout(const struct go_body bodies[NR_SWITCHERS], struct go_layout *layout);

/* These end a run, from a frame at SP. The second is for a function without variables. */
void go_leave_frame(struct assembler *as, int64_t height);
void go_leave_small_frame(struct assembler *as, const struct go_body *body);

#endif
