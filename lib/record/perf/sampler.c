// SPDX-License-Identifier: MIT
#include "perf/sampler.h"

#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "kmod/policy.h"
#include "perf/data.h"
#include "perf/kallsyms.h"
#include "perf/scouts.h"
#include "perf/walk.h"
#include "target/proc.h"
#include "target/targets.h"

void sampler_init(struct sampler *sampler, const struct perf_config *config,
		  const struct events *events)
{
	*sampler = (struct sampler){
		.config = config,
		.table = tick_table_new(config),
		.walker = walker_new(config->depth),
		.describer = describer_new(config->flags),
		.events = events,
		.hurry_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.chosen_events = events->may_overlap ? g_hash_table_new(NULL, NULL) : NULL,
	};
	codes_init(&sampler->codes, config);
	kernel_init(&sampler->kernel, &sampler->codes);
	members_init(&sampler->members, config);
	tasks_init(&sampler->tasks, &sampler->codes);
	sampler->guest = code_new(&sampler->codes, PROFCTL_MODULE_KMOD, "guest", NULL);
	sampler->guest->module.info.bucket = 0;
	if (profctl_policy_times_waits(config->options->init.event))
		sampler->waits = waits_new(sampler);
}

void sampler_destroy(struct sampler *sampler)
{
	scouts_stop(sampler->scouts);
	g_free(sampler->excerpts.stores->memos);
	close(sampler->hurry_fd);
	g_clear_pointer(&sampler->chosen_events, g_hash_table_unref);
	waits_free(sampler->waits);
	describer_free(sampler->describer);
	walker_free(sampler->walker);
	tick_table_free(sampler->table);
	code_unref(sampler->guest);
	members_destroy(&sampler->members);
	tasks_destroy(&sampler->tasks);
	kernel_destroy(&sampler->kernel);
	codes_destroy(&sampler->codes);
}

void sampler_need_scouts(struct sampler *sampler)
{
	size_t size = profctl_excerpts_size(sampler->config->memory);

	if (sampler->scouts)
		return;
	profctl_excerpts_init(&sampler->excerpts, g_malloc0(size), size,
			      (uint64_t)g_random_int() << 32 | g_random_int());
	sampler->scouts = scouts_start(sampler, sampler->events);
}

void sampler_renew_excerpts(struct sampler *sampler)
{
	const struct profctl_excerpts *before = sampler->excerpts.in_use;

	if (!sampler->scouts)
		return;
	g_rw_lock_writer_lock(&sampler->tasks.lock);
	profctl_excerpts_renew(&sampler->excerpts);
	g_rw_lock_writer_unlock(&sampler->tasks.lock);
	if (sampler->waits && sampler->excerpts.in_use != before)
		waits_forget_scripts(sampler->waits);
}

/*
 * A target's runtime is made ready before its first sample; among all processes, few may ever run.
 * Returns whether it has one.
 */
static bool expect_runtime(struct sampler *sampler, const struct process *process)
{
	const uint32_t needed = PROFCTL_RECIPES | PROFCTL_USER;
	bool has_runtime = false;

	for (guint i = 0; (sampler->config->flags & needed) == needed && i < process->regions->len;
	     i++) {
		struct code *code = g_array_index(process->regions, struct region, i).code;

		if (!code || !code_is_runtime(code))
			continue;
		code_unwind_table(code);
		sampler_need_scouts(sampler);
		has_runtime = true;
	}
	return has_runtime;
}

static void survey_process(struct sampler *sampler, pid_t pid)
{
	g_autoptr(GArray) tids = proc_threads(pid);
	struct process *process = NULL;

	/* The leader may have exited and left its mappings to the others, so it comes last. */
	for (guint i = tids->len; i--;)
		process = tasks_find(&sampler->tasks, pid, g_array_index(tids, int, i))->process;
	if (process && expect_runtime(sampler, process) && process->anonymous)
		code_unwind_table(process->anonymous);
}

void sampler_survey(struct sampler *sampler)
{
	const struct perf_config *config = sampler->config;
	g_autoptr(GArray) pids = NULL;

	if (config->target_is_held)
		return;
	/* Any process may come into a cgroup. */
	pids = config->flags & PROFCTL_USER ? targets_processes(config->options) : proc_processes();
	for (size_t i = 0; i < pids->len; i++) {
		survey_process(sampler, g_array_index(pids, int, i));
		members_add(&sampler->members, g_array_index(pids, int, i));
	}
}

