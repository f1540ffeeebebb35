// SPDX-License-Identifier: MIT
/* What a profile says about itself: the ledger and the notes. */
#include <string.h>

#include "profile/event_counts.h"
#include "profile/waits.h"

static struct counter *find_counter(const struct profile *profile, const char *name)
{
	for (guint i = 0; i < profile->ledger->len; i++) {
		struct counter *counter = &g_array_index(profile->ledger, struct counter, i);

		if (!strcmp(counter->name, name))
			return counter;
	}
	return NULL;
}

bool profile_has_counter(const struct profile *profile, const char *name)
{
	return find_counter(profile, name);
}

uint64_t profile_counter(const struct profile *profile, const char *name)
{
	const struct counter *counter = find_counter(profile, name);

	return counter ? counter->value : 0;
}

void profile_add_counter(struct profile *profile, const char *name, uint64_t value)
{
	struct counter *counter = find_counter(profile, name);
	struct counter added = { profile_string(profile, name), value };

	if (counter)
		counter->value += value;
	else
		g_array_append_val(profile->ledger, added);
}

struct location *profile_nowhere(struct profile *profile, enum mapping_kind kind)
{
	struct mapping *mapping = profile_mapping(profile, &(struct mapping){ .kind = kind });
	struct line line = {
		.function = profile_function(profile, &(struct function){ .name = mapping->name })
	};

	return profile_named_location(profile, mapping, LOCATION_TOTAL, 0, &line, 1);
}

/* As samples, these ticks still count in a tool that knows nothing of the ledger. */
static void add_unattributed(struct profile *profile, enum mapping_kind kind, uint64_t ticks)
{
	struct location *location;

	for (guint i = 0; ticks && i < profile->samples->len; i++) {
		const struct sample *sample = profile->samples->pdata[i];

		if (sample->stack->locations[0]->mapping->kind == kind)
			ticks -= MIN(ticks, (uint64_t)sample->values[0]);
	}
	if (!ticks)
		return;
	location = profile_nowhere(profile, kind);
	profile_add_ticks(profile, profile_stack(profile, &location, 1, STACK_NONE), NULL, ticks);
}

void profile_add_ledger(struct profile *profile, const struct profctl_ledger *ledger)
{
	profile_add_counter(profile, "taken", ledger->taken);
	profile_add_counter(profile, "user", ledger->user);
	profile_add_counter(profile, "kernel", ledger->kernel);
	profile_add_counter(profile, "idle", ledger->idle);
	profile_add_counter(profile, "miss", ledger->miss);
	profile_add_counter(profile, "dropped", ledger->dropped);
	profile_add_counter(profile, "interrupts", ledger->interrupts);
	profile_add_counter(profile, "deferred", ledger->deferred);
	profile_add_counter(profile, "lost_labels", ledger->lost_labels);
	profile_add_counter(profile, "lost_stacks", ledger->lost_stacks);
	profile_add_counter(profile, "lost_buckets", ledger->lost_buckets);
	profile_add_counter(profile, "lost_processes", ledger->lost_processes);
	profile_add_counter(profile, "lost_waits", ledger->lost_waits);
	profile_add_counter(profile, "denied_processes", ledger->denied_processes);
	if (ledger->unsampled)
		profile_add_counter(profile, "unsampled", ledger->unsampled);
	if (!profile_measures_time(profile) && profile->period)
		profile_add_counter(profile, COUNTER_EVENTS,
				    (ledger->counted ?: ledger->taken * profile->period) +
					    ledger->unsampled * profile->period);
	if (!strcmp(profile->event, PROFILE_EVENT_WALL_TIME) && profile->period) {
		profile_add_counter(profile, STATE_RUNNING, ledger->running);
		profile_add_counter(profile, STATE_RUNNABLE, ledger->runnable);
		profile_add_counter(profile, STATE_BLOCKED, ledger->blocked);
		profile_add_counter(profile, "thread_time",
				    (ledger->thread_ns + profile->period / 2) / profile->period);
	}

	add_unattributed(profile, MAPPING_MISS, ledger->miss);
	add_unattributed(profile, MAPPING_DROPPED, ledger->dropped);
}

void profile_add_note(struct profile *profile, enum note_kind kind, const char *topic,
		      const char *format, ...)
{
	struct note note = { .kind = kind, .topic = profile_string(profile, topic) };
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	note.text = profile_string(profile, text);

	for (guint i = 0; i < profile->notes->len; i++) {
		if (g_array_index(profile->notes, struct note, i).text == note.text)
			return;
	}
	g_array_append_val(profile->notes, note);
}

void profile_remove_notes(struct profile *profile, const char *topic)
{
	for (guint i = profile->notes->len; i--;) {
		if (!strcmp(g_array_index(profile->notes, struct note, i).topic, topic))
			g_array_remove_index(profile->notes, i);
	}
}
