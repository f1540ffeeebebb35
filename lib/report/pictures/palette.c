// SPDX-License-Identifier: MIT
#include "pictures/palette.h"

#include <math.h>

#define UNCHANGED 0xd9dce1

static const struct palette_kind kinds[] = {
	[CODE_PROGRAM] = { "program", { 0xf9a870, 0xf79a68, 0xfbb67c, 0xf5a383 } },
	[CODE_LIBRARY] = { "library", { 0xf6d67a, 0xf1cc66, 0xf9df90, 0xedd384 } },
	[CODE_KERNEL] = { "kernel", { 0x8fbcf0, 0x82b1ea, 0xa1c8f5, 0x9ab8ec } },
	[CODE_JIT] = { "JIT", { 0x86d3ae, 0x76caa2, 0x9adcbb, 0x8ed0b9 } },
	[CODE_OTHER] = { "other", { UNCHANGED, UNCHANGED, UNCHANGED, UNCHANGED } },
	[CODE_RUNNING] = { "running", { 0xf9a870, 0xf79a68, 0xfbb67c, 0xf5a383 } },
	[CODE_RUNNABLE] = { "runnable", { 0xd3b0ee, 0xcba4ea, 0xdcbef2, 0xd6aee4 } },
	[CODE_BLOCKED] = { "blocked", { 0x8fbcf0, 0x82b1ea, 0xa1c8f5, 0x9ab8ec } },
};

/* The shades deepen where the change reaches these parts of the greater side. */
static const double steps[PALETTE_SHADES] = { 0, 0.1, 0.25, 0.6 };
static const uint32_t grown[PALETTE_SHADES] = { 0xf9d9d3, 0xf8bcb0, 0xf59c8b, 0xf07b68 };
static const uint32_t shrunk[PALETTE_SHADES] = { 0xd3e3f8, 0xb3d0f5, 0x8fb9f0, 0x6ba1ea };

const struct palette_kind *palette_of_kind(enum code_kind kind)
{
	return &kinds[kind];
}

static uint32_t color_of_change(const struct flame *flame, const struct flame_box *box)
{
	double before = flame_total(flame, box, BEFORE);
	double after = flame_total(flame, box, AFTER);
	double change = fabs(after - before);
	unsigned int shade = PALETTE_SHADES - 1;

	if (box->verdict == VERDICT_INCONCLUSIVE)
		return UNCHANGED;
	while (shade && change < steps[shade] * fmax(before, after))
		shade--;
	return after > before ? grown[shade] : shrunk[shade];
}

uint32_t palette_color(const struct flame *flame, const struct flame_box *box)
{
	if (flame_compares(flame))
		return color_of_change(flame, box);
	return kinds[box->kind].shades[g_str_hash(box->label->name.function) % PALETTE_SHADES];
}

unsigned int palette_legend(const struct flame *flame, struct palette_key keys[PALETTE_MAX_KEYS])
{
	bool present[G_N_ELEMENTS(kinds)] = {};
	unsigned int count = 0;

	G_STATIC_ASSERT(G_N_ELEMENTS(kinds) <= PALETTE_MAX_KEYS);
	if (flame_compares(flame)) {
		keys[count++] = (struct palette_key){ "more than before",
						      grown[PALETTE_SHADES - 1] };
		keys[count++] = (struct palette_key){ "less than before",
						      shrunk[PALETTE_SHADES - 1] };
		keys[count++] = (struct palette_key){ "inconclusive", UNCHANGED };
		return count;
	}
	for (unsigned int i = 1; i < flame->shown; i++)
		present[flame_box(flame, i)->kind] = true;
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		if (present[i])
			keys[count++] = (struct palette_key){ kinds[i].meaning,
							      kinds[i].shades[0] };
	}
	return count;
}

const char *palette_caption(const struct flame *flame)
{
	if (flame_box(flame, 0)->width <= 0)
		return "There are no samples to draw.";
	if (flame_compares(flame))
		return "Each stack is as wide as its cost per run on the side where that is greater, "
		       "so those that vanished show too. A deeper colour is a greater change.";
	if (flame->bottom_up)
		return "Each function is above its callers, and as wide as its share.";
	return "Each function is above those it calls, and as wide as its share.";
}
