/* SPDX-License-Identifier: MIT */
/* A client of Grafana Pyroscope's push.v1.PusherService, or of its /ingest. One thread at a time. */
#ifndef WATCH_PYROSCOPE_H
#define WATCH_PYROSCOPE_H

#include "watch/series.h"

#define PYROSCOPE_DEFAULT_SERIES 500

/* As the user gave them. All but @url may be NULL. */
struct pyroscope_options {
	char *url;
	char *service;
	char **tags; /* KEY=VALUE */
	char *tenant;
	char *auth_file;
	char *ca_file;
	char *max_series;
	bool has_states; /* the ticks are of wall time */
};

enum push_result {
	PUSH_DONE,
	PUSH_BUSY, /* over the server's rate limit; nothing was stored */
	PUSH_LATER, /* the server is down, or the settings are wrong; some may have been stored */
	PUSH_SMALLER, /* too large for this server */
	PUSH_NEVER, /* the fault is with this profile */
};

struct pyroscope;

/* What the server would refuse of @options is a usage error here. Nothing is sent yet. */
struct pyroscope *pyroscope_new(const struct pyroscope_options *options, GError **error);
void pyroscope_free(struct pyroscope *server);

typedef struct pyroscope Pyroscope;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pyroscope, pyroscope_free)

/* The series that this client keeps active. It lasts as long as @server. */
struct series_budget *pyroscope_budget(struct pyroscope *server);

/* Sends a profile from part_cut(); sets @error unless done. @cancelled is as for http_post(). */
enum push_result pyroscope_push(struct pyroscope *server, const struct profile *part,
				bool (*cancelled)(void *data), void *data, GError **error);

#endif
