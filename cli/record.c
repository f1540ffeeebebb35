// SPDX-License-Identifier: MIT
#include <string.h>

#include "cli.h"
#include "collect/timeline.h"
#include "engine_choice.h"
#include "formats/formats.h"
#include "output.h"
#include "profile/waits.h"
#include "record_events.h"
#include "rescue.h"
#include "session_choice.h"
#include "settings.h"
#include "target_choice.h"

#define DEFAULT_PATH "profctl.pprof"
#define SUMMARY_ROWS 10

struct request {
	struct profctl_options *settings;
	struct report_options output;
	struct launch *launch;
	/* NULL if there is no command. */
	char **argv;
	const char *name;
	uint64_t duration_ns;
	gboolean paused;
};

static void settle_output(struct report_options *output)
{
	const struct format *format;

	if (!output->path)
		output->path = output->format ? "-" : DEFAULT_PATH;
	/* Nothing else is saved, so the rows that an overview leaves out would be gone for good. */
	format = format_find(output->format, output->path, NULL);
	if (!format->write_selection &&
	    (format->write_document != text_write || strcmp(output->path, "-")))
		output->top = REPORT_ALL_ROWS;
}

static bool parse(int argc, char **argv, struct request *request, GError **error)
{
	g_autofree char *duration = NULL;
	gboolean no_stacks = FALSE;
	const GOptionEntry options[] = {
		{ "for", 0, 0, G_OPTION_ARG_FILENAME, &duration,
		  "End after recording for this long, as 5s or 2m", "TIME" },
		{ "paused", 0, 0, G_OPTION_ARG_NONE, &request->paused,
		  "Wait for 'profctl on', or for the program's own call", NULL },
		{ "no-stacks", 0, 0, G_OPTION_ARG_NONE, &no_stacks,
		  "Record a flat profile, without callers", NULL },
		G_OPTION_ENTRY_NULL,
	};
	const struct cli_syntax syntax = {
		.operands = "[-- COMMAND [ARGUMENT...]]",
		.summary =
			"Profile a command, a process or the system into " DEFAULT_PATH ",\n"
			"with stacks and, where permitted, kernel detail. 'profctl report' shows it.",
		.epilogue = "Examples:\n"
			    "  profctl record -- xz -kf big.file\n"
			    "  profctl record --pid 1234 --for 5s -o flame.svg\n"
			    "  profctl record --wall --unit postgresql@15-main --for 10s\n"
			    "  profctl record --heap --io -- ./server\n"
			    "  profctl record --calls -- ./app\n"
			    "  profctl record --jvm=gc,alloc -- java -jar app.jar\n",
		.options = { output_file_options, output_page_options, output_stack_options,
			     options, target_choice_options, settings_options,
			     engine_choice_options, session_choice_new_options, launch_options(),
			     record_events_options },
		.common = "output pid system for wall",
		.runs_command = true,
	};

	if (!cli_parse(&syntax, &argc, &argv, error) ||
	    !output_options_get(&request->output, error))
		return false;
	if (!record_parse_duration("--for", duration, &request->duration_ns, error))
		return false;
	settle_output(&request->output);
	request->argv = argc ? argv : NULL;
	request->name = session_choice_name(error);
	if (!request->name)
		return false;
	request->settings = settings_get(no_stacks ? STACKS_NEVER : STACKS_IF_POSSIBLE, error);
	if (!request->settings)
		return false;
	if (request->paused && request->settings->nr_events > 1)
		return error_usage(
			error,
			"--paused takes one event, since a program that starts the session would start only the first");
	return request->argv || target_choice_given() ||
	       error_usage(error, "say what to profile, with -- COMMAND, " TARGET_CHOICE_WORDS);
}

static bool save(const struct profile *profile, const struct request *request)
{
	bool has_addresses = request->settings->init.flags & PROFCTL_DATA;
	const char *asked = request->launch->view ?: has_addresses ? "memory" : NULL;
	const char *usual = profile_has_waits(profile) ? "waits" : "summary";
	const struct report_options summary = { .view = asked ?: usual,
						.top = asked ? SUMMARY_ROWS : 0,
						.charge = request->output.charge,
						.brief = true };
	struct report_options output = request->output;
	g_autoptr(GError) error = NULL;

	/* A saved profile keeps all frames, so then --own and its like are for the summary alone. */
	if (format_find(output.format, output.path, NULL)->write_selection == native_write) {
		output.charge = (struct charge_options){};
		output.root = NULL;
	}
	if (!report_write(profile, &output, &error)) {
		cli_fail(error);
		rescue_profile(profile);
		return false;
	}
	if (strcmp(output.path, "-")) {
		report_print(profile, &summary, stderr, NULL);
		cli_message("wrote %s", output.path);
	}
	return true;
}

static bool record(struct recording *recording)
{
	const struct request *request = recording->data;
	g_autoptr(GError) error = NULL;
	g_autoptr(Profile) profile = NULL;

	if (record_events_begin(request->launch, &error))
		profile = record_profile(recording, request->settings, &error);
	if (profile && record_events_add(request->launch, recording->command, profile, &error))
		return save(profile, request);
	cli_fail(error);
	if (profile)
		save(profile, request);
	return false;
}

static bool check_timeline(const struct report_options *output, GError **error)
{
	return trace_path() || !format_find(output->format, output->path, NULL)->write_timeline ||
	       error_usage(error, "the format trace needs a timeline; name its file with --trace");
}

static int run(struct request *request)
{
	g_autoptr(GError) error = NULL;
	struct recording recording = {
		.targets_command = request->argv && !target_choice_given(),
		.name = session_choice_given() ? request->name : NULL,
		.paused = request->paused,
		.duration_ns = request->duration_ns,
		.data = request,
	};

	request->launch = record_events_prepare(&recording, request->settings, request->argv,
						&error);
	if (!request->launch || !check_timeline(&request->output, &error) ||
	    !record_probe_output(request->output.path, &error))
		return cli_fail(error);
	return record_run(&recording, request->argv, record);
}

int cmd_record(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	struct request request = {};
	int status = parse(argc, argv, &request, &error) ? run(&request) : cli_fail(error);

	launch_free(request.launch);
	profctl_options_free(request.settings);
	return status;
}
