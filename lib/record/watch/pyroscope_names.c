// SPDX-License-Identifier: MIT
#include "watch/pyroscope_names.h"

#include <string.h>

#include "watch/pyroscope_limits.h"

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define DEFAULT_SERVICE "profctl"
#define HOST_KEY "hostname"
#define INGEST "/ingest"
#define PUSH "/push.v1.PusherService/Push"
#define MAX_TENANT 150
#define MAX_TAGS (PYROSCOPE_MAX_LABELS - PYROSCOPE_OWN_LABELS - SERIES_MAX_LABELS)

static bool is_made_of(const char *text, const char *characters)
{
	return *text && !text[strspn(text, characters)];
}

static bool has_controls(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (g_ascii_iscntrl(text[i]))
			return true;
	}
	return false;
}

/* No message quotes the URL, in which there may be a password. */
static bool check_url(GUri *uri, GError **error)
{
	const char *scheme = uri ? g_uri_get_scheme(uri) : "";

	if ((strcmp(scheme, "http") && strcmp(scheme, "https")) || !*(g_uri_get_host(uri) ?: ""))
		return error_usage(error, "--push: give a URL like http://localhost:4040");
	if (g_uri_get_userinfo(uri))
		return error_usage(error, "--push: every user can read a command line; "
					  "put USER:PASSWORD in a file, and give --auth-file");
	if (g_uri_get_query(uri) || g_uri_get_fragment(uri))
		return error_usage(error, "--push: leave out what follows '?' or '#'; "
					  "--service and --tag name the profiles");
	return true;
}

char *pyroscope_endpoint(const char *url, bool *ingest, GError **error)
{
	g_autoptr(GUri) uri = strchr(url, ' ') ? NULL : g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
	GString *endpoint;

	if (!check_url(uri, error))
		return NULL;
	endpoint = g_string_new(url);
	while (g_str_has_suffix(endpoint->str, "/"))
		g_string_truncate(endpoint, endpoint->len - 1);
	/* The host may be called "ingest". */
	*ingest = strstr(g_uri_get_path(uri), INGEST) && g_str_has_suffix(endpoint->str, INGEST);
	if (!*ingest && !g_str_has_suffix(endpoint->str, PUSH))
		g_string_append(endpoint, PUSH);
	return g_string_free(endpoint, false);
}

/* For /ingest, the syntax of a series has no way to escape a character. */
static bool check_tag(const char *key, const char *value, GError **error)
{
	if (!is_made_of(key, ALPHANUMERIC "_") || g_ascii_isdigit(*key) ||
	    g_str_has_prefix(key, "__"))
		return error_usage(error,
				   "--tag: '%s' is no key; use letters, digits and '_', "
				   "and start with neither a digit nor '__'",
				   key);
	if (!strcmp(key, "service_name"))
		return error_usage(error, "--tag: set service_name with --service");
	if (!strcmp(key, "pyroscope_spy"))
		return error_usage(error, "--tag: profctl sets %s itself; choose another key", key);
	if (strlen(key) > PYROSCOPE_MAX_LABEL_NAME || strlen(value) > PYROSCOPE_MAX_LABEL_VALUE)
		return error_usage(error,
				   "--tag: the server takes keys of %d bytes and values of %d",
				   PYROSCOPE_MAX_LABEL_NAME, PYROSCOPE_MAX_LABEL_VALUE);
	if (strpbrk(value, ",{}") || has_controls(value, strlen(value)) ||
	    !g_utf8_validate(value, -1, NULL))
		return error_usage(error,
				   "--tag: the value of %s must be UTF-8, without ',', '{', '}' "
				   "and control characters; repeat --tag for several",
				   key);
	return true;
}

static bool set_tag(GHashTable *tags, const char *text, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(text, "=", 2);

	if (g_strv_length(parts) != 2)
		return error_usage(error, "--tag: '%s' is not KEY=VALUE", text);
	if (!check_tag(g_strstrip(parts[0]), g_strstrip(parts[1]), error))
		return false;
	if (*parts[1])
		g_hash_table_insert(tags, g_strdup(parts[0]), g_strjoinv("=", parts));
	else
		g_hash_table_remove(tags, parts[0]);
	return true;
}

const char *pyroscope_service(const struct pyroscope_options *options, GError **error)
{
	const char *service = options->service ?: DEFAULT_SERVICE;

	if (is_made_of(service, ALPHANUMERIC "_-./") &&
	    strlen(service) <= PYROSCOPE_MAX_LABEL_VALUE)
		return service;
	error_usage(error, "--service: '%s' is no name; use up to %d letters, digits and _-./",
		    service, PYROSCOPE_MAX_LABEL_VALUE);
	return NULL;
}

GStrv pyroscope_tags(const struct pyroscope_options *options, GError **error)
{
	unsigned int room = MAX_TAGS + !options->has_states;
	g_autoptr(GHashTable) tags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autofree char *host = g_strconcat(HOST_KEY "=", g_get_host_name(), NULL);
	g_autoptr(GStrvBuilder) sorted = g_strv_builder_new();
	g_autoptr(GList) pairs = NULL;

	set_tag(tags, host, NULL);
	for (char **given = options->tags; given && *given; given++) {
		if (!set_tag(tags, *given, error))
			return NULL;
	}
	if (g_hash_table_size(tags) > room) {
		error_usage(error,
			    "--tag: the server has room for %u tags, " HOST_KEY " among them",
			    room);
		return NULL;
	}
	pairs = g_list_sort(g_hash_table_get_values(tags), (GCompareFunc)strcmp);
	for (const GList *pair = pairs; pair; pair = pair->next)
		g_strv_builder_add(sorted, pair->data);
	return g_strv_builder_end(sorted);
}

char *pyroscope_tenant_header(const char *tenant, GError **error)
{
	if (is_made_of(tenant, ALPHANUMERIC "!-_.*'()") && strlen(tenant) <= MAX_TENANT &&
	    strcmp(tenant, ".") && strcmp(tenant, ".."))
		return g_strconcat("X-Scope-OrgID: ", tenant, NULL);
	error_usage(error,
		    "--tenant: '%s' is no tenant ID; use up to %d letters, digits and !-_.*'()",
		    tenant, MAX_TENANT);
	return NULL;
}
