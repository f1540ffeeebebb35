// SPDX-License-Identifier: MIT
/* For a build without libcurl. */
#include "watch/http.h"

struct http *http_new(const char *url, const char *ca_file, GError **error)
{
	error_fail(error, "--push needs libcurl, and this profctl was built without it");
	return NULL;
}

void http_free(struct http *http)
{
}

long http_post(struct http *http, const struct http_request *request, GString *answer)
{
	g_return_val_if_reached(0);
}
