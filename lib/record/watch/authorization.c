// SPDX-License-Identifier: MIT
#include "watch/authorization.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define HEADER "Authorization:"
#define BYTE_ORDER_MARK "\ufeff"
#define MAX_SECRET 16384

static char *refuse(const char *path, GError **error)
{
	error_fail(error,
		   "--auth-file: %s must hold one line of UTF-8: USER:PASSWORD, a token, "
		   "or a whole header like '" HEADER " Bearer TOKEN'",
		   path);
	return NULL;
}

/* Without what editors and shells put around a line: a byte order mark, line ends and quotes. */
static char *read_line(const char *path, GError **error)
{
	g_autofree char *text = g_malloc0(MAX_SECRET + 2);
	FILE *file = fopen(path, "re");
	size_t length = file ? fread(text, 1, MAX_SECRET + 1, file) : 0;
	int cause = !file || ferror(file) ? errno : 0;
	char *line = text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);

	if (file)
		fclose(file);
	if (cause) {
		error_fail(error, "--auth-file: cannot read %s: %s", path, g_strerror(cause));
		return NULL;
	}
	if (length > MAX_SECRET || length != strlen(text))
		return refuse(path, error);
	length = strlen(g_strstrip(line));
	for (size_t i = 0; i < length; i++) {
		if (g_ascii_iscntrl(line[i]) && line[i] != '\t')
			return refuse(path, error);
	}
	if (length >= 2 && strchr("\"'", *line) && line[length - 1] == *line)
		return g_strndup(line + 1, length - 2);
	return g_strdup(line);
}

/* What follows @prefix, in either case, and any blanks. NULL if @text starts otherwise. */
static const char *after(const char *text, const char *prefix)
{
	if (g_ascii_strncasecmp(text, prefix, strlen(prefix)))
		return NULL;
	text += strlen(prefix);
	return text + strspn(text, " \t");
}

/* A token may itself start with the letters of a scheme. */
static const char *after_scheme(const char *text, const char *scheme)
{
	const char *rest = after(text, scheme);

	return rest && (!*rest || rest > text + strlen(scheme)) ? rest : NULL;
}

static char *with_token(const char *scheme, const char *token)
{
	for (const char *at = token; *at; at++) {
		if (!g_ascii_isgraph(*at))
			return NULL;
	}
	return *token ? g_strjoin(" ", HEADER, scheme, token, NULL) : NULL;
}

static char *with_password(const char *pair)
{
	g_autofree char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));

	return with_token("Basic", encoded);
}

/* Neither base64 nor a token of RFC 6750 has a colon, so one tells of USER:PASSWORD. */
static char *make_header(const char *line)
{
	const char *value = after(line, HEADER);
	const char *bearer = after_scheme(value ?: line, "Bearer");
	const char *basic = after_scheme(value ?: line, "Basic");

	if (bearer)
		return with_token("Bearer", bearer);
	if (basic)
		return strchr(basic, ':') ? with_password(basic) : with_token("Basic", basic);
	if (value)
		return *value ? g_strjoin(" ", HEADER, value, NULL) : NULL;
	return strchr(line, ':') ? with_password(line) : with_token("Bearer", line);
}

char *authorization_header(const char *path, GError **error)
{
	g_autofree char *line = read_line(path, error);

	if (!line)
		return NULL;
	return make_header(line) ?: refuse(path, error);
}
