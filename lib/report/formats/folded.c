// SPDX-License-Identifier: MIT
/* Folded stacks, as flame graph tools read them: "outer;inner COUNT", a line for each stack. */
#include <inttypes.h>

#include "formats/display.h"
#include "formats/formats.h"
#include "views/call_tree.h"

static void append_name(GString *line, const char *name)
{
	size_t start = line->len;

	display_text(line, name);
	g_strdelimit(line->str + start, ";", ':');
}

/*
 * A reader of this format knows one number for each stack, so where ticks differ in length it gets
 * their time.
 */
static int64_t count_of(const struct selection *selection, struct amount amount)
{
	return selection->profile->period ? amount.value : amount.weight;
}

bool folded_write(struct selection *selection, const struct output *output, GError **error)
{
	g_autoptr(GPtrArray) nodes = call_tree_build(selection, false);
	g_autoptr(GArray) ends = g_array_new(false, true, sizeof(size_t));
	g_autoptr(GString) line = g_string_new(NULL);

	for (unsigned int i = 0; i < nodes->len; i++) {
		const struct call_node *node = nodes->pdata[i];

		/* Preorder leaves the parent's path at the start of the line. */
		g_array_set_size(ends, node->depth + 2);
		g_string_truncate(line, g_array_index(ends, size_t, node->depth));
		if (node->depth)
			g_string_append_c(line, ';');
		append_name(line, node->frame->name);
		g_array_index(ends, size_t, node->depth + 1) = line->len;

		if (count_of(selection, node->self))
			fprintf(output->stream, "%s %" PRId64 "\n", line->str,
				count_of(selection, node->self));
	}
	return true;
}
