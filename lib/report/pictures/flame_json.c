// SPDX-License-Identifier: MIT
/* A flame graph as the page's script reads it: an array for each field, which keeps it small. */
#include "pictures/page.h"
#include "pictures/palette.h"

static void append(json_t *columns, const char *key, json_t *value)
{
	if (!json_object_get(columns, key))
		json_object_set_new(columns, key, json_array());
	json_array_append_new(json_object_get(columns, key), value);
}

static json_t *color_to_json(uint32_t color)
{
	return json_sprintf("#%06x", color);
}

static void add_box(json_t *boxes, const struct flame *flame, const struct flame_box *box)
{
	append(boxes, "parent", json_integer(box->parent ? (json_int_t)box->parent->index : -1));
	append(boxes, "color", color_to_json(palette_color(flame, box)));
	append(boxes, "width", json_real(box->width));
	append(boxes, "total", json_real(flame_total(flame, box, AFTER)));
	append(boxes, "self", json_real(flame_self(flame, box, AFTER)));
	if (flame_compares(flame)) {
		append(boxes, "totalBefore", json_real(flame_total(flame, box, BEFORE)));
		append(boxes, "selfBefore", json_real(flame_self(flame, box, BEFORE)));
	} else if (flame->ticks) {
		append(boxes, "ticks", json_real(box->sums[AFTER].ticks));
	}
}

static json_t *legend_to_json(const struct flame *flame)
{
	struct palette_key keys[PALETTE_MAX_KEYS];
	unsigned int count = palette_legend(flame, keys);
	json_t *legend = json_array();

	for (unsigned int i = 0; i < count; i++)
		json_array_append_new(legend, json_pack("{ss so}", "meaning", keys[i].meaning,
							"color", color_to_json(keys[i].color)));
	return legend;
}

static const char *unit_name(const struct flame *flame)
{
	if (flame->type == COLUMN_NANOSECONDS)
		return "nanoseconds";
	return flame->type == COLUMN_BYTES ? "bytes" : flame->noun;
}

json_t *flame_to_json(const struct flame *flame)
{
	g_autoptr(GHashTable) label_numbers = g_hash_table_new(NULL, NULL);
	json_t *labels = json_array(), *boxes = json_object();

	for (unsigned int i = 0; i < flame->shown; i++) {
		const struct flame_box *box = flame_box(flame, i);
		const struct flame_label *label = box->label;
		json_t *number = g_hash_table_lookup(label_numbers, label);

		if (number) {
			json_incref(number);
		} else {
			number = json_integer((json_int_t)json_array_size(labels));
			g_hash_table_insert(label_numbers, (void *)label, number);
			json_array_append_new(labels, json_pack("[ss]", label->name.function,
								label->name.module));
		}
		append(boxes, "label", number);
		add_box(boxes, flame, box);
	}
	return json_pack("{s:s,s:f,s:b,s:o,s:o,s:o}", "unit", unit_name(flame), "base", flame->base,
			 "partial", flame->omitted > 0, "legend", legend_to_json(flame), "labels",
			 labels, "boxes", boxes);
}
