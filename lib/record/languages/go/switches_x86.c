// SPDX-License-Identifier: MIT
#include <string.h>

#include "languages/go/go.h"

#define G_REGISTER 14
#define PUSH_RBP 0x55

/* Instructions, up to their displacements. */
#define COMPARE_WITH_CURRENT "\x48\x3b\x83" /* cmp curg(%rbx), %rax */
#define SWITCH_TO_G0 "\x49\x89\xd6" /* mov %rdx, %r14 */
#define SAVE_RBP "\x48\x89\x6e" /* mov %rbp, bp(%rsi) */
#define SAVE_RBP_OF_RDI "\x48\x89\x6f" /* mov %rbp, bp(%rdi) */
#define SAVE_G "\x48\x89\x7c\x24" /* mov %rdi, g(%rsp) */

/* What follows the first @pattern. */
static struct scanner after(const struct go_body *body, const char *pattern)
{
	const uint8_t *found = body->code.next ? memmem(body->code.next, scanner_left(&body->code),
							pattern, strlen(pattern)) :
						 NULL;

	return (struct scanner){ found ? found + strlen(pattern) : NULL, body->code.end };
}

static int64_t displacement(const struct go_body *body, const char *pattern, unsigned int size)
{
	struct scanner rest = after(body, pattern);

	return (int64_t)scanner_unsigned(&rest, size);
}

bool go_find_layout(const struct go_body bodies[NR_SWITCHERS], struct go_layout *layout)
{
	int64_t kept_g = displacement(&bodies[ASMCGOCALL], SAVE_G, 1);

	*layout = (struct go_layout){
		.g_register = G_REGISTER,
		.current_g = displacement(&bodies[SYSTEMSTACK], COMPARE_WITH_CURRENT, 4),
		.saved_fp = displacement(&bodies[MORESTACK], SAVE_RBP, 1) ?:
				    displacement(&bodies[MORESTACK], SAVE_RBP_OF_RDI, 1),
		.kept_g = kept_g,
		.kept_depth = kept_g - 8,
		.on_system_stack = after(&bodies[SYSTEMSTACK], SWITCH_TO_G0).next,
		.has_kept_g = after(&bodies[ASMCGOCALL], SAVE_G).next,
	};
	return layout->current_g && layout->saved_fp;
}

/* A frame starts with the frame pointer unless it is empty. */
void go_leave_frame(struct assembler *as, int64_t height)
{
	if (height)
		as_word(as, FP, AT(SP, height - 8));
	as_word(as, IP, AT(SP, height));
	as_set(as, SP, AT(SP, height + 8));
	as_end(as, PROFCTL_RECIPE_CALLER);
}

/* It has the frame pointer from Go 1.21 on. */
void go_leave_small_frame(struct assembler *as, const struct go_body *body)
{
	go_leave_frame(as, scanner_left(&body->code) && *body->code.next == PUSH_RBP ? 8 : 0);
}
