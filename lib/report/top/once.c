// SPDX-License-Identifier: MIT
#include "top/once.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/progress.h"
#include "top/content.h"
#include "top/icicle.h"
#include "top/styled.h"

#define DEFAULT_ROWS 24
#define DEFAULT_FLAME_WIDTH 80
/* A gap, a title, headings, the count of what is left out, and the shell's next prompt. */
#define LINES_AROUND_ROWS 5
/* However long the head is. */
#define LEAST_ROWS 10

static unsigned int rows_that_fit(const struct document *document, const struct output *output)
{
	g_autoptr(GPtrArray) no_tables = g_ptr_array_new();
	struct document head = *document;
	struct text_capture capture;
	g_auto(GStrv) lines = NULL;
	struct winsize size = {};
	int rows;

	head.tables = no_tables;
	text_capture_begin(&capture, output);
	text_write(&head, &capture.output);
	lines = text_capture_end(&capture);
	rows = !ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row ? size.ws_row : DEFAULT_ROWS;
	return MAX(rows - (int)g_strv_length(lines) - LINES_AROUND_ROWS, LEAST_ROWS);
}

static void print_flame(const struct flame *flame, uint64_t rows, struct output output)
{
	const struct icicle icicle = { flame, flame_box(flame, 0), .output = &output };

	output.width = output.width ?: DEFAULT_FLAME_WIDTH;
	putchar('\n');
	for (unsigned int depth = 0; depth <= rows; depth++) {
		g_autofree char *line = icicle_line(&icicle, depth);

		if (!*line)
			break;
		puts(depth < rows ? line : "  and deeper calls (--top all)");
	}
}

bool once_print(const struct profile *profile, enum page_kind tab,
		const struct report_options *options, GError **error)
{
	g_autoptr(Page) page = page_new(tab, NULL, NULL);
	g_autoptr(Content) content = content_new(profile, page, options);
	struct output output = output_for_stream(stdout, options->width);
	uint64_t rows;

	if (!content->document) {
		g_propagate_error(error, g_steal_pointer(&content->refusal));
		return false;
	}
	rows = options->top ?: rows_that_fit(content->document, &output);
	document_arrange(content->document, NULL, rows, 0, NULL);
	progress_clear();
	text_write(content->document, &output);
	if (content->flame)
		print_flame(content->flame, rows, output);
	return true;
}
