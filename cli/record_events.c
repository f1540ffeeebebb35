// SPDX-License-Identifier: MIT
/* Events from inside the command, beside its ticks or without any. */
#include "record_events.h"

#include <string.h>

#include "collect/collect.h"
#include "symbols/symbols.h"

#define EXIT_SIGNAL_BASE 128

static gboolean no_ticks;

const GOptionEntry record_events_options[] = {
	{ "no-ticks", 0, 0, G_OPTION_ARG_NONE, &no_ticks,
	  "Record only events, such as those of --heap, and timers", NULL },
	G_OPTION_ENTRY_NULL,
};

static bool check_target(const struct recording *recording, const char *option, bool has_command,
			 GError **error)
{
	if (!has_command || recording->pid)
		return error_usage(
			error, "%s works only in a command that record starts; give -- COMMAND%s",
			option, recording->pid ? " in place of --pid" : "");
	if (recording->paused)
		return error_usage(error,
				   "%s cannot go with --paused, as events count from the start",
				   option);
	if (no_ticks && !recording->targets_command)
		return error_usage(error, "--no-ticks cannot go with --system or --cgroup");
	return true;
}

struct launch *record_events_prepare(struct recording *recording,
				     const struct profctl_options *settings, bool has_command,
				     GError **error)
{
	g_autoptr(Launch) launch = launch_new(settings->init.depth ?: PROFCTL_DEFAULT_DEPTH,
					      settings->init.flags & PROFCTL_BY_THREAD, error);
	const char *option;

	if (!launch)
		return NULL;
	option = launch->option ?: no_ticks ? "--no-ticks" : NULL;
	if (option && !check_target(recording, option, has_command, error))
		return NULL;
	/* Timers write a journal unasked, but ticks are worth having without them. */
	if (has_command && !recording->pid && !launch_listen(launch, option ? error : NULL) &&
	    option)
		return NULL;
	recording->environment = launch->environment;
	recording->ticks = no_ticks				? TICKS_NONE :
			   option && recording->targets_command ? TICKS_IF_POSSIBLE :
								  TICKS_NEEDED;
	return g_steal_pointer(&launch);
}

/* Frames were named before they had samples to weigh them by. Ticks may have led to a hint already. */
static void hint_at_names(struct profile *profile)
{
	g_autoptr(Symbolizer) symbolizer = NULL;

	for (unsigned int i = 0; i < profile->notes->len; i++) {
		if (!strcmp(g_array_index(profile->notes, struct note, i).topic, NOTE_TOPIC_NAMES))
			return;
	}
	symbolizer = symbolizer_new(profile);
	symbolizer_finish(symbolizer);
}

bool record_events_add(const struct launch *launch, const struct command *command,
		       struct profile *profile, GError **error)
{
	g_autoptr(GPtrArray) journals = NULL;
	struct outcome outcome;
	bool finished;
	int preferred;

	if (!launch->is_listening)
		return true;
	outcome = (struct outcome){
		.program = command->argv[0],
		.pid = command->pid,
		.exited = command->exited && command->exit_status < EXIT_SIGNAL_BASE,
		.preloaded = launch->libraries->len,
	};
	for (unsigned int i = 0; i < launch->value_types->len; i++)
		profile_add_value_type(profile,
				       &g_array_index(launch->value_types, struct value_type, i));
	journals = collect_load(launch->folder, profile);
	finished = collect_read(journals, &outcome, profile, error);
	preferred = launch->value ? profile_find_value(profile, launch->value) : -1;
	if (preferred >= 0) {
		profile->default_value = preferred;
		hint_at_names(profile);
	}
	return finished;
}
