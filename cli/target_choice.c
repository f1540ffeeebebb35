// SPDX-License-Identifier: MIT
#include "target_choice.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/option.h"
#include "base/value.h"
#include "capture/refusal.h"
#include "cli.h"
#include "kmod/policy.h"
#include "target/targets.h"

static struct {
	gboolean system;
	char *pids, *trees, *unit, *cgroup, *cpus;
	char **names;
} given;

const GOptionEntry target_choice_options[] = {
	{ "system", 'a', 0, G_OPTION_ARG_NONE, &given.system, "Profile everything on every CPU",
	  NULL },
	{ "pid", 'p', OPTION_LIST, G_OPTION_ARG_FILENAME, &given.pids,
	  "Profile processes, their threads and their later children", "PID,..." },
	{ "tree", 0, OPTION_LIST, G_OPTION_ARG_FILENAME, &given.trees,
	  "Profile processes with all their descendants, present and later", "PID,..." },
	{ "name", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.names,
	  "Profile processes of this name, now and later; * and ? are wildcards", "PATTERN" },
	{ "unit", 0, 0, G_OPTION_ARG_FILENAME, &given.unit, "Profile a systemd unit", "NAME" },
	{ "cgroup", 0, 0, G_OPTION_ARG_FILENAME, &given.cgroup,
	  "Profile a cgroup and those below it", "PATH" },
	{ "cpus", 0, OPTION_LIST, G_OPTION_ARG_FILENAME, &given.cpus,
	  "Profile the system or cgroup on these CPUs only, as 0-3,8", "LIST" },
	G_OPTION_ENTRY_NULL,
};

bool target_choice_is_processes(void)
{
	return given.pids || given.trees || given.names;
}

static bool is_machine_or_part(void)
{
	return given.system || given.unit || given.cgroup || given.cpus;
}

bool target_choice_given(void)
{
	return target_choice_is_processes() || is_machine_or_part();
}

/* Takes a folder, or a path as /proc/PID/cgroup shows it. */
static bool set_cgroup(struct profctl_options *settings, GError **error)
{
	g_autofree char *marker = g_build_filename(given.cgroup, "cgroup.controllers", NULL);
	g_autofree char *mounted = g_build_filename(targets_cgroup_root(), given.cgroup, NULL);
	bool is_in_hierarchy = !g_file_test(marker, G_FILE_TEST_EXISTS) &&
			       g_file_test(mounted, G_FILE_TEST_IS_DIR);

	if (!*given.cgroup)
		return error_usage(error,
				   "--cgroup: the path is empty; give one like system.slice");
	profctl_options_set_cgroup(settings, is_in_hierarchy ? mounted : given.cgroup);
	return true;
}

static bool set_unit(struct profctl_options *settings, GError **error)
{
	g_autofree char *folder = NULL;

	if (given.cgroup)
		return error_usage(error, "--unit and --cgroup each choose a cgroup; give one");
	if (!*given.unit)
		return error_usage(error, "--unit: the name is empty; give one like nginx.service");
	folder = targets_find_unit(given.unit, error);
	if (folder)
		profctl_options_set_cgroup(settings, folder);
	return folder;
}

static bool set_cpus(struct profctl_options *settings, GError **error)
{
	g_autoptr(GArray) cpus = NULL;

	if (!given.cpus || !g_ascii_strcasecmp(given.cpus, "all"))
		return true;
	cpus = value_parse_cpus(given.cpus, error);
	if (!cpus) {
		g_prefix_error(error, "--cpus: ");
		return false;
	}
	for (size_t i = 0; i < cpus->len; i++)
		profctl_options_add_cpu(settings, g_array_index(cpus, unsigned int, i));
	return true;
}

/* Spaces and lines part them too, as in "$(pgrep nginx)". */
static bool add_pids(struct profctl_options *settings, const char *option, const char *list,
		     uint32_t flags, GError **error)
{
	g_auto(GStrv) words = list ? g_regex_split_simple("[\\s,]+(?=[^\\s,])", list, 0, 0) : NULL;

	if (list && !*list)
		return error_usage(error, "%s: the list is empty; give a process's number", option);
	for (char **word = words; word && *word; word++) {
		uint64_t pid;

		if (!**word)
			continue;
		if (!value_parse_option(option, *word, value_parse_count, 1, INT32_MAX, NULL, &pid,
					error))
			return false;
		if (!targets_add_pid(settings, (pid_t)pid, flags))
			return error_usage(
				error,
				"%s: there can be at most %d; try --tree, --name or --cgroup",
				option, PROFCTL_MAX_TARGETS);
	}
	return true;
}

static bool add_name(struct profctl_options *settings, const char *pattern, GError **error)
{
	g_auto(GStrv) found = NULL;
	bool fits;

	if (!*pattern || (strchr(pattern, '/') && g_path_is_absolute(pattern)))
		return error_usage(
			error,
			"--name: '%s' is no name of a process; give one like nginx, as 'ps -e' shows it",
			pattern);
	found = targets_find_names(pattern);
	fits = targets_add_name(settings, pattern);
	if (!*found)
		cli_message(
			"no process matches the name '%s' yet; those that start later are followed",
			pattern);
	for (char **name = found; fits && *name; name++) {
		if (profctl_policy_comm_matches(pattern, *name))
			continue;
		cli_message("no process has the name '%s'; following '%s' too", pattern, *name);
		fits = targets_add_name(settings, *name);
	}
	return fits || error_usage(error, "--name: the names exceed %d bytes; use wildcards",
				   PROFCTL_MAX_NAMES_SIZE);
}

static bool check_pids(const struct profctl_options *settings, GError **error)
{
	for (uint32_t i = 0; i < settings->init.nr_targets; i++) {
		pid_t pid = (pid_t)settings->targets[i].pid;
		int fd = (int)syscall(SYS_pidfd_open, pid, 0);

		if (fd < 0)
			return refusal_of_process(errno, pid, error);
		close(fd);
	}
	return true;
}

static bool set_processes(struct profctl_options *settings, GError **error)
{
	struct profctl_init *init = &settings->init;

	if (is_machine_or_part())
		return error_usage(
			error,
			"%s cannot go with --system, --unit, --cgroup or --cpus; choose processes or the system",
			given.pids  ? "--pid" :
			given.trees ? "--tree" :
				      "--name");
	if (!add_pids(settings, "--pid", given.pids, 0, error) ||
	    !add_pids(settings, "--tree", given.trees, PROFCTL_TARGET_TREE, error))
		return false;
	for (char **name = given.names; name && *name; name++) {
		if (!add_name(settings, *name, error))
			return false;
	}
	/* One process needs no list, which older kernel modules would refuse. */
	if (!profctl_policy_has_more_targets(settings->targets, init->nr_targets, init->names_size))
		init->nr_targets = 0;
	return check_pids(settings, error);
}

bool target_choice_set(struct profctl_options *settings, GError **error)
{
	if (target_choice_is_processes())
		return set_processes(settings, error);
	if (is_machine_or_part())
		profctl_options_set_system(settings);
	if (given.unit ? !set_unit(settings, error) : given.cgroup && !set_cgroup(settings, error))
		return false;
	return set_cpus(settings, error);
}
