// SPDX-License-Identifier: MIT
#include "settings.h"

#include <string.h>

#include "base/value.h"
#include "capture/range.h"
#include "kmod/policy.h"
#include "pmu/event_list.h"
#include "pmu/probe.h"
#include "pmu/sysfs.h"
#include "target_choice.h"

#define MAX_SLICE_NS (24 * 3600 * 1000000000ULL)

static struct {
	gboolean wall, off_cpu, stacks, kernel_verbose, hooks, no_tables, no_pin, no_scripts;
	gboolean no_command_lines, data;
	char *rate, *period, *depth, *slice, *bucket, *memory;
	char **events, **by, **only, **ranges;
} given;

const GOptionEntry settings_options[] = {
	{ "rate", 0, 0, G_OPTION_ARG_FILENAME, &given.rate,
	  "Ticks a second on each CPU (default: 999)", "HZ" },
	{ "wall", 0, 0, G_OPTION_ARG_NONE, &given.wall,
	  "Measure all of each thread's time: running, waiting for a CPU, or blocked", NULL },
	{ "off-cpu", 0, 0, G_OPTION_ARG_NONE, &given.off_cpu,
	  "Measure the time spent blocked, in place of CPU time", NULL },
	{ "event", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &given.events,
	  "Count events in place of time: cycles, instructions, cache-misses, page-faults and more",
	  "EVENTS" },
	{ "period", 0, 0, G_OPTION_ARG_FILENAME, &given.period,
	  "Take a tick every N events, with --event", "N" },
	{ "stacks", 0, 0, G_OPTION_ARG_NONE, &given.stacks,
	  "Count whole stacks (default, except in init)", NULL },
	{ "depth", 0, 0, G_OPTION_ARG_FILENAME, &given.depth,
	  "Most frames in a stack (default: 512)", "N" },
	{ "data", 0, 0, G_OPTION_ARG_NONE, &given.data,
	  "Take the address of each tick's data, for 'report memory'", NULL },
	{ "kernel-verbose", 0, 0, G_OPTION_ARG_NONE, &given.kernel_verbose,
	  "Show functions inside the kernel too, not just its total", NULL },
	{ "by", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.by,
	  "Label ticks with any of thread,cpu,time", "LABELS" },
	{ "slice", 0, 0, G_OPTION_ARG_FILENAME, &given.slice,
	  "Width of a time slice (default: 100ms); implies --by time", "TIME" },
	{ "bucket", 0, 0, G_OPTION_ARG_FILENAME, &given.bucket,
	  "Bytes of code that share a counter, a power of two (default: 4)", "SIZE" },
	{ "only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.only,
	  "Measure only these code modules, as libc,kernel", "MODULES" },
	{ "range", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.ranges,
	  "Count these hexadecimal addresses as a code module", "LOW-HIGH[:BUCKET]" },
	{ "memory", 0, 0, G_OPTION_ARG_FILENAME, &given.memory,
	  "Kernel memory budget (default on two CPUs: 12M, with stacks 128M)", "SIZE" },
	{ "no-scripts", 0, 0, G_OPTION_ARG_NONE, &given.no_scripts,
	  "Leave out the functions of Python, Java and Node, and show only native code", NULL },
	{ "no-command-lines", 0, 0, G_OPTION_ARG_NONE, &given.no_command_lines,
	  "Record no arguments of any process, since they can hold secrets", NULL },
	{ "no-pin", 0, 0, G_OPTION_ARG_NONE, &given.no_pin,
	  "Hold on to no file; one that is deleted or replaced then loses its names", NULL },
	{ "hooks", 0, 0, G_OPTION_ARG_NONE, &given.hooks,
	  "Call the tick hooks of other kernel modules", NULL },
	{ "no-tables", 0, 0, G_OPTION_ARG_NONE, &given.no_tables,
	  "Keep only the ledger, and no tick tables", NULL },
	G_OPTION_ENTRY_NULL,
};

/* The words of a repeatable option whose values are lists. */
static char **split_lists(char **lists)
{
	g_autofree char *joined = lists ? g_strjoinv(",", lists) : NULL;
	char **words;

	if (!joined)
		return g_new0(char *, 1);
	if (!*joined)
		return g_strdupv(lists);
	words = g_strsplit(joined, ",", -1);
	for (char **word = words; *word; word++)
		g_strstrip(*word);
	return words;
}

