// SPDX-License-Identifier: MIT
#include "watch/pyroscope_names.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define DEFAULT_SERVICE "profctl"
#define HOST_KEY "hostname"
#define ENDPOINT "/ingest"
#define MAX_TENANT 150
#define MAX_SECRET 16384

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

char *pyroscope_endpoint(const char *url, GError **error)
{
	g_autoptr(GUri) uri = strchr(url, ' ') ? NULL : g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
	GString *endpoint;

	if (!check_url(uri, error))
		return NULL;
	endpoint = g_string_new(url);
	while (g_str_has_suffix(endpoint->str, "/"))
		g_string_truncate(endpoint, endpoint->len - 1);
	if (!strstr(g_uri_get_path(uri), ENDPOINT) || !g_str_has_suffix(endpoint->str, ENDPOINT))
		g_string_append(endpoint, ENDPOINT);
	return g_string_free(endpoint, false);
}

/* The syntax of a series has no way to escape a character. */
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

char *pyroscope_series(const struct pyroscope_options *options, GError **error)
{
	g_autoptr(GHashTable) tags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autofree char *host = g_strconcat(HOST_KEY "=", g_get_host_name(), NULL);
	const char *service = options->service ?: DEFAULT_SERVICE;
	g_autoptr(GList) pairs = NULL;
	GString *series;

	if (!is_made_of(service, ALPHANUMERIC "_-./")) {
		error_usage(error, "--service: '%s' is no name; use letters, digits and _-./",
			    service);
		return NULL;
	}
	set_tag(tags, host, NULL);
	for (char **tag = options->tags; tag && *tag; tag++) {
		if (!set_tag(tags, *tag, error))
			return NULL;
	}
	pairs = g_list_sort(g_hash_table_get_values(tags), (GCompareFunc)strcmp);
	series = g_string_append_c(g_string_new(service), '{');
	for (const GList *pair = pairs; pair; pair = pair->next)
		g_string_append_printf(series, "%s%s", (char *)pair->data, pair->next ? "," : "");
	return g_string_free(g_string_append_c(series, '}'), false);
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

/* Without what editors put around a line: a byte order mark, and line ends. */
static char *read_secret(const char *path, GError **error)
{
	g_autofree char *text = g_malloc0(MAX_SECRET + 2);
	FILE *file = fopen(path, "re");
	size_t end = file ? fread(text, 1, MAX_SECRET + 1, file) : 0;
	int cause = !file || ferror(file) ? errno : 0;
	size_t start = g_str_has_prefix(text, "\ufeff") ? strlen("\ufeff") : 0;
	bool too_long = end > MAX_SECRET;

	if (file)
		fclose(file);
	if (cause) {
		error_fail(error, "--auth-file: cannot read %s: %s", path, g_strerror(cause));
		return NULL;
	}
	while (start < end && g_ascii_isspace(text[start]))
		start++;
	while (start < end && g_ascii_isspace(text[end - 1]))
		end--;
	if (start < end && !too_long && !has_controls(text + start, end - start))
		return g_strndup(text + start, end - start);
	error_fail(error, "--auth-file: %s must hold one line of UTF-8: USER:PASSWORD, or a token",
		   path);
	return NULL;
}

char *pyroscope_authorization_header(const char *path, GError **error)
{
	g_autofree char *secret = read_secret(path, error);
	g_autofree char *encoded = NULL;

	if (!secret)
		return NULL;
	/* RFC 6750 allows no colon in a token. */
	if (!strchr(secret, ':'))
		return g_strconcat("Authorization: Bearer ", secret, NULL);
	encoded = g_base64_encode((const guchar *)secret, strlen(secret));
	return g_strconcat("Authorization: Basic ", encoded, NULL);
}
