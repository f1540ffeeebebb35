// SPDX-License-Identifier: MIT
#include "views/roots.h"

#include <inttypes.h>

#include "views/commands.h"
#include "views/frames.h"
#include "views/labels.h"

/* A bare number among functions would not say what it counts. */
static char *root_name(const struct label *label)
{
	if (label && !label->text)
		return g_strdup_printf("%s=%" PRId64, label->key, label->number);
	return g_strdup(label && *label->text ? label->text : UNLABELLED);
}

void roots_build(struct selection *selection)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	const GPtrArray *sets = selection->profile->label_sets;
	const char *key = selection->options->root;

	selection->roots = g_new(const struct frame *, sets->len);
	for (unsigned int i = 0; i < sets->len; i++) {
		const struct label *label = label_set_find(sets->pdata[i], key);
		g_autofree char *name = root_name(label);
		struct frame *root = g_hash_table_lookup(by_name, name);

		if (!root) {
			root = frames_add_mark(selection, name);
			if (label && g_str_equal(key, LABEL_COMMAND))
				root->focus = commands_focus(selection, label->text);
			g_hash_table_insert(by_name, (char *)root->name, root);
		}
		selection->roots[i] = root;
	}
}
