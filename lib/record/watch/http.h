/* SPDX-License-Identifier: MIT */
/* POST requests to one server, over a connection that is kept open. One thread at a time. */
#ifndef WATCH_HTTP_H
#define WATCH_HTTP_H

#include "base/error.h"

struct http_request {
	const char *query; /* already escaped; may be NULL */
	char *const *headers; /* ended by NULL */
	const void *body;
	size_t size;
	/* Asked at least once a second; true gives the request up. */
	bool (*cancelled)(void *data);
	void *data;
};

struct http;

/* @url has no query. @ca_file may be NULL for the system's certificates. */
struct http *http_new(const char *url, const char *ca_file, GError **error);
void http_free(struct http *http);

/*
 * Returns the status, and adds the answer to @answer, or the start of a long one. If there was no
 * answer it returns 0, and adds the reason. It follows no redirection.
 */
long http_post(struct http *http, const struct http_request *request, GString *answer);

#endif
