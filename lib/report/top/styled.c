// SPDX-License-Identifier: MIT
#include "top/styled.h"

#include <stdlib.h>
#include <string.h>

#include "formats/display.h"

const char *styled_skip_code(const char *line)
{
	return *line == '\033' ? strchr(line, 'm') + 1 : line;
}

char *styled_strip(const char *line)
{
	GString *plain = g_string_new(NULL);

	while (*line) {
		size_t length = strcspn(line, "\033");

		g_string_append_len(plain, line, length);
		line = styled_skip_code(line + length);
	}
	return g_string_free(plain, false);
}

void styled_append_fitted(GString *line, const char *style, const char *text, unsigned int width,
			  const struct output *output)
{
	const char *ellipsis = output->unicode ? "…" : "~";
	bool is_marked = text_width(text) > width && width > 2;
	g_autoptr(GString) fitted = g_string_new_len(text,
						     text_fit(text, width - is_marked) - text);

	if (is_marked)
		g_string_append(fitted, ellipsis);
	g_string_append_printf(fitted, "%*s", (int)(width - text_width(fitted->str)), "");
	text_append_styled(line, style, fitted->str, output);
}

char *styled_escape(const char *text)
{
	GString *shown = g_string_new(NULL);

	display_text(shown, text);
	return g_string_free(shown, false);
}

void text_capture_begin(struct text_capture *capture, const struct output *like)
{
	capture->output = *like;
	capture->output.stream = open_memstream(&capture->text, &capture->size);
	/* With errno at ENOMEM, "base/memory.h" takes this for what it is. */
	if (!capture->output.stream)
		abort();
}

char **text_capture_end(struct text_capture *capture)
{
	char **lines;

	if (fclose(capture->output.stream) || !capture->text)
		abort();
	if (capture->size)
		capture->text[capture->size - 1] = '\0';
	lines = g_strsplit(capture->text, "\n", 0);
	free(capture->text);
	return lines;
}
