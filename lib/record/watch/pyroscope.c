// SPDX-License-Identifier: MIT
#include "watch/pyroscope.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/value.h"
#include "profile/pprof.h"
#include "watch/authorization.h"
#include "watch/http.h"
#include "watch/push.pb-c.h"
#include "watch/pyroscope_answer.h"
#include "watch/pyroscope_limits.h"
#include "watch/pyroscope_names.h"

#define SPY "profctl"
/* Two values for each of the sets of labels that need no admission. */
#define LEAST_SERIES 4

struct pyroscope {
	struct http *http;
	bool ingest;
	char *service;
	GStrv tags;
	struct series_budget *budget;
	char *tenant_header; /* may be NULL */
	char *auth_file; /* may be NULL */
};

static GStrv make_headers(const struct pyroscope *server, GError **error)
{
	g_autoptr(GStrvBuilder) headers = g_strv_builder_new();

	if (server->ingest)
		g_strv_builder_add(headers, "Content-Type: application/octet-stream");
	else
		g_strv_builder_add_many(headers, "Content-Type: application/proto",
					"Connect-Protocol-Version: 1", NULL);
	if (server->tenant_header)
		g_strv_builder_add(headers, server->tenant_header);
	/* Read for each request, so that a secret can be replaced without a restart. */
	if (server->auth_file) {
		g_autofree char *header = authorization_header(server->auth_file, error);

		if (!header)
			return NULL;
		g_strv_builder_add(headers, header);
	}
	return g_strv_builder_end(headers);
}

static bool set_up_labels(struct pyroscope *server, const struct pyroscope_options *options,
			  GError **error)
{
	uint64_t most_series = PYROSCOPE_DEFAULT_SERIES;

	server->service = g_strdup(pyroscope_service(options, error));
	server->tags = server->service ? pyroscope_tags(options, error) : NULL;
	if (!server->tags ||
	    !value_parse_option("--max-series", options->max_series, value_parse_count,
				LEAST_SERIES, UINT32_MAX, "at least " G_STRINGIFY(LEAST_SERIES),
				&most_series, error))
		return false;
	server->budget = series_budget_new(most_series);
	return true;
}

static bool set_up(struct pyroscope *server, const struct pyroscope_options *options,
		   GError **error)
{
	g_autofree char *endpoint = pyroscope_endpoint(options->url, &server->ingest, error);
	g_auto(GStrv) trial = NULL;
	struct stat status;

	if (!endpoint || !set_up_labels(server, options, error))
		return false;
	if (options->tenant) {
		server->tenant_header = pyroscope_tenant_header(options->tenant, error);
		if (!server->tenant_header)
			return false;
	}
	if (options->ca_file && access(options->ca_file, R_OK))
		return error_fail(error, "--ca-file: cannot read %s: %s", options->ca_file,
				  g_strerror(errno));
	if (options->auth_file && !stat(options->auth_file, &status) && S_ISFIFO(status.st_mode))
		return error_usage(
			error,
			"--auth-file is read for each request, so it cannot be a pipe; give a file");
	server->auth_file = g_strdup(options->auth_file);
	trial = make_headers(server, error);
	if (trial)
		server->http = http_new(endpoint, options->ca_file, error);
	return server->http;
}

struct pyroscope *pyroscope_new(const struct pyroscope_options *options, GError **error)
{
	g_autoptr(Pyroscope) server = g_new0(struct pyroscope, 1);

	return set_up(server, options, error) ? g_steal_pointer(&server) : NULL;
}

void pyroscope_free(struct pyroscope *server)
{
	if (!server)
		return;
	http_free(server->http);
	g_free(server->service);
	g_strfreev(server->tags);
	series_budget_free(server->budget);
	g_free(server->tenant_header);
	g_free(server->auth_file);
	g_free(server);
}

struct series_budget *pyroscope_budget(struct pyroscope *server)
{
	return server->budget;
}

static GBytes *make_pprof(const struct profile *profile, GError **error)
{
	g_autofree char *body = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&body, &size);
	bool written;

	if (!stream) {
		error_fail(error, "%s", g_strerror(errno));
		return NULL;
	}
	written = pprof_write(profile, stream, error);
	fclose(stream);
	return written ? g_bytes_new_take(g_steal_pointer(&body), size) : NULL;
}

