/* SPDX-License-Identifier: MIT */
/* The users' text that goes into a request, held to Pyroscope's rules. Results are for g_free(). */
#ifndef WATCH_PYROSCOPE_NAMES_H
#define WATCH_PYROSCOPE_NAMES_H

#include "watch/pyroscope.h"

/* The address of /ingest on the server at @url. */
char *pyroscope_endpoint(const char *url, GError **error);

/* "service{key=value,...}", not yet escaped. */
char *pyroscope_series(const struct pyroscope_options *options, GError **error);

char *pyroscope_tenant_header(const char *tenant, GError **error);

/* From a file that holds USER:PASSWORD, or a token. */
char *pyroscope_authorization_header(const char *path, GError **error);

#endif
