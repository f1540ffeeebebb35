// SPDX-License-Identifier: MIT
#include "pmu/probe.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kmod/policy.h"
#include "pmu/generic.h"
#include "pmu/sysfs.h"

/* More of a PMU's own names than this are left to its folder. */
#define MAX_LISTED 16

static const char *name_of(const struct profctl_event_choice *choice)
{
	return profctl_event_name(choice->event, &choice->pmu_event);
}

/* It is never enabled, and asks for no more than any user may have of their own process. */
static int open_event(const struct profctl_event_choice *choice, int group)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.sample_period = PROFCTL_MAX_PERIOD,
		.disabled = group < 0,
		.exclude_kernel = true,
		.exclude_hv = true,
		.exclude_guest = true,
	};

	profctl_policy_name_event(&attributes, choice->event, &choice->pmu_event);
	return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, group, PERF_FLAG_FD_CLOEXEC);
}

/* Returns 0 or an errno value. */
static int try_alone(const struct profctl_event_choice *choice)
{
	int fd = open_event(choice, -1);

	return fd < 0 ? errno : close(fd);
}

static bool is_lack(int cause)
{
	return cause == ENOENT || cause == EOPNOTSUPP || cause == ENODEV || cause == EINVAL;
}

static void add_name(GString *text, const char *name)
{
	g_string_append_printf(text, "%s%s", text->len ? ", " : "", name);
}

char *probe_available(void)
{
	g_auto(GStrv) pmus = sysfs_pmus(PMU_DEVICES);
	GString *text = g_string_new(NULL);
	struct profctl_event_choice choice;

	for (size_t i = 0; generic_event(i, &choice); i++) {
		if (!try_alone(&choice))
			add_name(text, name_of(&choice));
	}
	for (char **pmu = pmus; *pmu; pmu++) {
		g_auto(GStrv) names = sysfs_events(*pmu);
		g_autofree char *many = g_strdup_printf("the %u in %s/events", g_strv_length(names),
							*pmu);

		if (g_strv_length(names) > MAX_LISTED) {
			add_name(text, many);
			continue;
		}
		for (char **name = names; *name; name++) {
			if (!generic_find(*name, &choice))
				add_name(text, *name);
		}
	}
	return g_string_free(text, false);
}

bool probe_refusal(const char *name, GError **error)
{
	g_autofree char *available = probe_available();

	if (!*available)
		return error_fail(
			error,
			"this machine cannot count %s: it has no PMU for that, as is usual "
			"in a virtual machine; leave out --event to sample with the timer",
			name);
	return error_fail(
		error,
		"this machine's PMU cannot sample %s, or not on every CPU; it has %s, and raw events such as r11",
		name, available);
}

/* The kernel refuses a group that an idle PMU would have too few counters for. */
static bool probe_together(const struct profctl_event_choice *events, size_t count, GError **error)
{
	g_autoptr(GString) fitting = g_string_new(NULL);
	int fds[PROFCTL_MAX_EVENTS];
	size_t opened = 0;
	bool fits = true;

	for (size_t i = 0; fits && i < count; i++) {
		if (!profctl_policy_is_hardware(events[i].event))
			continue;
		fds[opened] = open_event(&events[i], opened ? fds[0] : -1);
		if (fds[opened] >= 0) {
			add_name(fitting, name_of(&events[i]));
			opened++;
		} else if (opened && (errno == EINVAL || errno == ENOSPC)) {
			fits = error_fail(
				error,
				"too many events at once: the PMU has no counter left for %s beside these %zu: %s; record the rest in another run",
				name_of(&events[i]), opened, fitting->str);
		}
	}
	while (opened)
		close(fds[--opened]);
	return fits;
}

bool probe_events(const struct profctl_event_choice *events, size_t count, GError **error)
{
	for (size_t i = 0; i < count; i++) {
		if (profctl_policy_is_hardware(events[i].event) && is_lack(try_alone(&events[i])))
			return probe_refusal(name_of(&events[i]), error);
	}
	return count < 2 || probe_together(events, count, error);
}
