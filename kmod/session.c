// SPDX-License-Identifier: GPL-2.0-only

#include <linux/module.h>
#include <linux/slab.h>

#include "netlink.h"
#include "registry.h"
#include "session.h"

DECLARE_WAIT_QUEUE_HEAD(profctl_pollers);

/* In 256ths of the budget, less any for history. With stacks, nearly half is left for unwind tables. */
static const struct {
	u8 flat, stacks;
} shares[] = {
	[PROFCTL_SHARE_TABLES] = { 176, 72 }, [PROFCTL_SHARE_DEFERRED] = { 16, 56 },
	[PROFCTL_SHARE_PROCESSES] = { 8, 1 }, [PROFCTL_SHARE_THREADS] = { 16, 6 },
	[PROFCTL_SHARE_HISTORY] = { 96, 32 }, [PROFCTL_SHARE_DESCRIPTIONS] = { 12, 10 },
};

static size_t part_of(const struct profctl_config *config, size_t size, enum profctl_share share)
{
	return size / 256 *
	       (config->flags & PROFCTL_STACKS ? shares[share].stacks : shares[share].flat);
}

/* What the default budget has on top for many CPUs, or has been given of that, is for the pool. */
size_t profctl_session_share(const struct profctl_session *session, enum profctl_share share)
{
	const struct profctl_config *config = &session->config;
	size_t limit = session->budget.limit;
	size_t for_cpus = min(config->memory_for_cpus, limit - min(limit, config->plain_memory));
	size_t for_history = config->history_ns ?
				     part_of(config, limit - for_cpus, PROFCTL_SHARE_HISTORY) :
				     0;

	if (!(config->flags & PROFCTL_USEKP) && share < PROFCTL_SHARE_PROCESSES)
		return 0;
	if (share == PROFCTL_SHARE_HISTORY)
		return for_history;
	return part_of(config, limit - for_cpus - for_history, share) +
	       (share == PROFCTL_SHARE_DEFERRED ? for_cpus : 0);
}

/* The ticks of a wait may be taken on another CPU than the thread was on. */
static const struct cpumask *cpus_with_ticks(const struct profctl_config *config)
{
	return profctl_policy_times_waits(config->event) ? cpu_possible_mask : config->cpus;
}

static int alloc_cpu_scratch(struct profctl_session *session)
{
	struct profctl_scratch **scratch;
	unsigned int cpu;

	if (!session->config.depth)
		return 0;
	scratch = profctl_budget_alloc(&session->budget, nr_cpu_ids * sizeof(*scratch));
	if (IS_ERR(scratch))
		return PTR_ERR(scratch);
	session->scratch = scratch;

	for_each_cpu(cpu, cpus_with_ticks(&session->config)) {
		scratch[cpu] = profctl_scratch_new(session, true);
		if (IS_ERR(scratch[cpu]))
			return PTR_ERR(scratch[cpu]);
	}
	return 0;
}

static void free_cpu_scratch(struct profctl_session *session)
{
	unsigned int cpu;

	if (!session->scratch)
		return;
	for_each_cpu(cpu, cpus_with_ticks(&session->config))
		profctl_scratch_free(session, session->scratch[cpu]);
	profctl_budget_free(&session->budget, session->scratch,
			    nr_cpu_ids * sizeof(*session->scratch));
}

static int alloc_recent(struct profctl_session *session)
{
	if (!(session->config.flags & PROFCTL_USEKP))
		return 0;
	session->recent = profctl_budget_alloc_percpu(&session->budget, sizeof(*session->recent));
	return profctl_percpu_error(session->recent);
}

/* Safe in any context. */
void profctl_session_raise(struct profctl_session *session, enum profctl_signal signal)
{
	if (!test_bit(signal, &session->raised) && !test_and_set_bit(signal, &session->raised))
		profctl_session_wake(session);
}

void profctl_session_lower(struct profctl_session *session, enum profctl_signal signal)
{
	clear_bit(signal, &session->raised);
	clear_bit(signal, &session->announced);
}

