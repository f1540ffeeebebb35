// SPDX-License-Identifier: MIT
/* Events from inside the command, beside its ticks or without any. */
#include "record_events.h"

#include <string.h>

#include "collect/collect.h"
#include "collect/timeline.h"
#include "profile/program.h"
#include "symbols/symbols.h"
#include "target_choice.h"
#include "views/report.h"

#define EXIT_SIGNAL_BASE 128

static gboolean no_ticks;

const GOptionEntry record_events_options[] = {
	{ "no-ticks", 0, 0, G_OPTION_ARG_NONE, &no_ticks,
	  "Take no ticks: record only these, and the program's timers", NULL },
	G_OPTION_ENTRY_NULL,
};

/* The one process that was chosen with --pid, or 0. */
static pid_t lone_target(const struct profctl_options *settings)
{
	return target_choice_is_processes() && !profctl_options_list_targets(settings) ?
		       settings->pid :
		       0;
}

static bool check_command(const struct launch *launch, const char *option, bool has_command,
			  GError **error)
{
	bool can_visit = launch->visitor && !launch->option_for_commands && !no_ticks;

	if (launch->visited && can_visit)
		return true;
	if (has_command && !target_choice_is_processes())
		return true;
	if (can_visit)
		return error_usage(error, "%s needs -- COMMAND, or one process with --pid", option);
	return error_usage(error,
			   "%s works only in a command that record starts; give -- COMMAND%s",
			   launch->option_for_commands ?: "--no-ticks",
			   target_choice_is_processes() ? " in place of --pid, --tree or --name" :
							  "");
}

static bool check_target(const struct recording *recording, const char *option, GError **error)
{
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
	launch->visited = launch->visitor ? lone_target(settings) : 0;
	if (option && (!check_command(launch, option, has_command, error) ||
		       !check_target(recording, option, error)))
		return NULL;
	/*
	 * A program with timers writes a journal without any option, so the folder is always made.
	 * Failing to make it is an error only if the user asked for events.
	 */
	if (has_command && !target_choice_is_processes() &&
	    !launch_listen(launch, option ? error : NULL) && option)
		return NULL;
	/* Beside --pid, a command only sets how long to record. */
	recording->environment = launch->visited ? NULL : launch->environment;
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

static bool write_timeline(struct profile *profile, GError **error)
{
	const struct report_options output = { .path = trace_path(), .format = "trace" };

	if (!output.path)
		return true;
	if (!report_write(profile, &output, error))
		return false;
	if (profile->timeline->rows->len || profile->ranks->len)
		profile_add_note(profile, NOTE_HINT, NULL,
				 "The timeline is in %s, for Perfetto or speedscope.", output.path);
	return true;
}

bool record_events_begin(const struct launch *launch, GError **error)
{
	return !launch->visited || launch->visitor->begin(launch->visited, error);
}

static bool read_command(const struct launch *launch, const struct command *command,
			 struct profile *profile, GError **error)
{
	g_autoptr(GPtrArray) journals = collect_load(journal_folder_path(launch->folder), profile);
	const struct outcome outcome = {
		.program = command->argv[0],
		.pid = command->pid,
		.exited = command->exited && command->exit_status < EXIT_SIGNAL_BASE,
		.preloaded = launch->libraries->len,
	};
	bool finished = collect_read(journals, &outcome, profile, error);

	profile_set_program(profile, command->pid, *profile->program ? profile->program : NULL);
	return finished;
}

static bool read_visited(const struct launch *launch, struct profile *profile, GError **error)
{
	g_autoptr(GPtrArray) journals = g_ptr_array_new_with_free_func(collect_free_journal);
	const struct outcome outcome = { .program = profile->program, .pid = launch->visited };
	struct journal_reader *journal = launch->visitor->end(profile);

	if (!journal)
		return true;
	g_ptr_array_add(journals, journal);
	return collect_read(journals, &outcome, profile, error);
}

bool record_events_add(const struct launch *launch, const struct command *command,
		       struct profile *profile, GError **error)
{
	bool finished;
	int preferred;

	if (!launch->folder && !launch->visited)
		return true;
	for (unsigned int i = 0; i < launch->value_types->len; i++)
		profile_add_value_type(profile,
				       &g_array_index(launch->value_types, struct value_type, i));
	finished = launch->visited ? read_visited(launch, profile, error) :
				     read_command(launch, command, profile, error);
	preferred = launch->value ? profile_find_value(profile, launch->value) : -1;
	if (preferred >= 0) {
		profile->default_value = preferred;
		hint_at_names(profile);
	}
	return write_timeline(profile, finished ? error : NULL) && finished;
}
