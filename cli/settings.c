// SPDX-License-Identifier: MIT
#include "settings.h"

#include <string.h>

#include "base/value.h"
#include "capture/range.h"

#define CGROUP_ROOT "/sys/fs/cgroup"
#define MAX_SLICE_NS (24 * 3600 * 1000000000ULL)

static struct {
	gboolean system, off_cpu, stacks, kernel_verbose, hooks, no_tables, no_pin;
	char *pid, *cgroup, *cpus, *event, *rate, *period, *depth, *slice, *bucket, *memory;
	char **by, **only, **ranges;
} given;

const GOptionEntry settings_options[] = {
	{ "system", 'a', 0, G_OPTION_ARG_NONE, &given.system, "Profile everything on every CPU",
	  NULL },
	{ "pid", 'p', 0, G_OPTION_ARG_FILENAME, &given.pid,
	  "Profile a process, its threads and its later children", "PID" },
	{ "cgroup", 0, 0, G_OPTION_ARG_FILENAME, &given.cgroup,
	  "Profile a cgroup and those below it", "PATH" },
	{ "cpus", 0, 0, G_OPTION_ARG_FILENAME, &given.cpus,
	  "Profile the system or cgroup on these CPUs only, as 0-3,8", "LIST" },
	{ "rate", 0, 0, G_OPTION_ARG_FILENAME, &given.rate, "Ticks a second (default: 999)", "HZ" },
	{ "off-cpu", 0, 0, G_OPTION_ARG_NONE, &given.off_cpu,
	  "Measure the time spent blocked, in place of CPU time", NULL },
	{ "event", 'e', 0, G_OPTION_ARG_FILENAME, &given.event,
	  "Count cycles, instructions, cache-misses, branch-misses, page-faults or context-switches",
	  "EVENT" },
	{ "period", 0, 0, G_OPTION_ARG_FILENAME, &given.period, "Events a tick, with --event",
	  "N" },
	{ "stacks", 0, 0, G_OPTION_ARG_NONE, &given.stacks, "Count whole stacks", NULL },
	{ "depth", 0, 0, G_OPTION_ARG_FILENAME, &given.depth,
	  "Most frames in a stack (default: 512)", "N" },
	{ "kernel-verbose", 0, 0, G_OPTION_ARG_NONE, &given.kernel_verbose,
	  "Keep buckets inside kernel code too, not just totals", NULL },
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
	  "Kernel memory budget (default: 12M, with stacks 128M)", "SIZE" },
	{ "no-pin", 0, 0, G_OPTION_ARG_NONE, &given.no_pin,
	  "Keep no mount busy; deleted files then lose their names", NULL },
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

/* Takes a folder, or a path as /proc/PID/cgroup shows it. */
static void set_cgroup(struct profctl_options *settings)
{
	g_autofree char *marker = g_build_filename(given.cgroup, "cgroup.controllers", NULL);
	bool is_hybrid = g_file_test(CGROUP_ROOT "/unified/cgroup.controllers", G_FILE_TEST_EXISTS);
	g_autofree char *mounted = g_build_filename(CGROUP_ROOT, is_hybrid ? "unified" : "",
						    given.cgroup, NULL);
	bool is_in_hierarchy = !g_file_test(marker, G_FILE_TEST_EXISTS) &&
			       g_file_test(mounted, G_FILE_TEST_IS_DIR);

	profctl_options_set_cgroup(settings, is_in_hierarchy ? mounted : given.cgroup);
}

static bool set_cpus(struct profctl_options *settings, GError **error)
{
	g_autoptr(GArray) cpus = value_parse_cpus(given.cpus, error);

	if (!cpus) {
		g_prefix_error(error, "--cpus: ");
		return false;
	}
	for (size_t i = 0; i < cpus->len; i++)
		profctl_options_add_cpu(settings, g_array_index(cpus, unsigned int, i));
	return true;
}

static bool set_scope(struct profctl_options *settings, GError **error)
{
	uint64_t pid = 0;

	if (given.pid && (given.system || given.cgroup || given.cpus))
		return error_usage(error, "--pid cannot go with --system, --cgroup or --cpus; "
					  "choose a process or the system");
	if (!value_parse_option("--pid", given.pid, value_parse_count, 1, INT32_MAX, NULL, &pid,
				error))
		return false;
	if (given.cgroup && !*given.cgroup)
		return error_usage(error,
				   "--cgroup: the path is empty; give one like system.slice");
	if (given.cgroup)
		set_cgroup(settings);
	else if (given.system || given.cpus)
		profctl_options_set_system(settings);
	else
		profctl_options_set_pid(settings, (pid_t)pid);
	return !given.cpus || !g_ascii_strcasecmp(given.cpus, "all") || set_cpus(settings, error);
}

