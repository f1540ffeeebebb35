// SPDX-License-Identifier: MIT
/* perf_event_open() as an engine, for where the kernel module cannot be had. */
#include <sys/resource.h>

#include "base/clock.h"
#include "engine/team.h"
#include "kmod/policy.h"
#include "perf/priority.h"
#include "perf/pump.h"
#include "perf/sampler.h"

/* A warning is due from this many unsampled ticks on, if they are a tenth of all or more. */
#define NOTABLE_UNSAMPLED 20

/* Events are started one by one, so their times differ a little even if none waits for a counter. */
#define LEAST_RUNNING 0.99

static const int resources[] = { RLIMIT_NOFILE, RLIMIT_MEMLOCK, RLIMIT_RTPRIO, RLIMIT_NICE };

/* What a snapshot covers besides its table. */
struct stretch {
	/* CLOCK_MONOTONIC, or 0 before the first ON. */
	uint64_t start_ns;
	uint64_t on_ns;
	struct pump_totals totals;
};

struct perf_engine {
	struct engine engine;
	struct perf_config config;
	/* Of each of the resources, as they were. */
	struct rlimit limits[G_N_ELEMENTS(resources)];
	bool has_raised_limits;
	struct events *events;
	struct pump *pump;
	/* These are the worker's, but for the frozen table between a snapshot and its release. */
	struct sampler sampler;
	struct tick_table *frozen;
	const struct profctl_excerpt_pair *excerpts;
	bool has_kernel_symbols;

	/* Sampling has been on for @on_ns, plus the time since @on_since if that is not 0. */
	uint64_t on_ns;
	uint64_t on_since;
	uint64_t off_at;
	/* Where things stood when ticks were last discarded, and at the last snapshot. */
	struct stretch discarded;
	struct stretch snapshot;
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
	if (perf->events->announcers)
		kernel_jit_follow(&perf->sampler.kernel.jit, &perf->sampler.codes);
	/*
	 * Read /proc/kallsyms before sampling starts, or a system-wide profile would show that
	 * work.
	 */
	if (perf->config.flags & PROFCTL_VERBOSE || !(perf->config.flags & PROFCTL_USER))
		perf->has_kernel_symbols = kernel_has_symbols(&perf->sampler.kernel);
}

/* The command has been forked by now, and keeps the limits that it was given. */
static void raise_limits(struct perf_engine *perf)
{
	for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
		struct rlimit *limit = &perf->limits[i];

		getrlimit(resources[i], limit);
		setrlimit(resources[i], &(struct rlimit){ limit->rlim_max, limit->rlim_max });
	}
	priority_set(0, priority_among_crowd(perf->config.usual_nice));
	perf->has_raised_limits = true;
}

/* For the next command, which would inherit them. */
static void restore_limits(const struct perf_engine *perf)
{
	priority_set(0, perf->config.usual_nice);
	for (size_t i = 0; i < G_N_ELEMENTS(resources); i++)
		setrlimit(resources[i], &perf->limits[i]);
}

