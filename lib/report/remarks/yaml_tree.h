/* SPDX-License-Identifier: MIT */
/* One YAML document as a tree. libyaml is loaded on first use, so other commands start without. */
#ifndef REMARKS_YAML_TREE_H
#define REMARKS_YAML_TREE_H

#include <yaml.h>

#include "base/error.h"

/* @text starts at line @first_line of a record. After a success, clear @document. */
bool yaml_tree_parse(yaml_document_t *document, const GString *text, size_t first_line,
		     GError **error);
void yaml_tree_clear(yaml_document_t *document);

/* The root has the index 1. NULL if there is no such node. */
const yaml_node_t *yaml_tree_node(const yaml_document_t *document, int index);

/* These take NULL, and give it for a node of another type. */
const yaml_node_t *yaml_tree_value(const yaml_document_t *document, const yaml_node_t *mapping,
				   const char *key);
const char *yaml_tree_text(const yaml_node_t *scalar);

#endif