/* The one that /ingest would choose, so that both ways lead to the same series. */
static const char *metric_name(const struct profile *profile)
{
	for (uint32_t i = 0; i < profile->nr_values; i++) {
		if (strstr(profile->value_types[i].name, "cpu"))
			return "process_cpu";
	}
	return profile->value_types[profile->nr_values - 1].name;
}

static void add_label(Push__Series *series, const char *name, const char *value)
{
	Push__Label *label = series->labels[series->n_labels++];

	push__label__init(label);
	label->name = (char *)name;
	label->value = (char *)value;
}

/* One series with one profile: of several, the server could store some and refuse the others. */
static GBytes *make_push_request(const struct pyroscope *server, const struct profile *part,
				 GBytes *pprof)
{
	Push__Label labels[PYROSCOPE_MAX_LABELS], *label_pointers[PYROSCOPE_MAX_LABELS];
	Push__Profile profile = PUSH__PROFILE__INIT, *profile_pointer = &profile;
	Push__Series series = PUSH__SERIES__INIT, *series_pointer = &series;
	g_auto(GStrv) tags = g_strdupv(server->tags);
	Push__Request request = PUSH__REQUEST__INIT;
	uint8_t *packed;

	for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
		label_pointers[i] = &labels[i];
	series.labels = label_pointers;
	add_label(&series, "__name__", metric_name(part));
	/* Asks the server not to subtract the profile before this one. */
	add_label(&series, "__delta__", "false");
	add_label(&series, "pyroscope_spy", SPY);
	add_label(&series, "service_name", server->service);
	for (char **tag = tags; *tag; tag++) {
		char *value = *tag;
		const char *key = strsep(&value, "=");

		add_label(&series, key, value);
	}
	profile.pprof.data = (uint8_t *)g_bytes_get_data(pprof, &profile.pprof.len);
	series.n_profiles = 1;
	series.profiles = &profile_pointer;
	request.n_series = 1;
	request.series = &series_pointer;

	packed = g_malloc(push__request__get_packed_size(&request));
	return g_bytes_new_take(packed, push__request__pack(&request, packed));
}

static char *make_ingest_query(const struct pyroscope *server, const struct profile *profile)
{
	uint64_t end_ns = profile->start_ns + profile->duration_ns;
	g_autofree char *tags = g_strjoinv(",", server->tags);
	g_autofree char *series = g_strdup_printf("%s{%s}", server->service, tags);
	GString *query = g_string_new("name=");

	g_string_append_uri_escaped(query, series, NULL, FALSE);
	g_string_append_printf(query, "&from=%" PRIu64 "&until=%" PRIu64,
			       profile->start_ns / NS_PER_SECOND,
			       (end_ns + NS_PER_SECOND - 1) / NS_PER_SECOND);
	g_string_append(query, "&format=pprof&spyName=" SPY);
	if (profile_measures_time(profile) && profile->period)
		g_string_append_printf(query, "&sampleRate=%" PRIu64,
				       (NS_PER_SECOND + profile->period / 2) / profile->period);
	return g_string_free(query, false);
}

enum push_result pyroscope_push(struct pyroscope *server, const struct profile *part,
				bool (*cancelled)(void *data), void *data, GError **error)
{
	struct http_request request = { .cancelled = cancelled, .data = data };
	g_autoptr(GBytes) pprof = make_pprof(part, error);
	g_auto(GStrv) headers = pprof ? make_headers(server, error) : NULL;
	g_autoptr(GString) answer = g_string_new(NULL);
	g_autofree char *query = NULL;
	g_autoptr(GBytes) body = NULL;
	long status;

	if (!headers)
		return PUSH_LATER;
	query = server->ingest ? make_ingest_query(server, part) : NULL;
	body = server->ingest ? g_bytes_ref(pprof) : make_push_request(server, part, pprof);
	request.query = query;
	request.headers = headers;
	request.body = g_bytes_get_data(body, &request.size);
	status = http_post(server->http, &request, answer);
	return pyroscope_judge(status, answer->str, error);
}