static bool is_duplicate(struct sampler *sampler, const struct record *record)
{
	void *key = GSIZE_TO_POINTER((size_t)record->cpu << 32 | record->tid);
	void *event = GSIZE_TO_POINTER(record->sample.event_id), *chosen;

	if (!sampler->chosen_events)
		return false;
	chosen = g_hash_table_lookup(sampler->chosen_events, key);
	if (!chosen)
		g_hash_table_insert(sampler->chosen_events, key, event);
	return chosen && chosen != event;
}

static gboolean is_of_thread(void *key, void *event, void *tid)
{
	return GPOINTER_TO_UINT(key) == GPOINTER_TO_UINT(tid);
}

/* Interrupt work borrows the idle task's stack, but is not idleness. */
static bool is_idle(struct sampler *sampler, const struct record *record)
{
	const struct record_sample *sample = &record->sample;

	if (record->pid || !sample->in_kernel || sample->user_abi ||
	    sample->place != RECORD_IN_HOST)
		return false;
	return !kernel_has_symbols(&sampler->kernel) ||
	       !kallsyms_has_softirq(sampler->kernel.image->symbols, sample->kernel_frames,
				     sample->nr_kernel_frames);
}

static struct code *find_leaf_code(struct sampler *sampler, const struct record *record,
				   struct process *process, uint64_t *offset)
{
	uint64_t ip = record->sample.ip;
	struct code *code;

	if (record->sample.place == RECORD_IN_GUEST)
		return sampler->guest;
	for (uint32_t i = 0; i < sampler->config->options->init.nr_ranges; i++) {
		code = sampler->codes.ranges[i];
		*offset = ip - code->module.info.low;
		if (*offset < code->module.info.length)
			return code;
	}
	if (!record->sample.in_kernel)
		return tasks_resolve(&sampler->tasks, process, ip, record->time, offset);
	if (!ip)
		return kernel_image(&sampler->kernel);
	code = kernel_find(&sampler->kernel, ip, record->time);
	*offset = code && code->symbols ? ip - code->symbols->base : 0;
	return code;
}

static bool place_leaf(struct sampler *sampler, const struct record *record,
		       struct process *process, struct tick *tick)
{
	uint64_t offset = 0;
	struct code *code = find_leaf_code(sampler, record, process, &offset);
	uint32_t bucket;

	if (!code || !code->measured)
		return false;
	bucket = record->sample.ip ? code->module.info.bucket : 0;
	tick->frames[tick->nr_frames++] =
		bucket ? (struct tick_frame){ code, PROFCTL_NODE_BUCKET,
					      .offset = offset - offset % bucket } :
			 (struct tick_frame){ code, PROFCTL_NODE_TOTAL, .offset = 0 };
	return true;
}

static struct profctl_node *add_label(struct tick *tick, enum profctl_node_kind kind, uint32_t id)
{
	struct profctl_node *label = &tick->labels[tick->nr_labels++];

	label->kind = kind;
	label->id = id;
	return label;
}

static void add_labels(const struct perf_config *config, const struct record *record,
		       const struct thread *thread, struct tick *tick)
{
	tick->nr_labels = 0;
	/* Nodes are compared byte by byte. */
	memset(tick->labels, 0, sizeof(tick->labels));
	if (tick->state)
		add_label(tick, PROFCTL_NODE_STATE, tick->state)->value = tick->details;
	/* A task that has been released has the number -1. */
	memcpy(add_label(tick, PROFCTL_NODE_PROCESS, MAX((int32_t)record->pid, 0))->comm,
	       thread->process->comm, PROFCTL_COMM_SIZE);
	if (config->flags & PROFCTL_BY_THREAD)
		memcpy(add_label(tick, PROFCTL_NODE_THREAD, MAX((int32_t)record->tid, 0))->comm,
		       thread->comm, PROFCTL_COMM_SIZE);
	if (config->flags & PROFCTL_BY_CPU)
		add_label(tick, PROFCTL_NODE_CPU, record->cpu);
	if (config->slice_ns)
		add_label(tick, PROFCTL_NODE_TIME, tick->span)->value =
			record->time - record->time % config->slice_ns;
}

bool sampler_place(struct sampler *sampler, const struct record *record, struct tick *tick)
{
	struct process *process = tasks_find(&sampler->tasks, record->pid, record->tid)->process;

	tick->frames = sampler->walker->frames;
	tick->max_frames = sampler->config->depth;
	tick->has_stack = sampler->config->depth;
	tick->lost_stack = record->sample.lost_stack;
	if (!record->sample.in_kernel)
		process->in_exec = false;
	if (!place_leaf(sampler, record, process, tick))
		return false;
	if (tick->has_stack && !tick->lost_stack)
		tick->end = walk_callers(sampler, record, process, tick);
	return true;
}

