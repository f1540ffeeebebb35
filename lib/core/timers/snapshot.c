// SPDX-License-Identifier: MIT
/* The file in which a program hands over its timers. */
#include <string.h>

#include "base/quote.h"
#include "timers/decode.h"
#include "timers/samples.h"

bool timers_is_snapshot(const void *data, size_t size)
{
	return size >= TIMERS_MAGIC_SIZE && !memcmp(data, TIMERS_MAGIC, TIMERS_MAGIC_SIZE);
}

static bool split(const char *data, size_t size, GPtrArray *records)
{
	for (size_t at = TIMERS_MAGIC_SIZE; at < size;) {
		const struct journal_record *record = (const void *)(data + at);

		if (size - at < sizeof(*record) || record->size < sizeof(*record) ||
		    record->size > size - at || record->size % JOURNAL_ALIGNMENT)
			return false;
		g_ptr_array_add(records, (void *)record);
		at += record->size;
	}
	return true;
}

static void describe_command(struct profile *profile, const struct journal_text *words)
{
	g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
	size_t size = words->record.size - sizeof(*words);
	g_autofree char *command = NULL;

	while (size && !words->text[size - 1])
		size--;
	for (size_t at = 0; at < size; at += strnlen(words->text + at, size - at) + 1)
		g_ptr_array_add(argv, g_strndup(words->text + at, size - at));
	g_ptr_array_add(argv, NULL);
	command = quote_command((char **)argv->pdata);
	profile->command = profile_string(profile, command);
}

static void describe_process(struct profile *profile, const struct timers_process *process)
{
	g_autofree char *host = g_strndup(process->host, sizeof(process->host));
	double duration = (double)timers_elapsed(process->start, process->end) * process->unit_ns;

	profile->host = profile_string(profile, host);
	profile->start_ns = process->start_ns;
	profile->duration_ns = duration < (double)TIMERS_MAX_TOTAL ? (uint64_t)duration : 0;
}

struct profile *timers_parse_snapshot(const void *data, size_t size, GError **error)
{
	g_autoptr(Profile) profile = timers_new_profile();
	g_autoptr(GPtrArray) records = g_ptr_array_new();

	if (!split(data, size, records) || !timers_decode(profile, records, NULL)) {
		error_fail(error, "the file is damaged: its timers make no sense");
		return NULL;
	}
	for (unsigned int i = 0; i < records->len; i++) {
		const struct journal_record *record = records->pdata[i];

		if (record->type == TIMERS_COMMAND)
			describe_command(profile, records->pdata[i]);
		if (record->type == TIMERS_PROCESS)
			describe_process(profile, records->pdata[i]);
	}
	return timers_as_samples(profile, NULL, error);
}
