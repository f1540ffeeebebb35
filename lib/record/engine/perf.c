// SPDX-License-Identifier: MIT
/* perf_event_open() as an engine, for where the kernel module cannot be had. */
#include <sys/resource.h>

#include "engine/engine.h"
#include "perf/reader.h"
#include "perf/sampler.h"

/* A warning is due from this many unsampled ticks on, if they are a tenth of all or more. */
#define NOTABLE_UNSAMPLED 20

/* What a snapshot covers besides its tally. */
struct span {
	/* CLOCK_MONOTONIC, or 0 before the first ON. */
	uint64_t start_ns;
	uint64_t on_ns;
	struct reader_totals totals;
};

struct perf_engine {
	struct engine engine;
	struct perf_config config;
	struct rlimit descriptor_limit;
	struct events *events;
	struct reader *reader;
	/* These are the worker's, but for the frozen tally between a snapshot and its release. */
	struct sampler sampler;
	struct tally *frozen;
	bool has_kernel_symbols;

	/* The time on is @on_ns and, while it is not 0, all since @on_since. */
	uint64_t on_ns;
	uint64_t on_since;
	/* Where things stood when ticks were last discarded, and at the last snapshot. */
	struct span discarded;
	struct span snapshot;
};

static struct perf_engine *perf_of(struct engine *engine)
{
	return (struct perf_engine *)engine;
}

static void handle_record(const struct record *record, void *data)
{
	sampler_handle(&((struct perf_engine *)data)->sampler, record);
}

static void prepare(void *data)
{
	struct perf_engine *perf = data;

	sampler_survey(&perf->sampler);
	/* In system scope the reading would be in the profile. */
	if (perf->config.flags & PROFCTL_VERBOSE || !(perf->config.flags & PROFCTL_USER))
		perf->has_kernel_symbols = kernel_has_symbols(&perf->sampler.kernel);
}

/* The command has been forked by now, and keeps the limit that it was given. */
static void raise_descriptor_limit(struct perf_engine *perf)
{
	rlim_t most = perf->descriptor_limit.rlim_max;

	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ most, most });
}

static bool perf_create(struct engine *engine, const struct engine_request *request, GError **error)
{
	struct perf_engine *perf = perf_of(engine);

	if (!perf_config_init(&perf->config, request, error))
		return false;
	raise_descriptor_limit(perf);
	perf->events = events_open(&perf->config, error);
	if (!perf->events)
		return false;
	sampler_init(&perf->sampler, &perf->config, perf->events->may_overlap);
	perf->reader = reader_start(perf->events, handle_record, perf, error);
	if (!perf->reader)
		return false;
	engine->target_exited = (struct pollfd){ .fd = reader_exit_fd(perf->reader),
						 .events = POLLIN };
	reader_call(perf->reader, prepare, NULL);
	if (perf->config.flags & PROFCTL_VERBOSE && !perf->has_kernel_symbols)
		return error_fail(error,
				  "--kernel-verbose needs the addresses in /proc/kallsyms; run "
				  "with sudo, with kernel.kptr_restrict below 2");
	return true;
}

static uint64_t time_on(const struct perf_engine *perf, uint64_t now)
{
	return perf->on_ns + (perf->on_since ? now - perf->on_since : 0);
}

static bool perf_set_on(struct engine *engine, bool on, GError **error)
{
	struct perf_engine *perf = perf_of(engine);
	uint64_t now;

	events_set_sampling(perf->events, on);
	now = perf_clock(CLOCK_MONOTONIC);
	perf->on_ns = time_on(perf, now);
	perf->on_since = on ? now : 0;
	if (!perf->discarded.start_ns)
		perf->discarded.start_ns = now;
	return true;
}

static bool perf_status(struct engine *engine, struct profctl_status *status, GError **error)
{
	struct perf_engine *perf = perf_of(engine);
	const struct perf_config *config = &perf->config;
	struct pollfd exited = engine->target_exited;

	*status = (struct profctl_status){
		.size = sizeof(*status),
		.id = 1,
		.flags = config->flags,
		.state = (perf->on_since ? PROFCTL_STATE_ON : 0) |
			 (poll(&exited, 1, 0) > 0 ? PROFCTL_STATE_TARGET_EXITED : 0),
		.pid = config->options->pid,
		.event = config->options->init.event,
		.rate = config->rate,
		.bucket = config->bucket,
		.depth = config->depth,
		.period = config->period,
		.slice_ns = config->slice_ns,
		.memory = config->memory,
		.start_ns = perf->discarded.start_ns,
		.start_realtime_ns = perf_realtime(perf->discarded.start_ns),
		.on_ns = time_on(perf, perf_clock(CLOCK_MONOTONIC)) - perf->discarded.on_ns,
		.ledger.taken = reader_samples(perf->reader) - perf->discarded.totals.samples,
	};
	return true;
}

