// SPDX-License-Identifier: MIT
/* The functions are in runtime/asm_arm64.s. */
#include "languages/go/go.h"

#define G_REGISTER 28
/* Past the saved x30, and aligned. */
#define FIRST_VARIABLE 16

/* Of a load or store, in words. */
#define OFFSET_SHIFT 10
#define OFFSET_MASK 0xfffU

/* Instructions, without their offsets. */
#define LOAD_CURRENT 0xf9400086 /* ldr x6, [x4, #curg] */
#define SAVE_FP 0xf900039d /* str x29, [x28, #bp] */
#define SAVE_LINK 0xf9000383 /* str x3, [x28, #lr] */
#define SWITCH_TO_G0 0x9100007f /* mov sp, x3 */
#define SAVE_G 0xf90003e4 /* str x4, [sp] */

/* What follows the first @instruction, or NULL. */
static const uint8_t *after(const struct go_body *body, uint32_t instruction, int64_t *offset)
{
	struct scanner code = body->code;

	while (scanner_left(&code) >= sizeof(instruction)) {
		uint32_t found = scanner_unsigned(&code, sizeof(instruction));

		if ((found & ~(OFFSET_MASK << OFFSET_SHIFT)) != instruction)
			continue;
		if (offset)
			*offset = (found >> OFFSET_SHIFT & OFFSET_MASK) * 8L;
		return code.next;
	}
	return NULL;
}

bool go_find_layout(const struct go_body bodies[NR_SWITCHERS], struct go_layout *layout)
{
	*layout = (struct go_layout){
		.g_register = G_REGISTER,
		.kept_depth = 8,
		.outer_callback = FIRST_VARIABLE,
		.on_system_stack = after(&bodies[SYSTEMSTACK], SWITCH_TO_G0, NULL),
		.has_kept_g = after(&bodies[ASMCGOCALL], SAVE_G, NULL),
	};
	return after(&bodies[SYSTEMSTACK], LOAD_CURRENT, &layout->current_g) &&
	       after(&bodies[MORESTACK], SAVE_FP, &layout->saved_fp) &&
	       after(&bodies[MORESTACK], SAVE_LINK, &layout->saved_link);
}

/* A frame ends with the saved x30, and has the saved x29 just beyond that. */
void go_leave_frame(struct assembler *as, int64_t height)
{
	as_word(as, FP, AT(SP, -8));
	as_word(as, IP, REG(SP));
	as_set(as, SP, AT(SP, height));
	as_end(as, PROFCTL_RECIPE_CALLER);
}

void go_leave_small_frame(struct assembler *as, const struct go_body *body)
{
	go_leave_frame(as, body->height);
}
