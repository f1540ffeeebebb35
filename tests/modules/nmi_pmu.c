// SPDX-License-Identifier: GPL-2.0-only
/*
 * A PMU for x86 guests, which have none, whose overflows are real NMIs. Every event counts
 * nanoseconds. Each CPU has a timer that sends an NMI to the next, where it can land in any code.
 *
 * perf_event_overflow() is not exported, so this calls an event's handler itself: perf never throttles
 * it. Writing to "spin" keeps the writer's CPU busy for so many milliseconds with interrupts off.
 */

#include <linux/cpuhotplug.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/prandom.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#define NR_COUNTERS 4
#define MEAN_INTERVAL_NS (500 * NSEC_PER_USEC)
#define MAX_LATENESS_NS (2 * NSEC_PER_MSEC)
#define LAST_EVENT 0x11

/* @events is changed by its own CPU with interrupts off, and read there by NMIs. */
struct cpu_pmu {
	struct perf_event *events[NR_COUNTERS];
	struct hrtimer timer;
	struct rnd_state random; /* get_random_u32() takes a lock that sleeps on PREEMPT_RT */
	int nr_events;
};

static DEFINE_PER_CPU(struct cpu_pmu, cpu_pmus);
static enum cpuhp_state hotplug_state;

static void nmi_pmu_read(struct perf_event *event)
{
	u64 before, now;

	do {
		before = local64_read(&event->hw.prev_count);
		now = max(before, ktime_get_mono_fast_ns());
	} while (local64_cmpxchg(&event->hw.prev_count, before, now) != before);
	local64_add(now - before, &event->count);
	local64_sub(now - before, &event->hw.period_left);
}

static void check_overflow(struct perf_event *event, struct pt_regs *regs)
{
	u64 period = event->hw.sample_period;
	struct perf_sample_data data;
	s64 left;

	nmi_pmu_read(event);
	left = local64_read(&event->hw.period_left);
	if (!period || left > 0)
		return;
	local64_add((-left / period + 1) * period, &event->hw.period_left);
	perf_sample_data_init(&data, 0, period);
	event->overflow_handler(event, &data, regs);
}

/* NMIs can merge or come late, so each is claimed, or the kernel would report an unknown one. */
static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	for (int i = 0; i < NR_COUNTERS; i++) {
		struct perf_event *event = this_cpu_read(cpu_pmus.events[i]);

		if (event)
			check_overflow(event, regs);
	}
	return NMI_HANDLED;
}

static enum hrtimer_restart send_nmi(struct hrtimer *timer)
{
	u32 random = prandom_u32_state(&container_of(timer, struct cpu_pmu, timer)->random);
	unsigned int cpu = cpumask_next(smp_processor_id(), cpu_active_mask);
	ktime_t now = ktime_get();

	if (cpu >= nr_cpu_ids)
		cpu = cpumask_first(cpu_active_mask);
	/*
	 * Timers that the host has held up all fire at once. An NMI would then find the other CPU
	 * in its own interrupt, and give that all the time since the last.
	 */
	if (READ_ONCE(per_cpu(cpu_pmus, cpu).nr_events) &&
	    now - hrtimer_get_expires(timer) < MAX_LATENESS_NS)
		apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
	hrtimer_set_expires(timer, now + MEAN_INTERVAL_NS / 2 +
					   reciprocal_scale(random, MEAN_INTERVAL_NS));
	return HRTIMER_RESTART;
}

static int nmi_pmu_event_init(struct perf_event *event)
{
	u32 type = event->attr.type;

	if ((type != PERF_TYPE_HARDWARE && type != PERF_TYPE_RAW) ||
	    event->attr.config > (type == PERF_TYPE_RAW ? LAST_EVENT : PERF_COUNT_HW_INSTRUCTIONS))
		return -ENOENT;
	return event->group_leader->nr_siblings + 1 < NR_COUNTERS ? 0 : -EINVAL;
}

static int nmi_pmu_add(struct perf_event *event, int flags)
{
	for (int i = 0; i < NR_COUNTERS; i++) {
		if (this_cpu_read(cpu_pmus.events[i]))
			continue;
		event->hw.idx = i;
		local64_set(&event->hw.prev_count, ktime_get_mono_fast_ns());
		this_cpu_write(cpu_pmus.events[i], event);
		this_cpu_inc(cpu_pmus.nr_events);
		return 0;
	}
	return -EAGAIN;
}