static void freeze(void *data)
{
	struct perf_engine *perf = data;
	struct tally *newer = perf->sampler.tally;

	if (perf->frozen) {
		tally_merge(perf->frozen, newer);
		tally_free(newer);
	} else {
		perf->frozen = newer;
	}
	perf->sampler.tally = tally_new(&perf->config);
}

static uint64_t lost_samples(const struct reader_totals *totals)
{
	return totals->events.lost + totals->unqueued;
}

/* The kernel counts all time or events, even those for which it takes no sample. */
static uint64_t ticks_due(const struct perf_engine *perf, const struct span *span)
{
	return span->totals.events.counted / perf->config.period;
}

static void account_for_unsampled(const struct perf_engine *perf, struct profile *profile)
{
	uint64_t due = ticks_due(perf, &perf->snapshot) - ticks_due(perf, &perf->discarded);
	uint64_t unsampled = due - MIN(due, profile_counter(profile, "taken"));
	bool is_notable;

	/* What two events have counted was due only once. */
	if (perf->events->may_overlap)
		unsampled = 0;
	else
		profile_add_counter(profile, "unsampled", unsampled);
	is_notable = unsampled >= NOTABLE_UNSAMPLED && unsampled >= due / 10;

	if (perf->events->samplers.attributes.exclude_kernel)
		profile_add_note(profile, is_notable ? NOTE_WARNING : NOTE_HINT, NULL,
				 "Time in the kernel was not sampled, and is in no share; run with "
				 "sudo to see it.");
	else if (is_notable)
		profile_add_note(
			profile, NOTE_WARNING, NULL,
			"A tenth or more of the ticks are 'unsampled' in the ledger, and in "
			"no share: perf events pass over short processes and late "
			"interrupts. The kernel module counts both.");
}

static struct profile *perf_snapshot(struct engine *engine, GError **error)
{
	struct perf_engine *perf = perf_of(engine);
	uint64_t now = perf_clock(CLOCK_MONOTONIC), lost = lost_samples(&perf->snapshot.totals);
	struct profctl_status status;
	struct profile *profile;

	perf->snapshot.start_ns = now;
	perf->snapshot.on_ns = time_on(perf, now);
	reader_call(perf->reader, freeze, &perf->snapshot.totals);
	lost = lost_samples(&perf->snapshot.totals) - lost;
	perf->frozen->ledger.taken += lost;
	perf->frozen->ledger.interrupts += lost;
	perf->frozen->ledger.dropped += lost;

	perf_status(engine, &status, NULL);
	status.on_ns = perf->snapshot.on_ns - perf->discarded.on_ns;
	profile = tally_profile(perf->frozen, &status, error);
	if (!profile)
		return NULL;
	profile->engine = profile_string(profile, "perf_event_open");
	account_for_unsampled(perf, profile);
	return profile;
}

static void discard_frozen(void *data)
{
	struct perf_engine *perf = data;

	g_clear_pointer(&perf->frozen, tally_free);
	tasks_sweep(&perf->sampler.tasks, perf->snapshot.start_ns);
}

static bool perf_release(struct engine *engine, bool discard, GError **error)
{
	struct perf_engine *perf = perf_of(engine);

	if (discard) {
		reader_call(perf->reader, discard_frozen, NULL);
		perf->discarded = perf->snapshot;
	}
	return true;
}

static void perf_destroy(struct engine *engine)
{
	struct perf_engine *perf = perf_of(engine);

	reader_stop(perf->reader);
	tally_free(perf->frozen);
	if (perf->events)
		sampler_destroy(&perf->sampler);
	events_close(perf->events);
	setrlimit(RLIMIT_NOFILE, &perf->descriptor_limit);
	*perf = (struct perf_engine){ .engine.ops = engine->ops,
				      .descriptor_limit = perf->descriptor_limit };
}

static void perf_close(struct engine *engine)
{
	g_free(engine);
}

struct engine *engine_open_perf(GError **error)
{
	static const struct engine_ops ops = {
		.create = perf_create,
		.set_on = perf_set_on,
		.status = perf_status,
		.snapshot = perf_snapshot,
		.release = perf_release,
		.destroy = perf_destroy,
		.close = perf_close,
	};
	struct perf_engine *perf;

	if (!events_probe(error))
		return NULL;
	perf = g_new0(struct perf_engine, 1);
	perf->engine.ops = &ops;
	getrlimit(RLIMIT_NOFILE, &perf->descriptor_limit);
	return &perf->engine;
}
