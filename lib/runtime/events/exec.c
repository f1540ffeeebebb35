// SPDX-License-Identifier: MIT
/* Notes each program that is started. Inside libc these do not call one another, so all are here. */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "events/lifetime.h"
#include "events/objects.h"
#include "events/settings.h"

#define PRELOAD "LD_PRELOAD"

static const char *find_variable(char *const *environment, const char *name)
{
	size_t length = strlen(name);

	for (; environment && *environment; environment++) {
		if (!strncmp(*environment, name, length) && (*environment)[length] == '=')
			return *environment + length + 1;
	}
	return NULL;
}

static bool may_access(const char *path, int mode)
{
	int saved = errno;
	bool allowed = !syscall(SYS_faccessat, AT_FDCWD, path, mode);

	errno = saved;
	return allowed;
}

static enum journal_obstacle find_obstacle(char *const *environment)
{
	const char *folder = find_variable(environment, JOURNAL_FOLDER_VARIABLE);
	const char *libraries = find_variable(environment, PRELOAD);
	struct dl_find_object own;

	if (!folder || !libraries || !strstr(libraries, EVENTS_LIBRARY_PREFIX))
		return JOURNAL_NO_ENVIRONMENT;
	if (!_dl_find_object(find_obstacle, &own) && !may_access(own.dlfo_link_map->l_name, R_OK))
		return JOURNAL_NO_LIBRARIES;
	return may_access(folder, W_OK) ? JOURNAL_NO_OBSTACLE : JOURNAL_NO_FOLDER;
}

static struct journal_exec *add_exec(const char *path, char *const *environment, pid_t pid)
{
	struct journal_exec *exec = journal_add(sizeof(*exec));
	/*
	 * libc declares @path nonnull, so the compiler would drop the check below. Yet a NULL path
	 * is legal, and gives EFAULT.
	 */
	const char *volatile name = path;
	struct timespec now;

	if (!exec)
		return NULL;
	syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	exec->time_ns = now.tv_sec * 1000000000ULL + now.tv_nsec;
	exec->pid = pid;
	exec->path = journal_text(name ?: "");
	if (name && strchr(name, '/'))
		exec->file = objects_path_text(name);
	exec->obstacle = find_obstacle(environment);
	journal_publish(exec, JOURNAL_EXEC);
	return exec;
}

static struct journal_exec *before_exec(const char *path, char *const *environment)
{
	lifetime_set_state(JOURNAL_REPLACED);
	return add_exec(path, environment, getpid());
}

static int after_failure(struct journal_exec *exec, int result)
{
	if (exec)
		exec->pid = 0;
	lifetime_set_state(JOURNAL_RUNNING);
	return result;
}

int execve(const char *path, char *const argv[], char *const envp[])
{
	struct journal_exec *exec = before_exec(path, envp);

	return after_failure(exec, EVENTS_NEXT(execve)(path, argv, envp));
}

int execvpe(const char *file, char *const argv[], char *const envp[])
{
	struct journal_exec *exec = before_exec(file, envp);

	return after_failure(exec, EVENTS_NEXT(execvpe)(file, argv, envp));
}

int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
	struct journal_exec *exec = before_exec(*path ? path : argv[0], envp);

	return after_failure(exec, EVENTS_NEXT(execveat)(fd, path, argv, envp, flags));
}

int fexecve(int fd, char *const argv[], char *const envp[])
{
	struct journal_exec *exec = before_exec(argv[0], envp);

	return after_failure(exec, EVENTS_NEXT(fexecve)(fd, argv, envp));
}

int execv(const char *path, char *const argv[])
{
	struct journal_exec *exec = before_exec(path, environ);

	return after_failure(exec, EVENTS_NEXT(execv)(path, argv));
}

int execvp(const char *file, char *const argv[])
{
	struct journal_exec *exec = before_exec(file, environ);

	return after_failure(exec, EVENTS_NEXT(execvp)(file, argv));
}

static size_t count_arguments(const char *first, va_list arguments)
{
	size_t count = 0;
	va_list rest;

	va_copy(rest, arguments);
	for (const char *next = first; next; next = va_arg(rest, const char *))
		count++;
	va_end(rest);
	return count;
}

static int exec_list(typeof(execve) *run, const char *path, const char *first, va_list rest,
		     bool has_environment)
{
	size_t count = count_arguments(first, rest);
	char *argv[count + 1];

	argv[0] = (char *)first;
	for (size_t i = 1; i <= count; i++)
		argv[i] = va_arg(rest, char *);
	return run(path, argv, has_environment ? va_arg(rest, char **) : environ);
}

int execl(const char *path, const char *arg, ...)
{
	va_list rest;
	int result;

	va_start(rest, arg);
	result = exec_list(execve, path, arg, rest, false);
	va_end(rest);
	return result;
}

int execle(const char *path, const char *arg, ...)
{
	va_list rest;
	int result;

	va_start(rest, arg);
	result = exec_list(execve, path, arg, rest, true);
	va_end(rest);
	return result;
}

int execlp(const char *file, const char *arg, ...)
{
	va_list rest;
	int result;

	va_start(rest, arg);
	result = exec_list(execvpe, file, arg, rest, false);
	va_end(rest);
	return result;
}

static int spawn(typeof(posix_spawn) *next, pid_t *pid, const char *path,
		 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
		 char *const argv[], char *const envp[])
{
	/*
	 * libprofctl starts its helper from a vfork child. That helper is not the program's, so it
	 * is not noted.
	 */
	struct journal_exec *exec = journal_is_own(journal_open()) ? add_exec(path, envp, 0) : NULL;
	pid_t child;
	int failure = next(&child, path, actions, attributes, argv, envp);

	if (!failure && exec)
		exec->pid = child;
	if (!failure && pid)
		*pid = child;
	return failure;
}

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,
		const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
	return spawn(EVENTS_NEXT(posix_spawn), pid, path, file_actions, attrp, argv, envp);
}

int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *file_actions,
		 const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
	return spawn(EVENTS_NEXT(posix_spawnp), pid, file, file_actions, attrp, argv, envp);
}

/* A shell that the collectors get into tells of what it starts in turn. */
static void before_shell(const char *command)
{
	if (command && find_obstacle(environ))
		add_exec("sh", environ, (pid_t)JOURNAL_SOME_PID);
}

int system(const char *command)
{
	before_shell(command);
	return EVENTS_NEXT(system)(command);
}

FILE *popen(const char *command, const char *modes)
{
	before_shell(command);
	return EVENTS_NEXT(popen)(command, modes);
}