static bool perf_create(struct engine *engine, const struct engine_request *request, GError **error)
{
	struct perf_engine *perf = perf_of(engine);

	if (!perf_config_init(&perf->config, request, error))
		return false;
	perf->config.sifts = request->settings->init.names_size && events_may_watch_cpus();
	raise_limits(perf);
	perf->events = events_open(&perf->config, error);
	if (!perf->events)
		return false;
	sampler_init(&perf->sampler, &perf->config, perf->events);
	perf->pump = pump_start(perf->events, perf->sampler.hurry_fd, perf->sampler.describer,
				handle_record, perf, error);
	if (!perf->pump)
		return false;
	engine->target_exited = (struct pollfd){ .fd = pump_exit_fd(perf->pump), .events = POLLIN };
	pump_call(perf->pump, prepare, NULL);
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

static void start_waits(void *data)
{
	waits_start(((struct perf_engine *)data)->sampler.waits);
}

static void read_sleepers(void *data)
{
	waits_read_sleepers(((struct perf_engine *)data)->sampler.waits);
}

static void stop_waits(void *data)
{
	struct perf_engine *perf = data;

	waits_stop(perf->sampler.waits, perf->off_at);
}

static void call_for_waits(struct perf_engine *perf, pump_call_fn call)
{
	if (perf->sampler.waits)
		pump_call(perf->pump, call, NULL);
}

static bool perf_set_on(struct engine *engine, bool on, GError **error)
{
	struct perf_engine *perf = perf_of(engine);
	uint64_t now;

	call_for_waits(perf, on ? start_waits : read_sleepers);
	perf->off_at = clock_ns(CLOCK_MONOTONIC);
	events_set_sampling(perf->events, on);
	now = clock_ns(CLOCK_MONOTONIC);
	if (!on)
		call_for_waits(perf, stop_waits);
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
	const struct profctl_init *init = &config->options->init;
	struct pollfd exited = engine->target_exited;

	*status = (struct profctl_status){
		.size = sizeof(*status),
		.id = 1,
		.flags = config->flags,
		.state = (perf->on_since ? PROFCTL_STATE_ON : 0) |
			 (poll(&exited, 1, 0) > 0 ? PROFCTL_STATE_TARGET_EXITED : 0) |
			 (profctl_policy_has_more_targets(config->options->targets,
							  init->nr_targets, init->names_size) ?
				  PROFCTL_STATE_MORE_TARGETS :
				  0),
		.pid = config->options->pid,
		.event = init->event,
		.rate = config->rate,
		.bucket = config->bucket,
		.depth = config->depth,
		.period = config->period,
		.slice_ns = config->slice_ns,
		.memory = config->memory,
		.start_ns = perf->discarded.start_ns,
		.start_realtime_ns = clock_convert(perf->discarded.start_ns, CLOCK_MONOTONIC,
						   CLOCK_REALTIME),
		.on_ns = time_on(perf, clock_ns(CLOCK_MONOTONIC)) - perf->discarded.on_ns,
		.pmu_event = init->pmu_event,
		.ledger.taken = pump_samples(perf->pump) - perf->discarded.totals.samples,
	};
	return true;
}

static void freeze(void *data)
{
	struct perf_engine *perf = data;
	struct tick_table *newer = perf->sampler.table;

	if (perf->sampler.waits)
		waits_settle(perf->sampler.waits, perf->snapshot.start_ns);
	if (perf->frozen) {
		tick_table_merge(perf->frozen, newer);
		tick_table_free(newer);
	} else {
		perf->frozen = newer;
	}
	perf->sampler.table = tick_table_new(&perf->config);
	perf->excerpts = perf->sampler.scouts ? &perf->sampler.excerpts : NULL;
}

static uint64_t lost_samples(const struct pump_totals *totals)
{
	return totals->events.lost + totals->unqueued;
}

/* The kernel counts all time or events, even those for which it takes no sample. */
static uint64_t ticks_due(const struct perf_engine *perf, const struct stretch *span)
{
	return span->totals.events.counted / perf->config.period;
}

/* If a thread may have two events, it was counted twice. Processes that were sifted out were, once. */
static bool has_true_counts(const struct perf_engine *perf)
{
	return !perf->events->may_overlap && !perf->config.sifts;
}

/* What the module's ledger has of a hardware counter that stood still. Returns whether it was shared. */
static bool account_for_counter(const struct perf_engine *perf, struct profctl_ledger *ledger)
{
	const struct event_totals *now = &perf->snapshot.totals.events;
	const struct event_totals *then = &perf->discarded.totals.events;
	double enabled = (double)(now->enabled_ns - then->enabled_ns);
	double running = (double)(now->running_ns - then->running_ns);
	bool is_shared = running < enabled * LEAST_RUNNING;
	uint64_t due;

	ledger->counted = has_true_counts(perf) ? now->counted - then->counted : 0;
	ledger->unsampled = now->throttled - then->throttled;
	due = MAX(ledger->taken, ledger->counted / perf->config.period) + ledger->unsampled;
	if (is_shared && running > 0)
		ledger->unsampled += (uint64_t)((double)due * (enabled - running) / running);
	return is_shared;
}

static void account_for_unsampled(const struct perf_engine *perf, struct profile *profile)
{
	uint64_t due = ticks_due(perf, &perf->snapshot) - ticks_due(perf, &perf->discarded);
	uint64_t unsampled = due - MIN(due, profile_counter(profile, "taken"));
	bool is_notable;

	if (!has_true_counts(perf))
		unsampled = 0;
	else
		profile_add_counter(profile, "unsampled", unsampled);
	is_notable = unsampled >= NOTABLE_UNSAMPLED && unsampled >= due / 10;

	if (!events_see_kernel(perf->events))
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

static void explain_waits(const struct perf_engine *perf, struct profile *profile)
{
	bool is_notable = profile_counter(profile, "miss") >=
			  MAX(profile_counter(profile, "taken") / 20, NOTABLE_UNSAMPLED);
	bool has_lost = perf->snapshot.totals.events.lost_stops >
			perf->discarded.totals.events.lost_stops;

	if (!events_see_kernel(perf->events))
		profile_add_note(
			profile, is_notable ? NOTE_WARNING : NOTE_HINT, NULL,
			"Short waits, waits for a CPU and time in the kernel have no stacks, and are in [miss]. "
			"Waking a thread was not seen, so its wait for a CPU after that counts as blocked. Run with sudo to see these.");
	else if (!perf->events->sets[EVENTS_WAKINGS].nr_rings)
		profile_add_note(
			profile, NOTE_HINT, NULL,
			"Waking a thread was not seen, so its wait for a CPU after that counts as blocked; that takes root, and a kernel with tracefs.");
	if (is_notable && has_lost)
		profile_add_note(
			profile, NOTE_WARNING, NULL,
			"Threads switched faster than their stacks could be copied, so some waits are in [miss]; raise --memory, or use the kernel module.");
	else if (is_notable && events_see_kernel(perf->events) &&
		 !perf->config.options->init.only_size)
		profile_add_note(
			profile, NOTE_WARNING, NULL,
			"A twentieth or more of the time is in [miss]: perf events have no stacks for short processes, or for "
			"a thread that they have not seen leave a CPU and may not read. The kernel module has both.");
}

static void explain_losses(const struct perf_engine *perf, struct profile *profile)
{
	uint32_t copied = perf->events->sets[EVENTS_SAMPLERS].attributes.sample_stack_user;
	const struct pump_totals *totals = &perf->snapshot.totals;

	if (perf->config.options->init.names_size && !perf->config.sifts)
		profile_add_note(
			profile, NOTE_WARNING, NULL,
			"Of --name, only the processes that were there at the start and their children were followed; run with sudo for later ones.");
	if (copied && copied < RECORD_STACK_SIZE)
		profile_add_note(profile, NOTE_HINT, NULL,
				 "Stacks are cut after %u KiB, since the buffers are small; raise "
				 "'ulimit -l' or --memory, or end other recordings.",
				 copied >> 10);
	if (!totals->is_real_time && totals->events.lost > perf->discarded.totals.events.lost)
		profile_add_note(
			profile, NOTE_WARNING, NULL,
			"The kernel's buffers filled up before profctl had a turn on a CPU. "
			"Beside many busy threads it needs real-time priority: run with "
			"sudo, or with 'ulimit -r 1' and 'ulimit -e 40'. Otherwise use "
			"--no-stacks or a lower --rate.");
}

static struct profile *perf_snapshot(struct engine *engine, GError **error)
{
	struct perf_engine *perf = perf_of(engine);
	uint64_t now, lost = lost_samples(&perf->snapshot.totals);
	uint64_t lost_switches = perf->snapshot.totals.events.lost_switches;
	struct profctl_status status;
	struct profile *profile;

	call_for_waits(perf, read_sleepers);
	now = clock_ns(CLOCK_MONOTONIC);
	perf->snapshot.start_ns = now;
	perf->snapshot.on_ns = time_on(perf, now);
	pump_call(perf->pump, freeze, &perf->snapshot.totals);
	/* With waits, the time of a sample that was lost is a miss already. */
	lost = perf->sampler.waits ? 0 : lost_samples(&perf->snapshot.totals) - lost;
	perf->frozen->ledger.lost_waits +=
		(perf->snapshot.totals.events.lost_switches - lost_switches + 1) / 2;
	perf->frozen->ledger.taken += lost;
	perf->frozen->ledger.interrupts += lost;
	perf->frozen->ledger.dropped += lost;

	perf_status(engine, &status, NULL);
	status.on_ns = perf->snapshot.on_ns - perf->discarded.on_ns;
	if (profctl_policy_is_hardware(status.event) &&
	    account_for_counter(perf, &perf->frozen->ledger))
		status.state |= PROFCTL_STATE_SHARED_PMU;
	g_mutex_lock(&perf->sampler.codes.pin_lock);
	profile = tick_table_profile(perf->frozen, &status, perf->excerpts, error);
	g_mutex_unlock(&perf->sampler.codes.pin_lock);
	if (!profile)
		return NULL;
	profile->engine = profile_string(profile, PROFILE_ENGINE_PERF);
	(perf->sampler.waits ? explain_waits : account_for_unsampled)(perf, profile);
	explain_losses(perf, profile);
	return profile;
}

static void discard_frozen(void *data)
{
	struct perf_engine *perf = data;

	g_clear_pointer(&perf->frozen, tick_table_free);
	tasks_sweep(&perf->sampler.tasks, perf->snapshot.start_ns);
	sampler_renew_excerpts(&perf->sampler);
}

static bool perf_release(struct engine *engine, bool discard, GError **error)
{
	struct perf_engine *perf = perf_of(engine);

	if (discard) {
		pump_call(perf->pump, discard_frozen, NULL);
		perf->discarded = perf->snapshot;
	}
	return true;
}

static void perf_destroy(struct engine *engine)
{
	struct perf_engine *perf = perf_of(engine);

	pump_stop(perf->pump);
	tick_table_free(perf->frozen);
	if (perf->events)
		sampler_destroy(&perf->sampler);
	events_close(perf->events);
	if (perf->has_raised_limits)
		restore_limits(perf);
	*perf = (struct perf_engine){ .engine.ops = engine->ops };
}

static void perf_close(struct engine *engine)
{
	g_free(engine);
}

static struct engine *new_for_one_event(void)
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
	struct perf_engine *perf = g_new0(struct perf_engine, 1);

	perf->engine.ops = &ops;
	return &perf->engine;
}

struct engine *engine_open_perf(GError **error)
{
	return events_probe(error) ? team_new(new_for_one_event) : NULL;
}
