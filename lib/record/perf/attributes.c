// SPDX-License-Identifier: MIT
#include "perf/attributes.h"

#include "kmod/policy.h"
#include "perf/tracepoint.h"

static struct perf_event_attr common_attributes(const struct perf_config *config)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.inherit = perf_config_is_per_thread(config),
		.enable_on_exec = config->target_is_held,
		.exclude_hv = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC,
		.watermark = true,
	};
}

/* It counts nothing, and only brings records of other kinds. */
static struct perf_event_attr dummy_attributes(const struct perf_config *config)
{
	struct perf_event_attr attributes = common_attributes(config);

	attributes.type = PERF_TYPE_SOFTWARE;
	attributes.config = PERF_COUNT_SW_DUMMY;
	attributes.sample_type = RECORD_TRACKING_FIELDS;
	attributes.sample_id_all = true;
	return attributes;
}

static struct perf_event_attr tracker_attributes(const struct perf_config *config)
{
	struct perf_event_attr attributes = dummy_attributes(config);

	attributes.disabled = config->target_is_held;
	attributes.exclude_kernel = true;
	attributes.mmap = true;
	attributes.mmap2 = true;
	attributes.mmap_data = !!(config->flags & PROFCTL_DATA);
	attributes.comm = true;
	attributes.comm_exec = true;
	attributes.task = true;
	/* Wake up at every record, so that a mapped file is pinned before it can be deleted. */
	attributes.wakeup_watermark = 1;
	return attributes;
}

static struct perf_event_attr sampler_attributes(const struct perf_config *config)
{
	struct perf_event_attr attributes = common_attributes(config);
	const struct profctl_init *init = &config->options->init;

	profctl_policy_name_event(&attributes, init->event, &init->pmu_event);
	attributes.disabled = true;
	attributes.sample_period = config->period;
	attributes.sample_type = RECORD_SAMPLE_FIELDS;
	attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
				 PERF_FORMAT_LOST;
	/* Not every PMU can tell the idle task from others. */
	attributes.exclude_idle = config->sifts && !profctl_policy_is_hardware(init->event);
	attributes.exclude_callchain_user = !config->depth;
	/* In system scope the kernel's call chain also tells interrupt work from idleness. */
	attributes.exclude_callchain_kernel = !config->depth && config->flags & PROFCTL_USER;
	if (config->depth) {
		attributes.sample_type |= RECORD_STACK_FIELDS;
		attributes.sample_regs_user = ARCH_PERF_REGISTER_MASK;
	}
	return attributes;
}

static struct perf_event_attr switch_attributes(const struct perf_config *config)
{
	struct perf_event_attr attributes = dummy_attributes(config);

	attributes.disabled = true;
	attributes.exclude_kernel = true;
	attributes.context_switch = true;
	return attributes;
}

static struct perf_event_attr stop_attributes(const struct perf_config *config)
{
	struct perf_event_attr attributes = sampler_attributes(config);

	attributes.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	attributes.sample_period = 1;
	attributes.exclude_idle = true;
	attributes.exclude_callchain_kernel = !config->depth;
	return attributes;
}

static bool waking_attributes(const struct perf_config *config, struct perf_event_attr *attributes,
			      struct record_layout *layout)
{
	uint64_t id;

	if (!tracepoint_find("sched/sched_waking", "pid", &id, &layout->woken_offset))
		return false;
	*attributes = sampler_attributes(config);
	attributes->type = PERF_TYPE_TRACEPOINT;
	attributes->config = id;
	attributes->sample_period = 1;
	attributes->sample_type |= PERF_SAMPLE_RAW;
	attributes->exclude_idle = false;
	attributes->exclude_callchain_kernel = true;
	attributes->exclude_callchain_user = true;
	return true;
}

static bool choose_attributes(enum event_kind kind, const struct perf_config *config,
			      struct perf_event_attr *attributes, struct record_layout *layout)
{
	uint32_t event = config->options->init.event;

	switch (kind) {
	case EVENTS_TRACKERS:
		*attributes = tracker_attributes(config);
		return true;
	case EVENTS_SAMPLERS:
		*attributes = sampler_attributes(config);
		return event != PROFCTL_EVENT_OFF_CPU_TIME;
	case EVENTS_STOPS:
		*attributes = stop_attributes(config);
		layout->type = RECORD_STOP;
		return profctl_policy_times_waits(event);
	case EVENTS_WAKINGS:
		layout->type = RECORD_WAKING;
		return profctl_policy_times_waits(event) &&
		       waking_attributes(config, attributes, layout);
	case EVENTS_OUTSIDE_WAKINGS:
		layout->type = RECORD_WAKING;
		return profctl_policy_times_waits(event) && perf_config_is_per_thread(config) &&
		       waking_attributes(&(struct perf_config){ .options = config->options },
					 attributes, layout);
	default:
		*attributes = switch_attributes(config);
		return profctl_policy_times_waits(event);
	}
}

bool attributes_of(enum event_kind kind, const struct perf_config *config,
		   struct perf_event_attr *attributes, struct record_layout *layout)
{
	*layout = (struct record_layout){ .type = RECORD_SAMPLE };
	if (!choose_attributes(kind, config, attributes, layout))
		return false;
	record_layout_set(layout, attributes);
	return true;
}

struct perf_event_attr attributes_of_announcer(void)
{
	struct perf_event_attr attributes = dummy_attributes(&(struct perf_config){});

	attributes.ksymbol = true;
	return attributes;
}
