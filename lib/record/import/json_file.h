/* SPDX-License-Identifier: MIT */
/* What the readers of JSON share. */
#ifndef IMPORT_JSON_FILE_H
#define IMPORT_JSON_FILE_H

#include <jansson.h>

#include "input/stream.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Whether a file starts as an object, and a regular expression matches in its head. */
bool json_file_has(const uint8_t *head, size_t size, const char *pattern);

json_t *json_file_read(struct stream *stream, GError **error);

/* A member of an object, or "" if that is no string. */
const char *json_file_text(const json_t *object, const char *key);

/* A whole number from 0 to UINT32_MAX, or -1 for anything else. */
int64_t json_file_index(const json_t *value);

#endif