static bool set_event(struct profctl_options *settings, GError **error)
{
	g_autofree char *name = g_ascii_strdown(given.event ?: "off-cpu", -1);

	if (given.event && given.off_cpu)
		return error_usage(error,
				   "a session measures one thing; give --event or --off-cpu");
	if (!given.event && !given.off_cpu)
		return true;
	if (!profctl_options_set_event(settings, g_strdelimit(g_strstrip(name), "_ ", '-')))
		return true;
	return error_usage(error,
			   "--event: unknown event '%s'; give cpu-time, off-cpu, cycles, "
			   "instructions, cache-misses, branch-misses, page-faults or "
			   "context-switches",
			   given.event);
}

static bool set_pace(struct profctl_options *settings, GError **error)
{
	uint32_t event = settings->init.event;
	bool is_hardware = event >= PROFCTL_EVENT_CYCLES && event <= PROFCTL_EVENT_BRANCH_MISSES;
	uint64_t rate = 0, period = 0;

	if (given.period && profctl_event_is_clock(event))
		return error_usage(error,
				   "--period is for a counted --event; for time, give --rate");
	if (given.rate && !profctl_event_is_clock(event))
		return error_usage(error, "--rate is for time; for %s, give --period",
				   profctl_event_name(event));
	if (!value_parse_option("--rate", given.rate, value_parse_rate, 1, PROFCTL_MAX_RATE, NULL,
				&rate, error) ||
	    !value_parse_option("--period", given.period, value_parse_count,
				is_hardware ? PROFCTL_MIN_HARDWARE_PERIOD : 1, PROFCTL_MAX_PERIOD,
				NULL, &period, error))
		return false;
	profctl_options_set_rate(settings, rate);
	profctl_options_set_period(settings, period);
	return true;
}

static bool set_sizes(struct profctl_options *settings, GError **error)
{
	uint64_t memory = 0, depth = 0, slice = 0;
	uint32_t bucket = 0;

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
	unsigned int flags = given.slice ? PROFCTL_OPTION_BY_TIME : 0;

	for (char **label = labels; *label; label++) {
		if (!label_flag(*label))
			return error_usage(error,
					   "--by: unknown label '%s'; give thread, cpu or time",
					   *label);
		flags |= label_flag(*label);
	}
	if (given.stacks || given.depth) {
		if (stacks == STACKS_NEVER)
			return error_usage(error, "--no-stacks cannot go with --stacks or --depth");
		flags |= PROFCTL_OPTION_STACKS;
	}
	flags |= given.kernel_verbose ? PROFCTL_OPTION_KERNEL_VERBOSE : 0;

	if (given.no_tables && (flags || given.bucket || given.only || given.ranges))
		return error_usage(error,
				   "--no-tables cannot go with --stacks, --kernel-verbose, --by, "
				   "--bucket, --only or --range, which all need tables");
	if (given.no_tables)
		flags |= PROFCTL_OPTION_NO_TABLES;
	else if (stacks == STACKS_IF_POSSIBLE)
		flags |= PROFCTL_OPTION_STACKS;
	flags |= given.hooks ? PROFCTL_OPTION_HOOKS : 0;
	flags |= given.no_pin ? PROFCTL_OPTION_NO_PIN : 0;
	profctl_options_set_flags(settings, flags);
	return true;
}

struct profctl_options *settings_get(enum stacks_default stacks, GError **error)
{
	g_autoptr(Settings) settings = profctl_options_new();

	if (!settings)
		g_error("out of memory");
	if (set_scope(settings, error) && set_event(settings, error) && set_pace(settings, error) &&
	    set_sizes(settings, error) && set_limits(settings, error) &&
	    set_flags(settings, stacks, error))
		return g_steal_pointer(&settings);
	return NULL;
}

bool settings_have_target(const struct profctl_options *settings)
{
	return settings->pid || !(settings->init.flags & PROFCTL_USER);
}
