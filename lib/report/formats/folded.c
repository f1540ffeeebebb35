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

/* The format tells neither modules nor files, so the first frame of a name stands for all. */
static const struct frame **join_namesakes(const GPtrArray *frames)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							      NULL);
	const struct frame **first = g_new(const struct frame *, frames->len);
	g_autoptr(GString) name = g_string_new(NULL);

	for (unsigned int i = 0; i < frames->len; i++) {
		struct frame *frame = frames->pdata[i];

		append_name(g_string_truncate(name, 0), frame->name);
		first[i] = g_hash_table_lookup(by_name, name->str) ?: frame;
		if (first[i] == frame)
			g_hash_table_insert(by_name, g_strdup(name->str), frame);
	}
	return first;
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
	g_autofree const struct frame **shown_as = join_namesakes(selection->frames);
	g_autoptr(GPtrArray) nodes = call_tree_build_as(selection, false, shown_as);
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