/* --rate is for the clock among them, and --period for the others. */
static bool set_pace(struct profctl_options *settings, GError **error)
{
	const struct profctl_event_choice *first = settings->events;
	unsigned int nr_clocks = 0;
	uint64_t rate = 0;

	if (!value_parse_option("--rate", given.rate, value_parse_rate, 1, PROFCTL_MAX_RATE, NULL,
				&rate, error))
		return false;
	for (unsigned int i = 0; i < settings->nr_events; i++) {
		if (profctl_policy_is_clock(settings->events[i].event)) {
			settings->events[i].rate = rate;
			nr_clocks++;
		}
	}
	if (given.period && nr_clocks == settings->nr_events)
		return error_usage(error,
				   "--period is for a counted --event; for time, give --rate");
	if (given.rate && !nr_clocks)
		return error_usage(error, "--rate is for time; for %s, give --period",
				   profctl_event_name(first->event, &first->pmu_event));
	profctl_options_choose_event(settings, first);
	return true;
}

static bool set_events(struct profctl_options *settings, GError **error)
{
	g_autofree char *list = given.events ? g_strjoinv(",", given.events) : NULL;
	const char *clock = given.wall ? "wall" : given.off_cpu ? "off-cpu" : "cpu-time";
	uint64_t period = 0;

	if (!!given.events + given.wall + given.off_cpu > 1)
		return error_usage(
			error, "a session measures one thing; give --wall, --event or --off-cpu");
	if (!value_parse_option("--period", given.period, value_parse_count, 1, PROFCTL_MAX_PERIOD,
				NULL, &period, error))
		return false;
	settings->nr_events = event_list_parse(list ?: clock, PMU_DEVICES, period, settings->events,
					       error);
	if (settings->nr_events)
		return set_pace(settings, error);
	g_prefix_error(error, "--event: ");
	return false;
}

static bool check_data(const struct profctl_options *settings, GError **error)
{
	for (unsigned int i = 0; given.data && i < settings->nr_events; i++) {
		if (!profctl_policy_has_data(settings->events[i].event))
			return error_usage(
				error,
				"--data cannot go with %s; it needs CPU time, or a hardware event such as cache-misses",
				profctl_event_name(settings->events[i].event, NULL));
	}
	return true;
}

static bool set_sizes(struct profctl_options *settings, GError **error)
{
	uint64_t memory = 0, depth = 0, slice = 0;
	uint32_t bucket = given.data ? 1 : 0;

	if (given.bucket && !bucket_parse(given.bucket, &bucket, error)) {
		g_prefix_error(error, "--bucket: ");
		return false;
	}
	if (!value_parse_option("--memory", given.memory, value_parse_bytes, PROFCTL_MIN_MEMORY,
				PROFCTL_MAX_MEMORY, "64k to 4G", &memory, error) ||
	    !value_parse_option("--depth", given.depth, value_parse_count, 1, PROFCTL_MAX_DEPTH,
				NULL, &depth, error) ||
	    !value_parse_option("--slice", given.slice, value_parse_duration, PROFCTL_MIN_SLICE_NS,
				MAX_SLICE_NS, "1ms to 24h", &slice, error))
		return false;
	profctl_options_set_bucket(settings, bucket);
	profctl_options_set_memory(settings, memory);
	profctl_options_set_depth(settings, depth);
	profctl_options_set_slice(settings, slice);
	return true;
}

/* The names of files have a case, but these words have none. */
static const char *spell_module(const char *name)
{
	static const char *const words[] = { "kernel", "vdso", "anon" };

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
		if (!g_ascii_strcasecmp(name, words[i]))
			return words[i];
	}
	return name;
}

