// SPDX-License-Identifier: MIT
/*
 * A child cloned without an exit signal raises no SIGCHLD and is hidden from wait(), but exec makes
 * it an ordinary child again. So a hidden go-between, which never execs, starts the program and
 * waits for it. Like the child of posix_spawn(), it borrows the memory of the suspended thread, so
 * a large program pays nothing for page tables.
 */
#include "libprofctl/helper.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "journal/format.h"
#include "libprofctl/device.h"
#include "libprofctl/fail.h"

#define STACK_SIZE (256UL << 10)

/* As in PROFCTL_HELPER_SESSION. */
#define SESSION_FD 3

struct job {
	int session_fd;
	char *const *argv;
	char **environment;
	posix_spawnattr_t attributes;
};

static int spawn(const struct job *job, pid_t *pid)
{
	/* A set-user-ID program must not run what its caller's environment names. */
	if (getauxval(AT_SECURE))
		return posix_spawn(pid, BINDIR "/profctl", NULL, &job->attributes, job->argv,
				   (char *[]){ NULL });
	if (!posix_spawnp(pid, "profctl", NULL, &job->attributes, job->argv, job->environment))
		return 0;
	return posix_spawn(pid, BINDIR "/profctl", NULL, &job->attributes, job->argv,
			   job->environment);
}

/* The exit status is 0 or an errno value. */
static int go_between(void *argument)
{
	const struct job *job = argument;
	int cause, status;
	pid_t pid;

	profctl_device_call(job->session_fd, PROFCTL_IOC_LEAVE, 0);
	signal(SIGCHLD, SIG_DFL);
	if (dup2(job->session_fd, SESSION_FD) < 0 || fcntl(SESSION_FD, F_SETFD, 0))
		return errno;
	closefrom(SESSION_FD + 1);

	cause = spawn(job, &pid);
	if (cause)
		return cause == ENOENT ? ENOPKG : cause;
	if (waitpid(pid, &status, 0) < 0)
		return errno;
	/* The open file is shared, so the program's death did not end its snapshot. */
	if (WIFSIGNALED(status))
		profctl_device_call(SESSION_FD, PROFCTL_IOC_ACK, PROFCTL_ACK_KEEP);
	return status ? EIO : 0;
}

static int run_hidden(struct job *job)
{
	char *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	int cause, status;
	pid_t pid;

	if (stack == MAP_FAILED)
		return errno;
	pid = __clone(go_between, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK, job);
	if (pid < 0 || waitpid(pid, &status, __WCLONE) < 0)
		cause = errno;
	else
		cause = WIFEXITED(status) ? WEXITSTATUS(status) : EIO;
	munmap(stack, STACK_SIZE);
	return cause;
}

/* Without the way to record's journals, so that the helper adds no events to the profile. */
static char **copy_environment(void)
{
	static const char journals[] = JOURNAL_FOLDER_VARIABLE "=";
	size_t count = 0, kept = 0;
	char **copy;

	while (environ && environ[count])
		count++;
	copy = calloc(count + 1, sizeof(*copy));
	for (size_t i = 0; copy && i < count; i++) {
		if (strncmp(environ[i], journals, strlen(journals)) != 0)
			copy[kept++] = environ[i];
	}
	return copy;
}

int profctl_helper_run(int session_fd, char *const argv[])
{
	struct job job = { .session_fd = session_fd,
			   .argv = argv,
			   .environment = copy_environment() };
	sigset_t all, none, previous;
	int cause, cancel_state;

	if (!job.environment)
		return fail_with(ENOMEM);
	sigfillset(&all);
	sigemptyset(&none);
	posix_spawnattr_init(&job.attributes);
	posix_spawnattr_setsigmask(&job.attributes, &none);
	posix_spawnattr_setflags(&job.attributes, POSIX_SPAWN_SETSIGMASK);

	/* Neither the caller's handlers nor its cancellation may run in the go-between. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	cause = run_hidden(&job);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	pthread_setcancelstate(cancel_state, NULL);

	posix_spawnattr_destroy(&job.attributes);
	free(job.environment);
	return cause ? fail_with(cause) : 0;
}
