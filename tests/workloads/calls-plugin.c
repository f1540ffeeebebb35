// SPDX-License-Identifier: MIT
/* Built twice, alike but for the function's name, so that one takes the other's address. */
static volatile int sink;

static void NAME(void)
{
	sink++;
}

void (*const plugin_entry)(void) = NAME;