static void announce(struct profctl_session *session, enum profctl_signal signal,
		     enum profctl_notice notice)
{
	if (!test_bit(signal, &session->raised) || test_and_set_bit(signal, &session->announced))
		return;
	profctl_netlink_notify(session, notice, 0);
	wake_up_interruptible_all(&profctl_pollers);
}

static void session_work(struct work_struct *work)
{
	struct profctl_session *session = container_of(work, struct profctl_session, work);

	if (test_and_clear_bit(PROFCTL_SIGNAL_TABLE_NEEDS_CARE, &session->raised))
		profctl_tally_care(session);
	if (test_and_clear_bit(PROFCTL_SIGNAL_BLANK_FILLED, &session->raised))
		profctl_jit_renew_blanks(session);
	profctl_defer_run(session);
	profctl_descriptions_file(session);
	announce(session, PROFCTL_SIGNAL_NEARLY_FULL, PROFCTL_NOTICE_NEARLY_FULL);
	announce(session, PROFCTL_SIGNAL_TARGET_EXITED, PROFCTL_NOTICE_TARGET_EXITED);
}

static void session_woken(struct irq_work *wake)
{
	queue_work(profctl_workqueue, &container_of(wake, struct profctl_session, wake)->work);
}

/* Each part can be destroyed however far its initialisation got, or if it never began. */
static int build(struct profctl_session *session)
{
	int err;

	profctl_budget_init(&session->budget, session->config.memory);
	if (session->budget.limit < PROFCTL_MIN_MEMORY)
		return -ENOMEM;
	err = profctl_tally_init(session);
	if (!err)
		err = profctl_history_init(session);
	if (!err)
		err = alloc_cpu_scratch(session);
	if (!err)
		err = alloc_recent(session);
	if (!err)
		err = profctl_moved_init(session);
	if (!err)
		err = profctl_defer_init(session);
	if (!err)
		err = profctl_descriptions_init(session);
	if (!err)
		err = profctl_scope_init(session);
	if (!err)
		err = profctl_source_init(session);
	if (!err)
		err = profctl_scope_start(session);
	if (!err)
		err = profctl_codes_init(session);
	/* Asking for more would not help. */
	return err == -ENOBUFS && session->budget.is_short ? -ENOMEM : err;
}

/* The session is off. First goes all that could wake the worker, then the worker, then the data. */
static void dismantle(struct profctl_session *session)
{
	profctl_probes_remove(session);
	profctl_scope_stop(session);
	profctl_source_destroy(session);
	profctl_defer_finish(session, NULL);
	/* The worker wakes itself when it finds a table nearly full, but only once. */
	irq_work_sync(&session->wake);
	cancel_work_sync(&session->work);
	clear_bit(PROFCTL_SIGNAL_TABLE_NEEDS_CARE, &session->raised);
	irq_work_sync(&session->wake);
	cancel_work_sync(&session->work);
	profctl_upkeep_stop(session);

	profctl_descriptions_destroy(session);
	profctl_defer_destroy(session);
	profctl_threads_destroy(session);
	profctl_codes_destroy(session);
	profctl_scripts_destroy(session);
	profctl_scope_destroy(session);
	profctl_moved_destroy(session);
	profctl_budget_free_percpu(&session->budget, session->recent, sizeof(*session->recent));
	free_cpu_scratch(session);
	profctl_history_clear(session);
	profctl_tally_destroy(session);
	profctl_registry_remove(session);
}

static void release(struct kref *refs)
{
	struct profctl_session *session = container_of(refs, struct profctl_session, refs);

	profctl_budget_destroy(&session->budget);
	profctl_config_destroy(&session->config);
	profctl_owner_destroy(&session->owner);
	mutex_destroy(&session->lock);
	mutex_destroy(&session->table_lock);
	kfree(session);
}

void profctl_session_put(struct profctl_session *session)
{
	kref_put(&session->refs, release);
}

