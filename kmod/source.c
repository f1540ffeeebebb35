// SPDX-License-Identifier: GPL-2.0-only
/* Picks a session's source, and keeps it in step with CPU hotplug. */

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>

#include "session.h"

DEFINE_PER_CPU(u64, profctl_booked_until[PROFCTL_NR_ACCOUNTS]);

static enum cpuhp_state hotplug_state __ro_after_init;

static int cpu_came_up(unsigned int cpu, struct hlist_node *node)
{
	struct profctl_session *session = container_of(node, struct profctl_session, hotplug);

	if (session->source->cpu_up && cpumask_test_cpu(cpu, session->config.cpus))
		session->source->cpu_up(session);
	return 0;
}

static int cpu_going_down(unsigned int cpu, struct hlist_node *node)
{
	struct profctl_session *session = container_of(node, struct profctl_session, hotplug);

	if (session->source->cpu_down)
		session->source->cpu_down(session);
	return 0;
}

int __init profctl_sources_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "profctl:online", cpu_came_up,
					    cpu_going_down);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void profctl_sources_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}

int profctl_source_init(struct profctl_session *session)
{
	int err;

	switch (session->config.event) {
	case PROFCTL_EVENT_CPU_TIME:
		session->source = &profctl_clock_source;
		break;
	case PROFCTL_EVENT_OFF_CPU_TIME:
		session->source = &profctl_offcpu_source;
		break;
	case PROFCTL_EVENT_WALL_TIME:
		session->source = &profctl_wall_source;
		break;
	default:
		session->source = profctl_policy_is_hardware(session->config.event) ?
					  &profctl_pmu_source :
					  &profctl_software_source;
	}

	err = profctl_threads_init(session);
	if (!err && session->source->init)
		err = session->source->init(session);
	if (!err)
		err = cpuhp_state_add_instance_nocalls(hotplug_state, &session->hotplug);
	if (!err && session->source->open)
		err = session->source->open(session);
	return err;
}

void profctl_source_destroy(struct profctl_session *session)
{
	if (!hlist_unhashed(&session->hotplug))
		cpuhp_state_remove_instance_nocalls(hotplug_state, &session->hotplug);
	if (session->source && session->source->destroy)
		session->source->destroy(session);
	profctl_threads_stop(session);
}

/* Hotplug callbacks read session->on, so it changes only while they are held off. */
void profctl_source_turn(struct profctl_session *session, bool on)
{
	lockdep_assert_held(&session->lock);

	cpus_read_lock();
	WRITE_ONCE(session->on, on);
	profctl_threads_turn(session, on);
	if (session->source->turn)
		session->source->turn(session, on);
	cpus_read_unlock();
}
