// SPDX-License-Identifier: MIT
/* From a dump to a profile, and what that says about itself. */
#include "capture/capture.h"

#include <sys/utsname.h>

#include "arch/cpu.h"
#include "base/quote.h"
#include "capture/descriptions.h"
#include "capture/samples.h"
#include "capture/status.h"
#include "libprofctl/options.h"
#include "profile/program.h"
#include "profile/skid.h"
#include "target/proc.h"
#include "target/targets.h"

#define NOTABLE_UNSAMPLED_ONE_IN 100

static char *command_of(uint32_t pid)
{
	g_autoptr(GBytes) words = proc_read_arguments((pid_t)pid);

	return quote_arguments(g_bytes_get_data(words, NULL), g_bytes_get_size(words));
}

static void describe_program(struct profile *profile, const struct profctl_status *status)
{
	g_autofree char *link = g_strdup_printf("/proc/%u/exe", status->pid);
	bool exited = status->state & PROFCTL_STATE_TARGET_EXITED;
	g_autofree char *path = exited ? NULL : g_file_read_link(link, NULL);

	if (path && !g_str_has_suffix(path, " (deleted)"))
		profile->program = profile_string(profile, path);
	else
		profile_set_program(profile, status->pid, NULL);
}

static void describe_scope(struct profile *profile, const struct profctl_status *status)
{
	g_autofree char *command = NULL;
	g_autofree char *scope = NULL;

	if (!(status->flags & PROFCTL_USER)) {
		profile->scope = profile_string(profile, status->flags & PROFCTL_CGROUP ? "cgroup" :
											  "system");
		return;
	}
	if (!status->pid) {
		profile->scope = profile_string(profile, "processes by name");
		return;
	}
	scope = g_strdup_printf("process %u%s", status->pid,
				status->state & PROFCTL_STATE_MORE_TARGETS ? " and others" : "");
	profile->scope = profile_string(profile, scope);
	describe_program(profile, status);
	/* Once the target is gone, its number may be another's. */
	if (status->state & PROFCTL_STATE_TARGET_EXITED ||
	    descriptions_lack_commands(status->flags))
		return;
	command = command_of(status->pid);
	profile->command = profile_string(profile, command);
}

static void describe(struct profile *profile, const struct profctl_status *status)
{
	struct utsname machine;

	describe_scope(profile, status);
	if (!uname(&machine)) {
		profile->host = profile_string(profile, machine.nodename);
		profile->kernel_release = profile_string(profile, machine.release);
	}
	if (arch_is_emulated())
		profile_set_skid(profile, SKID_BLOCK);
	profile->start_ns = status->start_realtime_ns;
	profile->duration_ns = status->on_ns;
	profile->slice_ns = status->slice_ns;
	profile->max_depth = status->depth;
}

static void explain_empty_tables(struct profile *profile, const struct profctl_status *status)
{
	if (!status->start_ns)
		profile_add_note(profile, NOTE_HINT, NULL,
				 "The session was not on; start it with 'profctl on'.");
	else if (!status->ledger.taken && status->event == PROFCTL_EVENT_CPU_TIME)
		profile_add_note(
			profile, NOTE_HINT, NOTE_TOPIC_EMPTY,
			"The target hardly ran, if at all. Record for longer, or see where "
			"it waits with --wall.");
	else if (status->ledger.miss && !status->ledger.user && !status->ledger.kernel)
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "No tick fell in the measured code. Record without --only, and "
				 "'profctl report modules' lists the names that it takes.");
}

static void explain_unsampled(struct profile *profile, const struct profctl_status *status)
{
	const struct profctl_ledger *ledger = &status->ledger;
	bool is_shared = status->state & PROFCTL_STATE_SHARED_PMU;

	if (is_shared && !ledger->taken && !ledger->unsampled)
		profile_add_note(
			profile, NOTE_WARNING, NULL,
			"Other users of the PMU left no counter for %s; end them, or record fewer events.",
			profile->event);
	else if (is_shared)
		profile_add_note(
			profile, NOTE_WARNING, NULL,
			"Some ticks of %s are 'unsampled' in the ledger, and in no share: it had to share the PMU's counters; record fewer events, or end other users of the PMU.",
			profile->event);
	else if (ledger->unsampled > ledger->taken / NOTABLE_UNSAMPLED_ONE_IN)
		profile_add_note(
			profile, NOTE_WARNING, NULL,
			"Some ticks of %s are 'unsampled' in the ledger, and in no share: the kernel throttled the counter, so bursts are undercounted; raise --period, or kernel.perf_event_max_sample_rate.",
			profile->event);
}

static void add_notes(struct profile *profile, const struct dump *dump)
{
	g_autofree char *shortage = status_shortage(&dump->status);

	explain_empty_tables(profile, &dump->status);
	explain_unsampled(profile, &dump->status);
	if (shortage)
		profile_add_note(profile, NOTE_WARNING, NULL, "Memory was short: %s.", shortage);
	if (!(dump->status.flags & PROFCTL_USEKP))
		profile_add_note(profile, NOTE_HINT, NULL,
				 "With --no-tables only the ledger is kept.");
	for (size_t i = 0; i < dump->modules->len; i++) {
		const struct code_module *module = dump->modules->pdata[i];

		if (module->info.flags & PROFCTL_MODULE_TABLE_REFUSED)
			profile_add_note(profile, NOTE_WARNING, NULL,
					 "Stacks end in %s, whose unwind table found no room; "
					 "raise --memory.",
					 *module->name ? module->name : "the vDSO");
		if (module->info.flags & PROFCTL_MODULE_OPERANDS_REFUSED)
			profile_add_note(
				profile, NOTE_WARNING, NULL,
				"Ticks in %s have no addresses, since its operands found no "
				"room; raise --memory.",
				module->name);
	}
}

static const char *event_of(const struct profctl_status *status)
{
	if (status->event == PROFCTL_EVENT_OFF_CPU_TIME)
		return PROFILE_EVENT_OFF_CPU_TIME;
	if (status->event == PROFCTL_EVENT_WALL_TIME)
		return PROFILE_EVENT_WALL_TIME;
	return profctl_event_name(status->event, &status->pmu_event) ?: "events";
}

struct profile *capture_profile(const struct dump *dump, const struct code_source *source,
				GError **error)
{
	g_autoptr(Profile) profile = profile_new_ticks(event_of(&dump->status),
						       dump->status.period);
	g_autoptr(Mappings) mappings = mappings_new(profile, dump, source);

	if (!dump->status.id) {
		dump_fail(error, "it has no status");
		return NULL;
	}
	if (!samples_add(profile, dump, mappings, error))
		return NULL;
	describe(profile, &dump->status);
	add_notes(profile, dump);
	profile_add_ledger(profile, &dump->status.ledger);
	if (dump->status.pid && profile_measures_time(profile) &&
	    !(dump->status.state & (PROFCTL_STATE_MORE_TARGETS | PROFCTL_STATE_TARGET_EXITED)))
		targets_hint_at_tree(profile, (pid_t)dump->status.pid);
	return g_steal_pointer(&profile);
}
