// SPDX-License-Identifier: MIT
#include "remarks/yaml_tree.h"

#include <dlfcn.h>

#include "remarks/reader.h"

#define SONAME "libyaml-0.so.2"
/* libyaml takes quadratic time over nested brackets and over anchors. */
#define MAX_MARKS 1000

static struct {
	typeof(yaml_parser_initialize) *yaml_parser_initialize;
	typeof(yaml_parser_set_input_string) *yaml_parser_set_input_string;
	typeof(yaml_parser_load) *yaml_parser_load;
	typeof(yaml_parser_delete) *yaml_parser_delete;
	typeof(yaml_document_delete) *yaml_document_delete;
} real;

#define IMPORT(library, name) (real.name = dlsym(library, #name))

static void *load(void *unused)
{
	void *library = dlopen(SONAME, RTLD_LAZY);

	if (library && IMPORT(library, yaml_parser_initialize) &&
	    IMPORT(library, yaml_parser_set_input_string) && IMPORT(library, yaml_parser_load) &&
	    IMPORT(library, yaml_parser_delete) && IMPORT(library, yaml_document_delete))
		return library;
	return NULL;
}

static bool has_too_many_marks(const GString *text)
{
	size_t count = 0;

	for (size_t i = 0; i < text->len; i++)
		count += text->str[i] == '[' || text->str[i] == '{' || text->str[i] == '&';
	return count > MAX_MARKS;
}

bool yaml_tree_parse(yaml_document_t *document, const GString *text, size_t first_line,
		     GError **error)
{
	static GOnce once = G_ONCE_INIT;
	g_autofree char *valid = g_utf8_make_valid(text->str, (gssize)text->len);
	yaml_parser_t parser;
	bool is_parsed;

	if (!g_once(&once, load, NULL))
		return error_fail(error, "cannot be read without " SONAME "; install libyaml-0-2");
	if (has_too_many_marks(text))
		return record_damaged(error, "line %zu: too many brackets", first_line);
	if (!real.yaml_parser_initialize(&parser))
		return error_fail(error, "cannot be read: out of memory");
	real.yaml_parser_set_input_string(&parser, (const unsigned char *)valid, strlen(valid));
	is_parsed = real.yaml_parser_load(&parser, document);
	if (!is_parsed)
		record_damaged(error, "line %zu: %s", first_line + parser.problem_mark.line,
			       parser.problem ?: "out of memory");
	real.yaml_parser_delete(&parser);
	return is_parsed;
}

void yaml_tree_clear(yaml_document_t *document)
{
	real.yaml_document_delete(document);
}

const yaml_node_t *yaml_tree_node(const yaml_document_t *document, int index)
{
	return index > 0 && index <= document->nodes.top - document->nodes.start ?
		       &document->nodes.start[index - 1] :
		       NULL;
}

const yaml_node_t *yaml_tree_value(const yaml_document_t *document, const yaml_node_t *mapping,
				   const char *key)
{
	if (!mapping || mapping->type != YAML_MAPPING_NODE)
		return NULL;
	for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
	     pair < mapping->data.mapping.pairs.top; pair++) {
		if (!g_strcmp0(yaml_tree_text(yaml_tree_node(document, pair->key)), key))
			return yaml_tree_node(document, pair->value);
	}
	return NULL;
}

const char *yaml_tree_text(const yaml_node_t *scalar)
{
	return scalar && scalar->type == YAML_SCALAR_NODE ? (char *)scalar->data.scalar.value :
							    NULL;
}
