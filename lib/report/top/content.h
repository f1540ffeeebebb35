/* SPDX-License-Identifier: MIT */
/* What a page has to show of one profile. All figures come from the views of report. */
#ifndef TOP_CONTENT_H
#define TOP_CONTENT_H

#include "pictures/flame.h"
#include "top/page.h"

struct content {
	/* With these, report writes the same. */
	struct report_options options;
	char *processes[2], *threads[2], *modules[2], *functions[2];

	/* NULL if the filters leave nothing that could be said. */
	struct selection *selection;
	/* Either the document, with a flame graph on that page, or why there is none. */
	struct document *document;
	struct flame *flame;
	GError *refusal;
};

/* The arguments must outlive the result. */
struct content *content_new(const struct profile *profile, const struct page *page,
			    const struct report_options *options);

/* NULL is fine. */
void content_free(struct content *content);

typedef struct content Content;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Content, content_free)

#endif
