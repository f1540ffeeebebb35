// SPDX-License-Identifier: MIT
#include "perf/sampler.h"

#include <string.h>

#include "perf/kallsyms.h"
#include "perf/procfs.h"
#include "perf/walk.h"

void sampler_init(struct sampler *sampler, const struct perf_config *config, bool may_overlap)
{
	*sampler = (struct sampler){
		.config = config,
		.tally = tally_new(config),
		.frames = g_new(struct tick_frame, MAX(config->depth, 1)),
		.chosen_events = may_overlap ? g_hash_table_new(NULL, NULL) : NULL,
	};
	codes_init(&sampler->codes, config);
	kernel_init(&sampler->kernel, &sampler->codes);
	tasks_init(&sampler->tasks, &sampler->codes);
}

void sampler_destroy(struct sampler *sampler)
{
	g_clear_pointer(&sampler->chosen_events, g_hash_table_unref);
	g_free(sampler->frames);
	tally_free(sampler->tally);
	tasks_destroy(&sampler->tasks);
	kernel_destroy(&sampler->kernel);
	codes_destroy(&sampler->codes);
}

static void survey_process(struct sampler *sampler, pid_t pid)
{
	g_autoptr(GArray) tids = procfs_threads(pid);

	/* The leader may have exited and left its mappings to the others, so it comes last. */
	for (guint i = tids->len; i--;)
		tasks_find(&sampler->tasks, pid, g_array_index(tids, int, i));
}

void sampler_survey(struct sampler *sampler)
{
	const struct perf_config *config = sampler->config;
	g_autoptr(GArray) pids = NULL;

	if (config->flags & PROFCTL_USER) {
		if (!config->target_is_held)
			survey_process(sampler, config->options->pid);
		return;
	}
	pids = procfs_processes();
	for (size_t i = 0; i < pids->len; i++)
		survey_process(sampler, g_array_index(pids, int, i));
}

static bool is_duplicate(struct sampler *sampler, const struct record *record)
{
	void *key = GSIZE_TO_POINTER((size_t)record->sample.cpu << 32 | record->tid);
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
	const struct kallsyms *symbols;

	if (record->pid || !sample->in_kernel || sample->user_abi)
		return false;
	if (!kernel_has_symbols(&sampler->kernel))
		return true;
	symbols = sampler->kernel.image->symbols;
	for (uint32_t i = 0; i < sample->nr_kernel_frames; i++) {
		struct kernel_function function;

		if (kallsyms_find(symbols, sample->kernel_frames[i] - symbols->base, &function) &&
		    (g_str_has_prefix(function.name, "handle_softirqs") ||
		     g_str_has_prefix(function.name, "__do_softirq")))
			return false;
	}
	return true;
}

static struct code *find_leaf_code(struct sampler *sampler, const struct record *record,
				   struct process *process, uint64_t *offset)
{
	uint64_t ip = record->sample.ip;
	struct code *code;

	for (uint32_t i = 0; i < sampler->config->options->init.nr_ranges; i++) {
		code = sampler->codes.ranges[i];
		*offset = ip - code->module.info.low;
		if (*offset < code->module.info.length)
			return code;
	}
	if (!record->sample.in_kernel)
		return tasks_resolve(&sampler->tasks, process, ip, record->time, offset);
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
	bucket = code->module.info.bucket;
	tick->frames[tick->nr_frames++] =
		bucket ?
			(struct tick_frame){ code, PROFCTL_NODE_BUCKET, offset - offset % bucket } :
			(struct tick_frame){ code, PROFCTL_NODE_TOTAL, 0 };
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
	/* A task that has been released has the number -1. */
	memcpy(add_label(tick, PROFCTL_NODE_PROCESS, MAX((int32_t)record->pid, 0))->comm,
	       thread->process->comm, PROFCTL_COMM_SIZE);
	if (config->flags & PROFCTL_BY_THREAD)
		memcpy(add_label(tick, PROFCTL_NODE_THREAD, MAX((int32_t)record->tid, 0))->comm,
		       thread->comm, PROFCTL_COMM_SIZE);
	if (config->flags & PROFCTL_BY_CPU)
		add_label(tick, PROFCTL_NODE_CPU, record->sample.cpu);
	if (config->slice_ns)
		add_label(tick, PROFCTL_NODE_TIME, 0)->value = record->time -
							       record->time % config->slice_ns;
}

static bool count_in_table(struct sampler *sampler, const struct record *record)
{
	struct thread *thread = tasks_find(&sampler->tasks, record->pid, record->tid);
	struct tick tick;

	/* Nodes are compared byte by byte. */
	memset(&tick, 0, sizeof(tick));
	tick.frames = sampler->frames;
	tick.has_stack = sampler->config->depth;
	if (!record->sample.in_kernel)
		thread->process->in_exec = false;
	if (!place_leaf(sampler, record, thread->process, &tick))
		return false;
	if (tick.has_stack)
		tick.end = walk_callers(sampler, record, thread->process, &tick);
	add_labels(sampler->config, record, thread, &tick);
	tally_count(sampler->tally, &tick);
	return true;
}

static void count(struct sampler *sampler, const struct record *record)
{
	struct profctl_ledger *ledger = &sampler->tally->ledger;

	ledger->taken++;
	ledger->interrupts++;
	if (is_idle(sampler, record))
		ledger->idle++;
	else if (sampler->config->flags & PROFCTL_USEKP && !count_in_table(sampler, record))
		ledger->miss++;
	else if (record->sample.in_kernel)
		ledger->kernel++;
	else
		ledger->user++;
}

void sampler_handle(struct sampler *sampler, const struct record *record)
{
	tasks_sweep(&sampler->tasks, record->time);
	if (record->type != RECORD_SAMPLE)
		tasks_apply(&sampler->tasks, record);
	else if (!is_duplicate(sampler, record))
		count(sampler, record);
	if (record->type == RECORD_EXIT && sampler->chosen_events)
		g_hash_table_foreach_remove(sampler->chosen_events, is_of_thread,
					    GUINT_TO_POINTER(record->tid));
}