static void nmi_pmu_del(struct perf_event *event, int flags)
{
	this_cpu_write(cpu_pmus.events[event->hw.idx], NULL);
	this_cpu_dec(cpu_pmus.nr_events);
	nmi_pmu_read(event);
}

/* Only throttling and a change of period would start or stop an event that has been added. */
static void nmi_pmu_start_or_stop(struct perf_event *event, int flags)
{
}

PMU_FORMAT_ATTR(event, "config:0-3");
PMU_FORMAT_ATTR(umask, "config:4-7");
PMU_EVENT_ATTR_STRING(nanoseconds, event_nanoseconds, "event=0x1,umask=0x1");

static struct attribute *formats[] = { &format_attr_event.attr, &format_attr_umask.attr, NULL };
static struct attribute *events[] = { &event_nanoseconds.attr.attr, NULL };
static const struct attribute_group format_group = { .name = "format", .attrs = formats };
static const struct attribute_group event_group = { .name = "events", .attrs = events };
static const struct attribute_group *groups[] = { &format_group, &event_group, NULL };

static struct pmu nmi_pmu = {
	.module = THIS_MODULE,
	.attr_groups = groups,
	.task_ctx_nr = perf_hw_context,
#ifdef PERF_PMU_CAP_HETEROGENEOUS_CPUS
	/* Without this, Linux 6.1 takes only one such PMU after a boot, and so only one loading. */
	.capabilities = PERF_PMU_CAP_HETEROGENEOUS_CPUS,
#endif
	.event_init = nmi_pmu_event_init,
	.add = nmi_pmu_add,
	.del = nmi_pmu_del,
	.start = nmi_pmu_start_or_stop,
	.stop = nmi_pmu_start_or_stop,
	.read = nmi_pmu_read,
};

static int start_timer(unsigned int cpu)
{
	struct hrtimer *timer = &per_cpu(cpu_pmus, cpu).timer;

	prandom_seed_state(&per_cpu(cpu_pmus, cpu).random, cpu + 1);
#ifdef HAVE_HRTIMER_SETUP
	hrtimer_setup(timer, send_nmi, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	timer->function = send_nmi;
#endif
	hrtimer_start(timer, MEAN_INTERVAL_NS, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static int stop_timer(unsigned int cpu)
{
	hrtimer_cancel(&per_cpu(cpu_pmus, cpu).timer);
	return 0;
}

static noinline void spin_with_interrupts_off(void)
{
	u64 end = ktime_get_ns() + NSEC_PER_MSEC;

	local_irq_disable();
	while (ktime_get_ns() < end) {
		for (int i = 0; i < 100000; i++)
			barrier();
	}
	local_irq_enable();
}

static int set_spin(const char *text, const struct kernel_param *parameter)
{
	unsigned int ms = 0;
	int err = kstrtouint(text, 0, &ms);

	for (u64 end = ktime_get_ns() + ms * NSEC_PER_MSEC; !err && ktime_get_ns() < end;
	     cond_resched())
		spin_with_interrupts_off();
	return err;
}

static const struct kernel_param_ops spin_ops = { .set = set_spin };
module_param_cb(spin, &spin_ops, NULL, 0200);

static int __init nmi_pmu_init(void)
{
	int err = register_nmi_handler(NMI_LOCAL, handle_nmi, 0, KBUILD_MODNAME);

	if (err)
		return err;
	err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "nmi_pmu:online", start_timer, stop_timer);
	if (err < 0)
		goto err_handler;
	hotplug_state = err;
	err = perf_pmu_register(&nmi_pmu, "cpu", PERF_TYPE_RAW);
	if (!err)
		return 0;
	cpuhp_remove_state(hotplug_state);
err_handler:
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	return err;
}

static void __exit nmi_pmu_exit(void)
{
	perf_pmu_unregister(&nmi_pmu);
	cpuhp_remove_state(hotplug_state);
	/* An NMI may still be on its way. */
	msleep(100);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

module_init(nmi_pmu_init);
module_exit(nmi_pmu_exit);
MODULE_DESCRIPTION("A PMU whose overflows are NMIs, for the tests of profctl");
MODULE_LICENSE("GPL");
