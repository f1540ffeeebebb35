// SPDX-License-Identifier: MIT
/* The file of --auth-file, as people write it. */
#include "watch/authorization.h"

#include <unistd.h>

#include "lib/unit.h"

#define BEARER "Authorization: Bearer t0ken"
#define BASIC "Authorization: Basic bWU6cGFzcyB3b3Jk"

static char *header_of(const char *text, size_t size, GError **error)
{
	g_autofree char *path = NULL;
	int fd = g_file_open_tmp(NULL, &path, NULL);
	char *header;

	assert_int_equal(write(fd, text, size), size);
	close(fd);
	header = authorization_header(path, error);
	unlink(path);
	return header;
}

static void each_spelling_gives_one_header(void **state)
{
	static const char *const cases[][2] = {
		{ "t0ken", BEARER },
		{ "Bearer t0ken\n", BEARER },
		{ "bEARER \t t0ken", BEARER },
		{ "\ufeffBearer t0ken \r\n\r\n", BEARER },
		{ "Authorization: Bearer t0ken\n", BEARER },
		{ "authorization:bearer t0ken", BEARER },
		{ "\"Authorization: Bearer t0ken\"\n", BEARER },
		{ "'t0ken'", BEARER },
		{ "me:pass word\n", BASIC },
		{ "Basic bWU6cGFzcyB3b3Jk", BASIC },
		{ "basic me:pass word", BASIC },
		{ "AUTHORIZATION: BASIC bWU6cGFzcyB3b3Jk\r\n", BASIC },
		{ "Bearer 123:t0ken", "Authorization: Bearer 123:t0ken" },
		{ "BearerOfNews", "Authorization: Bearer BearerOfNews" },
		{ "basic:pw", "Authorization: Basic YmFzaWM6cHc=" },
		{ "Authorization: Token t0ken", "Authorization: Token t0ken" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GError) error = NULL;
		g_autofree char *header = header_of(cases[i][0], strlen(cases[i][0]), &error);

		assert_no_error(error);
		assert_string_equal(header, cases[i][1]);
	}
}

static void assert_refused(const char *text, size_t size)
{
	GError *error = NULL;

	assert_null(header_of(text, size, &error));
	assert_null(strstr(error->message, "t0ken"));
	assert_error_contains(&error, "must hold one line");
}

static void the_rest_is_refused_and_not_quoted(void **state)
{
	static const char *const cases[] = {
		"",
		"\r\n",
		"\"\"",
		"Bearer\n",
		"Authorization: ",
		"Authorization: Basic",
		"Bearer Bearer t0ken",
		"Bearer\u00a0t0ken",
		"Token t0ken",
		"me\nt0ken\n",
	};
	static const char utf16[] = "t\0o\0k\0e\0n";

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		assert_refused(cases[i], strlen(cases[i]));
	assert_refused(utf16, sizeof(utf16));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_spelling_gives_one_header),
		cmocka_unit_test(the_rest_is_refused_and_not_quoted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
