// SPDX-License-Identifier: MIT
#include "remarks/body.h"

#include <string.h>

const struct range *body_locate(struct binary *binary, uint64_t address)
{
	g_autoptr(GPtrArray) found = g_ptr_array_new();

	binary_functions(binary, address, address + 1, found);
	return found->len ? found->pdata[0] : NULL;
}

struct body *body_new(struct binary *binary, const struct range *function)
{
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct source_frame));
	const char *name = function->item ?: "", *cold = strstr(name, ".cold");
	struct body *body = g_new(struct body, 1);
	struct source_frame outermost = {};

	binary_frames(binary, function->low, frames);
	if (frames->len)
		outermost = g_array_index(frames, struct source_frame, frames->len - 1);
	*body = (struct body){
		.binary = binary,
		.address = function->low,
		.size = function->high - function->low,
		.name = name,
		.symbols[0] = cold ? g_strndup(name, cold - name) : g_strdup(name),
		.file = outermost.function_file,
	};
	/* A clone, such as f.constprop.0, has the name of its original in DWARF, but not its loops. */
	if (!strchr(body->symbols[0], '.'))
		body->symbols[1] = g_strdup(outermost.function);
	return body;
}

void body_free(struct body *body)
{
	if (body->instructions)
		g_array_unref(body->instructions);
	loops_free(body->loops);
	g_free(body->symbols[0]);
	g_free(body->symbols[1]);
	g_free(body);
}

bool body_decode(struct body *body, GError **error)
{
	if (body->instructions)
		return true;
	body->instructions = instructions_decode(body->binary, body->address, body->size, false,
						 error);
	if (body->instructions)
		body->loops = loops_find(body->instructions);
	return body->instructions;
}
