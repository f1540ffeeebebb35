// SPDX-License-Identifier: MIT
/* What the data of profiles and of comparisons have in common. */
#include <string.h>

#include "formats/display.h"
#include "pictures/page.h"

json_t *text_to_json(const char *text)
{
	g_autoptr(GString) shown = g_string_new(NULL);

	if (!text)
		return NULL;
	display_text(shown, text);
	return json_string(shown->str);
}

json_t *color_to_json(uint32_t color)
{
	return json_sprintf("#%06x", color);
}

json_t *unit_to_json(enum column_type type, const char *words)
{
	if (type == COLUMN_NANOSECONDS)
		return json_string("nanoseconds");
	return text_to_json(type == COLUMN_BYTES ? "bytes" : words);
}

json_t *function_to_json(const struct flame_label *label)
{
	const struct brief_name *brief = &label->brief;
	bool is_whole = !strcmp(brief->text, label->name.function);

	return json_pack("{s:o*,s:s%,s:s,s:o}", "name",
			 is_whole ? NULL : text_to_json(label->name.function), "scope", brief->text,
			 brief->method, "method", brief->text + brief->method, "module",
			 text_to_json(label->name.module ?: ""));
}
