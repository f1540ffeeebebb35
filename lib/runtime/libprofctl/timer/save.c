// SPDX-License-Identifier: MIT
/* Saving timers. The profctl program turns a snapshot into the format that was asked for. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/sendfile.h>

#include <profctl.h>

#include "libprofctl/fail.h"
#include "libprofctl/helper.h"
#include "libprofctl/placeholders.h"
#include "libprofctl/timer/process.h"
#include "libprofctl/timer/snapshot.h"

#define PATH_VARIABLE "PROFCTL_TIMERS"

static struct timer_process *const process = &profctl_timer_process;

/* As they were when the program started, since it may change both. */
static char *exit_pattern, *exit_folder;

__attribute__((constructor(101))) static void find_exit_path(void)
{
	const char *pattern = secure_getenv(PATH_VARIABLE);

	if (!pattern || !*pattern)
		return;
	exit_pattern = strdup(pattern);
	if (*pattern != '/' && strcmp(pattern, "-") != 0)
		exit_folder = get_current_dir_name();
}

/* Where the ending of a file's name starts, or the end if it has none. */
static const char *find_ending(const char *path)
{
	const char *name = basename(path), *dot = strrchr(name, '.');

	if (!dot || dot == name)
		return name + strlen(name);
	return dot - name > 3 && !strcasecmp(dot - 3, ".pb.gz") ? dot - 3 : dot;
}

/* With @apart, processes that the pattern would give one file get a number before its ending. */
static char *make_path(const char *folder, const char *pattern, bool apart)
{
	const char *ending = find_ending(pattern);
	struct timers_process who = { .rank = -1 };
	char *text = NULL;
	size_t size;
	FILE *path = open_memstream(&text, &size);

	if (!path)
		return NULL;
	profctl_timer_lock();
	if (strchr(pattern, '%'))
		profctl_timer_process_begin();
	if (process->record)
		who = *process->record;
	profctl_timer_unlock();

	if (folder)
		fprintf(path, "%s/", folder);
	profctl_placeholders_expand(path, pattern, ending - pattern, who.rank, who.host);
	apart = apart && !strstr(pattern, "%p") && strcmp(pattern, "-") != 0 &&
		strncmp(pattern, "/dev/std", strlen("/dev/std")) != 0 &&
		strcmp(pattern, "/dev/null") != 0;
	if (apart && who.rank > 0 && !strstr(pattern, "%r"))
		fprintf(path, ".%d", who.rank);
	if (apart && process->forked_at && (who.rank >= 0 || !strstr(pattern, "%r")))
		fprintf(path, ".%d", getpid());
	profctl_placeholders_expand(path, ending, strlen(ending), who.rank, who.host);
	return fclose(path) ? NULL : text;
}

/* The program has had each warning already. */
static int convert(FILE *snapshot, const char *path)
{
	char *output = profctl_placeholders_escape(path);
	char *argv[] = { "profctl", "report", "timers", PROFCTL_HELPER_FILE, "--quiet", "--top=all",
			 "-o",	    output,   NULL };
	int result;

	if (!strcmp(path, "-"))
		fflush(stdout);
	result = output ? profctl_helper_run(fileno(snapshot), argv) : -1;
	free_keeping_errno(output);
	return result;
}

int profctl_timers_save(const char *path)
{
	char *expanded = make_path(NULL, path ?: "-", false);
	FILE *snapshot = expanded ? profctl_timer_snapshot() : NULL;
	int result = snapshot ? convert(snapshot, expanded) : -1, cause = errno;

	if (snapshot)
		fclose(snapshot);
	free(expanded);
	errno = cause;
	return result;
}

int profctl_timers_print(void)
{
	return profctl_timers_save(NULL);
}

/* Under a new name that starts with @start, which is left in @path. */
static bool keep_as(FILE *snapshot, const char *start, char path[PATH_MAX])
{
	off_t offset = 0;
	ssize_t sent;
	int fd;

	snprintf(path, PATH_MAX, "%s.XXXXXX.raw", start);
	fd = mkostemps(path, strlen(".raw"), O_CLOEXEC);
	if (fd < 0)
		return false;
	do {
		sent = sendfile(fd, fileno(snapshot), &offset, INT_MAX);
	} while (sent > 0);
	if (!close(fd) && !sent)
		return true;
	unlink(path);
	return false;
}

/* The run may have taken days, and there is no caller to try again. */
static void rescue(FILE *snapshot, const char *path, int cause)
{
	char kept[PATH_MAX];

	fprintf(stderr, "profctl: cannot write the timers to %s%s%s\n", path,
		cause == EIO ? "" : ": ",
		cause == EIO	? "" :
		cause == ENOPKG ? "the profctl program is not on PATH" :
				  strerror(cause));
	if (snapshot && ((*path == '/' && keep_as(snapshot, path, kept)) ||
			 keep_as(snapshot, P_tmpdir "/profctl-timers", kept)))
		fprintf(stderr,
			"profctl: they are kept; read them with 'profctl report timers %s'\n",
			kept);
}

void profctl_timer_save_at_exit(void)
{
	char *path = exit_pattern ? make_path(exit_folder, exit_pattern, true) : NULL;
	FILE *snapshot = path ? profctl_timer_snapshot() : NULL;

	if (exit_pattern && (!snapshot || convert(snapshot, path)))
		rescue(snapshot, path ?: exit_pattern, errno);
	if (snapshot)
		fclose(snapshot);
	free(path);
}