static bool set_limits(struct profctl_options *settings, GError **error)
{
	g_auto(GStrv) modules = split_lists(given.only);
	g_auto(GStrv) ranges = split_lists(given.ranges);

	for (char **module = modules; *module; module++) {
		if (!**module)
			return error_usage(error,
					   "--only: a name is empty; give some like libc,kernel");
		if (profctl_options_add_only(settings, spell_module(*module)))
			return error_usage(error, "--only: the names exceed %d bytes; give fewer",
					   PROFCTL_MAX_ONLY_SIZE);
	}
	for (char **range = ranges; *range; range++) {
		if (!range_add(settings, *range, error)) {
			g_prefix_error(error, "--range: ");
			return false;
		}
	}
	return true;
}

static unsigned int label_flag(const char *word)
{
	static const struct {
		const char *one, *many;
		unsigned int flag;
	} labels[] = {
		{ "thread", "threads", PROFCTL_OPTION_BY_THREAD },
		{ "process", "processes", PROFCTL_OPTION_BY_THREAD },
		{ "cpu", "cpus", PROFCTL_OPTION_BY_CPU },
		{ "time", "times", PROFCTL_OPTION_BY_TIME },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
		if (!g_ascii_strcasecmp(word, labels[i].one) ||
		    !g_ascii_strcasecmp(word, labels[i].many))
			return labels[i].flag;
	}
	return 0;
}

static bool set_flags(struct profctl_options *settings, enum stacks_default stacks, GError **error)
{
	g_auto(GStrv) labels = split_lists(given.by);
	bool is_wall = settings->init.event == PROFCTL_EVENT_WALL_TIME;
	unsigned int flags = given.slice ? PROFCTL_OPTION_BY_TIME : 0;

	for (char **label = labels; *label; label++) {
		if (!label_flag(*label))
			return error_usage(error,
					   "--by: unknown label '%s'; give thread, cpu or time",
					   *label);
		flags |= label_flag(*label);
	}
	flags |= given.data ? PROFCTL_OPTION_BY_THREAD : 0;
	/* Time tells threads that compete for a line from those that take turns. */
	flags |= given.data && stacks == STACKS_IF_POSSIBLE ? PROFCTL_OPTION_BY_TIME : 0;
	if (given.stacks || given.depth || given.data) {
		if (stacks == STACKS_NEVER)
			return error_usage(
				error, "--no-stacks cannot go with --stacks, --depth or --data");
		flags |= PROFCTL_OPTION_STACKS;
	}
	flags |= given.kernel_verbose ? PROFCTL_OPTION_KERNEL_VERBOSE : 0;

	if (given.no_tables && (flags || given.bucket || given.only || given.ranges))
		return error_usage(error,
				   "--no-tables cannot go with --stacks, --kernel-verbose, --by, "
				   "--data, --bucket, --only or --range, which all need tables");
	if (given.no_tables)
		flags |= PROFCTL_OPTION_NO_TABLES;
	else if (stacks == STACKS_IF_POSSIBLE || (stacks == STACKS_IF_ASKED && is_wall))
		flags |= PROFCTL_OPTION_STACKS;
	if (is_wall && !given.no_tables)
		flags |= PROFCTL_OPTION_BY_THREAD;
	flags |= given.hooks ? PROFCTL_OPTION_HOOKS : 0;
	flags |= given.no_pin ? PROFCTL_OPTION_NO_PIN : 0;
	profctl_options_set_flags(settings, flags);
	if (flags & PROFCTL_OPTION_STACKS && !given.no_scripts)
		settings->init.flags |= PROFCTL_RECIPES;
	settings->init.flags |= given.data ? PROFCTL_DATA : 0;
	if (!given.no_tables)
		settings->init.flags |= PROFCTL_DESCRIBE |
					(given.no_command_lines ? 0 : PROFCTL_ARGUMENTS);
	return true;
}

bool settings_keep_command_lines(void)
{
	return !given.no_command_lines;
}

struct profctl_options *settings_get(enum stacks_default stacks, GError **error)
{
	g_autoptr(Settings) settings = profctl_options_new();

	if (!settings) {
		error_fail(error, "out of memory");
		return NULL;
	}
	if (set_events(settings, error) && check_data(settings, error) &&
	    set_sizes(settings, error) && set_limits(settings, error) &&
	    set_flags(settings, stacks, error) && target_choice_set(settings, error) &&
	    probe_events(settings->events, settings->nr_events, error))
		return g_steal_pointer(&settings);
	return NULL;
}
