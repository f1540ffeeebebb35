// SPDX-License-Identifier: MIT
#include "watch/pyroscope.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/display.h"
#include "profile/pprof.h"
#include "watch/http.h"
#include "watch/pyroscope_names.h"

#define NS_PER_SECOND UINT64_C(1000000000)

struct pyroscope {
	struct http *http;
	char *series; /* escaped */
	char *tenant_header; /* may be NULL */
	char *auth_file; /* may be NULL */
};

static GStrv make_headers(const struct pyroscope *server, GError **error)
{
	g_autoptr(GStrvBuilder) headers = g_strv_builder_new();

	g_strv_builder_add(headers, "Content-Type: application/octet-stream");
	if (server->tenant_header)
		g_strv_builder_add(headers, server->tenant_header);
	/* Read for each request, so that a secret can be replaced without a restart. */
	if (server->auth_file) {
		g_autofree char *header = pyroscope_authorization_header(server->auth_file, error);

		if (!header)
			return NULL;
		g_strv_builder_add(headers, header);
	}
	return g_strv_builder_end(headers);
}

static bool set_up(struct pyroscope *server, const struct pyroscope_options *options,
		   GError **error)
{
	g_autofree char *endpoint = pyroscope_endpoint(options->url, error);
	g_autofree char *series = endpoint ? pyroscope_series(options, error) : NULL;
	g_auto(GStrv) trial = NULL;
	struct stat status;

	if (!series)
		return false;
	server->series = g_uri_escape_string(series, NULL, FALSE);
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
	g_free(server->series);
	g_free(server->tenant_header);
	g_free(server->auth_file);
	g_free(server);
}

/* The server makes metric names of them, and refuses "off-cpu-time" or "cache-misses". */
static void rename_value_types(struct profile *profile)
{
	for (uint32_t i = 0; i < profile->nr_values; i++) {
		g_autofree char *name = g_strdup(profile->value_types[i].name);

		g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
		profile->value_types[i].name = profile_string(profile, name);
	}
}

static GBytes *make_body(struct profile *profile, GError **error)
{
	g_autofree char *body = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&body, &size);
	bool written;

	if (!stream) {
		error_fail(error, "%s", g_strerror(errno));
		return NULL;
	}
	rename_value_types(profile);
	written = pprof_write(profile, stream, error);
	fclose(stream);
	return written ? g_bytes_new_take(g_steal_pointer(&body), size) : NULL;
}

static char *make_query(const struct pyroscope *server, const struct profile *profile)
{
	uint64_t end_ns = profile->start_ns + profile->duration_ns;
	GString *query = g_string_new(NULL);

	g_string_printf(query, "name=%s&from=%" PRIu64 "&until=%" PRIu64, server->series,
			profile->start_ns / NS_PER_SECOND,
			(end_ns + NS_PER_SECOND - 1) / NS_PER_SECOND);
	g_string_append(query, "&format=pprof&spyName=profctl");
	if (profile_measures_time(profile) && profile->period)
		g_string_append_printf(query, "&sampleRate=%" PRIu64,
				       (NS_PER_SECOND + profile->period / 2) / profile->period);
	return g_string_free(query, false);
}

static const char *remedy(long status)
{
	if (status == 401 || status == 403)
		return "; check --auth-file and --tenant";
	if (status == 404 || status == 405 || status / 100 == 3)
		return "; check the URL of --push";
	return "";
}

static enum push_result judge(long status, GString *answer, GError **error)
{
	g_autoptr(GString) shown = g_string_new(NULL);

	if (status / 100 == 2)
		return PUSH_DONE;
	display_text(shown, g_strstrip(answer->str));
	if (status)
		error_fail(error, "the server answered %ld%s%s%s", status, shown->len ? ": " : "",
			   shown->str, remedy(status));
	else
		error_fail(error, "%s", shown->str);
	/* Too old, too large, or malformed. */
	return status == 400 || status == 413 || status == 422 ? PUSH_NEVER : PUSH_LATER;
}

enum push_result pyroscope_push(struct pyroscope *server, const char *path,
				bool (*cancelled)(void *data), void *data, GError **error)
{
	struct http_request request = { .cancelled = cancelled, .data = data };
	g_autoptr(Profile) profile = pprof_read(path, error);
	g_autoptr(GString) answer = g_string_new(NULL);
	g_autofree char *query = NULL;
	g_auto(GStrv) headers = NULL;
	g_autoptr(GBytes) body = NULL;

	if (!profile)
		return PUSH_NEVER;
	body = make_body(profile, error);
	headers = body ? make_headers(server, error) : NULL;
	if (!headers)
		return PUSH_LATER;
	query = make_query(server, profile);
	request.query = query;
	request.headers = headers;
	request.body = g_bytes_get_data(body, &request.size);
	return judge(http_post(server->http, &request, answer), answer, error);
}
