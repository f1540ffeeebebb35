// SPDX-License-Identifier: MIT
/* What the commands that record have in common, around the recording itself. */
#include "base/value.h"
#include "cli.h"
#include "engine_choice.h"
#include "record.h"

bool record_parse_duration(const char *option, const char *text, uint64_t *ns, GError **error)
{
	if (!text ||
	    (value_parse_duration(text, ns, error) &&
	     (*ns || error_usage(error, "'%s' is no time at all; give one like 5s", text))))
		return true;
	g_prefix_error(error, "%s: ", option);
	return false;
}

struct engine *record_open_engine(const struct recording *recording, GError **error)
{
	g_autoptr(GError) refusal = NULL;
	struct engine *engine;

	if (recording->ticks == TICKS_NONE)
		return engine_open_none();
	engine = engine_choice_open(&refusal);
	if (engine)
		return engine;
	if (recording->ticks == TICKS_NEEDED || refusal->code == PROFCTL_ERROR_USAGE) {
		g_propagate_error(error, g_steal_pointer(&refusal));
		return NULL;
	}
	cli_message("recording events, but no ticks; 'profctl doctor' says why there are none");
	return engine_open_none();
}

int record_run(struct recording *recording, char **argv, record_action action)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(Engine) engine = record_open_engine(recording, &error);
	g_autoptr(Command) command = NULL;
	sigset_t mask;
	bool recorded;

	if (!engine)
		return cli_fail(error);
	recording->signal_fd = record_catch_signals(&mask, &error);
	if (!error && argv)
		command = command_hold(argv, recording->environment, &mask, &error);
	if (error)
		return cli_fail(error);

	recording->engine = engine;
	recording->command = command;
	recorded = action(recording);
	if (command && command->started)
		record_wait_for_command(recording);
	if (command && command->exit_status)
		return command->exit_status;
	return recorded ? EXIT_SUCCESS : EXIT_FAILURE;
}
