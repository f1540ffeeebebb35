// SPDX-License-Identifier: MIT
/* libcurl brings thirty libraries with it. Linked in, they would slow the start of every command. */
#include "watch/http.h"

#include <dlfcn.h>

#include <curl/curl.h>

#include "kmod/version.h"

#define LIBCURL "libcurl.so.4"
#define CONNECT_SECONDS 10L
#define REQUEST_SECONDS 60L
/* An error quotes the labels, and must be whole to be parsed. */
#define MAX_ANSWER (256U << 10)

/* Never unloaded, since TLS libraries leave handlers behind. */
static void *library;

#define CALL(name, ...) (((typeof(&name))dlsym(library, #name))(__VA_ARGS__))
#define SET(http, option, value) CALL(curl_easy_setopt, (http)->curl, option, value)

struct http {
	CURL *curl;
	char *url;
	char reason[CURL_ERROR_SIZE];
};

static size_t keep_answer(char *data, size_t size, size_t count, void *answer)
{
	GString *text = answer;

	if (text->len < MAX_ANSWER)
		g_string_append_len(text, data, (gssize)MIN(size * count, MAX_ANSWER - text->len));
	return size * count;
}

static int ask_to_go_on(void *data, curl_off_t to_receive, curl_off_t received, curl_off_t to_send,
			curl_off_t sent)
{
	const struct http_request *request = data;

	return request->cancelled(request->data);
}

struct http *http_new(const char *url, const char *ca_file, GError **error)
{
	struct http *http;
	CURL *curl;

	library = dlopen(LIBCURL, RTLD_LAZY);
	if (!library) {
		error_fail(error, "%s; --push needs libcurl (on Debian, libcurl4)", dlerror());
		return NULL;
	}
	curl = CALL(curl_easy_init);
	if (!curl) {
		error_fail(error, "libcurl could not be set up");
		return NULL;
	}
	http = g_new0(struct http, 1);
	http->curl = curl;
	http->url = g_strdup(url);
	SET(http, CURLOPT_USERAGENT, "profctl/" PROFCTL_VERSION);
	SET(http, CURLOPT_NOSIGNAL, 1L);
	SET(http, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
	SET(http, CURLOPT_TIMEOUT, REQUEST_SECONDS);
	SET(http, CURLOPT_ERRORBUFFER, http->reason);
	SET(http, CURLOPT_WRITEFUNCTION, keep_answer);
	SET(http, CURLOPT_XFERINFOFUNCTION, ask_to_go_on);
	SET(http, CURLOPT_NOPROGRESS, 0L);
	if (ca_file)
		SET(http, CURLOPT_CAINFO, ca_file);
	return http;
}

void http_free(struct http *http)
{
	if (!http)
		return;
	CALL(curl_easy_cleanup, http->curl);
	g_free(http->url);
	g_free(http);
}

long http_post(struct http *http, const struct http_request *request, GString *answer)
{
	g_autofree char *url = g_strjoin("?", http->url, request->query, NULL);
	struct curl_slist *headers = NULL;
	long status = 0;
	CURLcode result;

	for (char *const *header = request->headers; *header; header++)
		headers = CALL(curl_slist_append, headers, *header);
	SET(http, CURLOPT_URL, url);
	SET(http, CURLOPT_HTTPHEADER, headers);
	SET(http, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->size);
	SET(http, CURLOPT_POSTFIELDS, request->body);
	SET(http, CURLOPT_WRITEDATA, answer);
	SET(http, CURLOPT_XFERINFODATA, request);

	result = CALL(curl_easy_perform, http->curl);
	if (result == CURLE_OK)
		CALL(curl_easy_getinfo, http->curl, CURLINFO_RESPONSE_CODE, &status);
	else if (result == CURLE_ABORTED_BY_CALLBACK)
		g_string_assign(answer, "the time is up");
	else
		g_string_assign(answer,
				*http->reason ? http->reason : CALL(curl_easy_strerror, result));
	SET(http, CURLOPT_HTTPHEADER, NULL);
	CALL(curl_slist_free_all, headers);
	return status;
}