static void describe_process(struct sampler *sampler, struct process *process)
{
	GBytes *description;

	if (process->in_exec)
		return;
	description = description_settle(&process->description, process->pid, process->comm,
					 sampler->config->flags);
	if (description)
		tick_table_describe(sampler->table, description);
}

void sampler_count(struct sampler *sampler, const struct record *record, struct tick *tick)
{
	struct profctl_ledger *ledger = &sampler->table->ledger;
	const struct perf_config *config = sampler->config;
	bool is_wall = config->options->init.event == PROFCTL_EVENT_WALL_TIME;
	bool is_miss = record->sample.place == RECORD_ELSEWHERE ||
		       (config->flags & PROFCTL_USEKP && !tick->nr_frames);
	const struct thread *thread;

	ledger->taken += tick->weight;
	ledger->interrupts++;
	*(is_miss		   ? &ledger->miss :
	  record->sample.in_kernel ? &ledger->kernel :
				     &ledger->user) += tick->weight;
	if (is_wall && tick->state == PROFCTL_THREAD_RUNNING)
		ledger->running += tick->weight;
	else if (is_wall)
		*(tick->state == PROFCTL_THREAD_BLOCKED ? &ledger->blocked :
							  &ledger->runnable) += tick->weight;
	if (!(config->flags & PROFCTL_USEKP) || (is_miss && !tick->state))
		return;
	thread = tasks_find(&sampler->tasks, record->pid, record->tid);
	add_labels(config, record, thread, tick);
	if (config->flags & PROFCTL_DATA)
		data_add_labels(&sampler->tasks, thread->process, record, tick);
	describe_process(sampler, thread->process);
	tick_table_count(sampler->table, tick);
}

static void count_sample(struct sampler *sampler, const struct record *record)
{
	struct tick tick = { .weight = 1, .state = sampler->waits ? PROFCTL_THREAD_RUNNING : 0 };
	struct profctl_ledger *ledger = &sampler->table->ledger;

	if (is_idle(sampler, record)) {
		ledger->taken++;
		ledger->interrupts++;
		ledger->idle++;
		return;
	}
	if (sampler->config->flags & PROFCTL_USEKP && record->sample.place != RECORD_ELSEWHERE)
		sampler_place(sampler, record, &tick);
	sampler_count(sampler, record, &tick);
}

/* Anyone may wake a member, and time passes for all. */
static bool is_wanted(struct sampler *sampler, const struct record *record)
{
	if (record->type == RECORD_WAKING || record->type >= RECORD_GAP)
		return true;
	if (!members_include(&sampler->members, record->pid))
		return false;
	return record->type != RECORD_SAMPLE ||
	       (!is_duplicate(sampler, record) &&
		!(sampler->waits && waits_is_surplus(sampler->waits, record)));
}

/* The record has been applied, unless others were lost around it. */
static void take_description(struct sampler *sampler, const struct record *exec)
{
	const struct thread *thread = tasks_look_up(&sampler->tasks, exec->pid, exec->pid);
	struct description description = describer_take(sampler->describer);

	if (thread && thread->process->in_exec && thread->process->started == exec->time)
		thread->process->description = description;
	else
		description_clear(&description);
}

void sampler_handle(struct sampler *sampler, const struct record *record)
{
	tasks_sweep(&sampler->tasks, record->time);
	kernel_jit_apply(&sampler->kernel.jit, record);
	members_apply(&sampler->members, record);
	if (record->type == RECORD_HEARTBEAT)
		codes_release_pins(&sampler->codes);
	else if (!record_is_of_cpu(record) && record->type <= RECORD_GAP)
		tasks_apply(&sampler->tasks, record);
	if (record->type == RECORD_EXEC)
		take_description(sampler, record);
	if (is_wanted(sampler, record)) {
		if (record->type == RECORD_SAMPLE)
			count_sample(sampler, record);
		else if (record->type == RECORD_MAP && record->pid && record->map.inode &&
			 !record->map.is_data)
			expect_runtime(
				sampler,
				tasks_find(&sampler->tasks, record->pid, record->tid)->process);
		if (sampler->waits)
			waits_apply(sampler->waits, record);
	}
	if (record->type == RECORD_EXIT && sampler->chosen_events)
		g_hash_table_foreach_remove(sampler->chosen_events, is_of_thread,
					    GUINT_TO_POINTER(record->tid));
}
