// SPDX-License-Identifier: MIT
#include "perf_data/describe.h"

#include <inttypes.h>

#include "perf_data/origin.h"

/* From this share of the stacks on, their flaws are worth a note. */
#define NOTABLE_PERCENT 5

static void add_facts(const struct replay *replay, struct profile *profile)
{
	const struct recording *recording = replay->recording;
	g_autofree char *engine = g_strjoin(" ", "perf", recording->perf_version, NULL);

	profile->engine = profile_string(profile, engine);
	profile->scope = profile_string(profile, recording->scope);
	profile->command = profile_string(profile, recording->command);
	profile->host = profile_string(profile, recording->host);
	profile->kernel_release = profile_string(profile, recording->kernel_release);
	profile->start_ns = replay->first_time ? origin_date(recording, replay->first_time) : 0;
	profile->duration_ns = replay->last_time - replay->first_time;
}

static void explain_losses(const struct recording *recording, struct profile *profile,
			   uint64_t nr_late)
{
	uint64_t lost = 0;

	for (unsigned int i = 0; i < recording->events->len; i++) {
		const struct recorded_event *event = recording->events->pdata[i];

		lost += recording->counts_lost_samples ? event->lost_samples : event->lost_records;
	}
	if (recording->is_unfinished)
		profile_add_note(profile, NOTE_WARNING, NOTE_TOPIC_INCOMPLETE,
				 "perf did not finish this file: it was killed, or still runs. The "
				 "last samples, the build IDs and the command are missing.");
	if (lost)
		profile_add_note(profile, NOTE_WARNING, NOTE_TOPIC_INCOMPLETE,
				 "perf lost %" PRIu64 " records. If any told of a mapping, code is "
				 "in [miss] or named after what was there before. Give 'perf "
				 "record' a larger -m or a lower -F.",
				 lost);
	if (nr_late)
		profile_add_note(profile, NOTE_WARNING, NOTE_TOPIC_INCOMPLETE,
				 "%" PRIu64
				 " records came too late to be put in the order of time, "
				 "so samples near an exec or a new mapping may be misplaced.",
				 nr_late);
	if (recording->nr_throttles)
		profile_add_note(profile, NOTE_WARNING, NOTE_TOPIC_INCOMPLETE,
				 "The kernel throttled sampling %" PRIu64 " times, and what ran "
				 "then is in no share. Give 'perf record' a lower -F.",
				 recording->nr_throttles);
}

static void explain_stacks(const struct replay *replay, struct profile *profile)
{
	const struct recorded_event *event = replay->values.ticking;
	uint64_t total = replay->nr_stacks ?: 1;
	uint64_t without = 100 * replay->nr_without_frame_pointers / total;
	uint64_t cut = 100 * replay->nr_cut / total;

	if (event->layout.fields & PERF_SAMPLE_STACK_USER &&
	    !(event->layout.has_stack && replay->frames.is_native))
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "The copies of stacks were not walked: %s.",
				 replay->frames.is_native ?
					 "they lack registers, so leave out --user-regs" :
					 "they are of another architecture");
	else if (event->layout.has_stack && cut >= NOTABLE_PERCENT &&
		 event->attributes.sample_stack_user < RECORD_MAX_STACK_SIZE)
		profile_add_note(profile, NOTE_HINT, NULL,
				 "perf copied only %u bytes of each stack. For deeper ones, record "
				 "with '--call-graph dwarf,%d'.",
				 event->attributes.sample_stack_user, RECORD_MAX_STACK_SIZE);
	if (without >= NOTABLE_PERCENT)
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "%" PRIu64 "%% of the stacks lack callers, since their code keeps "
				 "no frame pointer. Record with '--call-graph dwarf', or with "
				 "profctl.",
				 without);
	if (replay->recording->has_deferred_chains)
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "Deferred call chains are not read, so stacks lack their user "
				 "part. Record without 'defer' in --call-graph.");
}

static void explain_unread(const struct replay *replay, struct profile *profile)
{
	uint64_t fields = 0;

	for (unsigned int i = 0; i < replay->recording->events->len; i++) {
		const struct recorded_event *event = replay->recording->events->pdata[i];

		fields |= event->nr_samples ? event->layout.fields : 0;
	}
	if (replay->recording->has_aux_data)
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "The AUX trace, as of Intel PT or Arm SPE, is not read. 'perf "
				 "inject --itrace' turns it into samples.");
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		profile_add_note(profile, NOTE_HINT, NULL,
				 "Branch records (LBR) are not read, nor the callers in them.");
	if (fields & PERF_SAMPLE_RAW)
		profile_add_note(profile, NOTE_HINT, NULL,
				 "Tracepoints are counted, but their fields are not read.");
	if (replay->values.ticking->attributes.exclude_kernel)
		profile_add_note(profile, NOTE_HINT, NULL,
				 "perf did not sample the kernel, which is thus in no share.");
	if (!profile->samples->len && !replay->ledger.taken)
		profile_add_note(profile, NOTE_HINT, NOTE_TOPIC_EMPTY, "perf took no samples.");
}

void describe_replay(const struct replay *replay, uint64_t nr_late)
{
	add_facts(replay, replay->profile);
	explain_losses(replay->recording, replay->profile, nr_late);
	explain_stacks(replay, replay->profile);
	explain_unread(replay, replay->profile);
}
