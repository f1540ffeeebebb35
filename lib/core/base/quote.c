// SPDX-License-Identifier: MIT
#include "base/quote.h"

#include <stdbool.h>
#include <string.h>

#include <glib.h>

char *quote_command(char *const *argv)
{
	GString *line = g_string_new(NULL);

	for (char *const *word = argv; *word; word++) {
		bool is_plain = **word && !strpbrk(*word, " \t\n'\"\\$`&|;<>()*?[]{}#~!");
		g_autofree char *typed = is_plain ? g_strdup(*word) : g_shell_quote(*word);

		g_string_append_printf(line, "%s%s", word == argv ? "" : " ", typed);
	}
	return g_string_free(line, FALSE);
}

char *quote_arguments(const char *words, size_t size)
{
	g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);

	/* A server that sets its title pads it with NULs. */
	while (size && !words[size - 1])
		size--;
	for (size_t at = 0; at < size; at += strnlen(words + at, size - at) + 1)
		g_ptr_array_add(argv, g_strndup(words + at, strnlen(words + at, size - at)));
	g_ptr_array_add(argv, NULL);
	return quote_command((char **)argv->pdata);
}
