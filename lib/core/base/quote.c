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
