/* SPDX-License-Identifier: MIT */
/* A client of Grafana Pyroscope's POST /ingest. One thread at a time. */
#ifndef WATCH_PYROSCOPE_H
#define WATCH_PYROSCOPE_H

#include "base/error.h"

/* As the user gave them. All but @url may be NULL. */
struct pyroscope_options {
	char *url;
	char *service;
	char **tags; /* KEY=VALUE */
	char *tenant;
	char *auth_file;
	char *ca_file;
};

enum push_result {
	PUSH_DONE,
	PUSH_LATER, /* the server is down or busy, or the settings are wrong */
	PUSH_NEVER, /* the fault is with this profile */
};

struct pyroscope;

/* What the server would refuse of @options is a usage error here. Nothing is sent yet. */
struct pyroscope *pyroscope_new(const struct pyroscope_options *options, GError **error);
void pyroscope_free(struct pyroscope *server);

typedef struct pyroscope Pyroscope;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pyroscope, pyroscope_free)

/* Sends a saved profile; sets @error unless it is done. @cancelled is as for http_post(). */
enum push_result pyroscope_push(struct pyroscope *server, const char *path,
				bool (*cancelled)(void *data), void *data, GError **error);

#endif
