// SPDX-License-Identifier: MIT
/* The boxes of a comparison as the page reads them: an array for each field keeps them small. */
#include "pictures/page.h"
#include "pictures/palette.h"

static void append(json_t *columns, const char *key, json_t *value)
{
	if (!json_object_get(columns, key))
		json_object_set_new(columns, key, json_array());
	json_array_append_new(json_object_get(columns, key), value);
}

static void add_box(json_t *boxes, const struct flame *flame, const struct flame_box *box)
{
	append(boxes, "parent", json_integer(box->parent ? box->parent->index : 0));
	append(boxes, "color", color_to_json(palette_color(flame, box)));
	append(boxes, "width", json_real(box->width));
	append(boxes, "total", json_real(flame_total(flame, box, AFTER)));
	append(boxes, "self", json_real(flame_self(flame, box, AFTER)));
	append(boxes, "totalBefore", json_real(flame_total(flame, box, BEFORE)));
	append(boxes, "selfBefore", json_real(flame_self(flame, box, BEFORE)));
}

static json_t *legend_to_json(const struct flame *flame)
{
	struct palette_key keys[PALETTE_MAX_KEYS];
	unsigned int count = palette_legend(flame, keys);
	json_t *legend = json_array();

	for (unsigned int i = 0; i < count; i++)
		json_array_append_new(legend, json_pack("{s:s,s:o}", "meaning", keys[i].meaning,
							"color", color_to_json(keys[i].color)));
	return legend;
}

json_t *comparison_to_json(const struct flame *flame)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	json_t *functions = json_array(), *boxes = json_object();

	/* Those without a box are wanted too, for their rows in the tables. */
	for (unsigned int i = 0; i < flame->labels->len; i++) {
		g_hash_table_insert(numbers, flame->labels->pdata[i], GUINT_TO_POINTER(i));
		json_array_append_new(functions, function_to_json(flame->labels->pdata[i]));
	}
	for (unsigned int i = 0; i < flame->shown; i++) {
		const struct flame_box *box = flame_box(flame, i);

		append(boxes, "function",
		       json_integer(GPOINTER_TO_UINT(g_hash_table_lookup(numbers, box->label))));
		add_box(boxes, flame, box);
	}
	return json_pack("{s:o,s:b,s:s,s:o,s:o,s:o}", "unit",
			 unit_to_json(flame->type, flame->noun), "partial", flame->omitted > 0,
			 "caption", palette_caption(flame), "legend", legend_to_json(flame),
			 "functions", functions, "boxes", boxes);
}