/* Returns a live session with a reference for the caller, or ERR_PTR. */
struct profctl_session *profctl_session_create(const struct profctl_init *init)
{
	struct profctl_session *session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);
	int err;

	if (!session)
		return ERR_PTR(-ENOMEM);
	kref_init(&session->refs);
	mutex_init(&session->table_lock);
	mutex_init(&session->lock);
	/* On PREEMPT_RT any other kind can be stranded on a CPU that goes offline. */
	session->wake = IRQ_WORK_INIT_HARD(session_woken);
	INIT_WORK(&session->work, session_work);
	INIT_LIST_HEAD(&session->history.slices);
	profctl_upkeep_prepare(&session->upkeep);
	profctl_defer_prepare(&session->defer);
	profctl_codes_prepare(&session->codes, &session->budget);
	profctl_blob_store_init(&session->pins.copies, &session->budget);
	profctl_owner_init(&session->owner);

	err = profctl_config_parse(&session->config, init, session->owner.perfmon);
	if (!err)
		err = profctl_access_check_config(&session->owner, &session->config);
	if (!err)
		err = profctl_registry_add(session);
	if (err)
		goto err_put;
	err = build(session);
	if (err)
		goto err_dismantle;

	__module_get(THIS_MODULE);
	kref_get(&session->refs);
	mutex_lock(&session->lock);
	profctl_registry_set_live(session, true);
	mutex_unlock(&session->lock);
	return session;

err_dismantle:
	dismantle(session);
err_put:
	profctl_session_put(session);
	return ERR_PTR(err);
}

/* The caller has a reference to the session, and an open file that keeps the module loaded. */
void profctl_session_free(struct profctl_session *session)
{
	profctl_registry_set_live(session, false);
	if (session->on)
		profctl_source_turn(session, false);
	dismantle(session);
	profctl_netlink_forget(session);
	wake_up_interruptible_all(&profctl_pollers);
	profctl_session_put(session);
	module_put(THIS_MODULE);
}

/* Returns the previous state. */
int profctl_session_turn(struct profctl_session *session, bool on)
{
	if (session->on == on)
		return on;

	if (on) {
		profctl_charge_prepare(session);
		profctl_tally_set_on(session, true);
	}
	profctl_source_turn(session, on);
	if (on) {
		profctl_upkeep_wake(session);
	} else {
		profctl_tally_set_on(session, false);
		profctl_charge_open_waits(session, false);
		/* Waits out the ticks of threads that have just come back, and interrupts no CPU. */
		if (session->threads)
			synchronize_rcu();
		profctl_defer_drain(session, NULL);
	}
	return !on;
}

/* Fills in all but what depends on the tables. The session is live; no lock of its own is needed. */
void profctl_session_describe(struct profctl_session *session, struct profctl_status *status)
{
	const struct profctl_config *config = &session->config;

	*status = (struct profctl_status){
		.size = sizeof(*status),
		.id = session->id,
		.flags = config->flags,
		.uid = from_kuid_munged(current_user_ns(), session->owner.cred->euid),
		.pid = session->scope.target,
		.event = config->event,
		.rate = config->rate,
		.bucket = config->bucket,
		.depth = config->depth,
		.period = config->period,
		.slice_ns = config->slice_ns ?: config->history_slice_ns,
		.memory = session->budget.limit,
		.memory_used = atomic_long_read(&session->budget.used),
		.unwind_memory = READ_ONCE(session->codes.unwind_tables.size),
		.modules = READ_ONCE(session->codes.count),
		.pins = atomic_read(&session->pins.count),
		.pmu_event = config->pmu_event,
	};
	memcpy(status->name, config->name, sizeof(status->name));
	if (READ_ONCE(session->on))
		status->state |= PROFCTL_STATE_ON;
	if (test_bit(PROFCTL_SIGNAL_TARGET_EXITED, &session->raised))
		status->state |= PROFCTL_STATE_TARGET_EXITED;
	if (test_bit(PROFCTL_SIGNAL_SHARED_PMU, &session->raised))
		status->state |= PROFCTL_STATE_SHARED_PMU;
	if (profctl_policy_has_more_targets(config->targets, config->nr_targets,
					    config->names_size))
		status->state |= PROFCTL_STATE_MORE_TARGETS;
	if (READ_ONCE(session->budget.is_short))
		status->state |= PROFCTL_STATE_SHORT_OF_MEMORY;
}
