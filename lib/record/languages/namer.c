// SPDX-License-Identifier: MIT
#include <string.h>

#include "languages/language.h"

struct scanner namer_bytes(const struct language_namer *namer, uint64_t excerpt)
{
	const struct profctl_excerpt *found = g_hash_table_lookup(namer->excerpts,
								  GSIZE_TO_POINTER(excerpt));
	const uint8_t *bytes = found ? (const uint8_t *)(found + 1) : NULL;

	return (struct scanner){ bytes, found ? bytes + found->length : NULL };
}

bool namer_words(const struct language_namer *namer, uint64_t excerpt, void *words, size_t size)
{
	struct scanner bytes = namer_bytes(namer, excerpt);

	if (scanner_failed(&bytes) || scanner_left(&bytes) != size)
		return false;
	memcpy(words, bytes.next, size);
	return true;
}

char *namer_text(const struct language_namer *namer, uint64_t excerpt, const char *encoding)
{
	struct scanner bytes = namer_bytes(namer, excerpt);

	if (scanner_failed(&bytes))
		return NULL;
	return g_convert((const char *)bytes.next, (gssize)scanner_left(&bytes), "UTF-8", encoding,
			 NULL, NULL, NULL);
}

void namer_add(struct language_namer *namer, const struct function *like, int64_t line)
{
	struct line added = { profile_function(namer->profile, like),
			      .number = line > 0 && line <= INT32_MAX ? line : 0 };

	g_array_append_val(namer->lines, added);
}
