/* SPDX-License-Identifier: MIT */
/* The users' text that goes into a request, held to Pyroscope's rules. Results are for g_free(). */
#ifndef WATCH_PYROSCOPE_NAMES_H
#define WATCH_PYROSCOPE_NAMES_H

#include "watch/pyroscope.h"

/* Every request has these labels beside the tags: its metric, service, spy and __delta__. */
#define PYROSCOPE_OWN_LABELS 4

/* The address to post to. It is that of /ingest if @url ends in that, which @ingest tells. */
char *pyroscope_endpoint(const char *url, bool *ingest, GError **error);

/* The name of the service, which stays that of @options. */
const char *pyroscope_service(const struct pyroscope_options *options, GError **error);

/* "KEY=VALUE" for the host and each tag of @options, sorted, for g_strfreev(). */
GStrv pyroscope_tags(const struct pyroscope_options *options, GError **error);

char *pyroscope_tenant_header(const char *tenant, GError **error);

#endif
