// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "libprofctl/device.h"
#include "libprofctl/fail.h"
#include "libprofctl/helper.h"
#include "libprofctl/placeholders.h"

struct profctl_session {
	int fd;
	/* The process in which profctl_session_free() ends the session, or 0. */
	pid_t owner;
};

static struct profctl_session *connect_to_module(void)
{
	struct profctl_session *session = malloc(sizeof(*session));
	struct profctl_version version;

	if (!session)
		return NULL;
	session->owner = getpid();
	session->fd = profctl_device_open(&version);
	if (session->fd >= 0)
		return session;
	free(session);
	return NULL;
}

static bool join_recorder(struct profctl_session *session, const struct profctl_options *options)
{
	const char *name = secure_getenv(PROFCTL_SESSION_VARIABLE);
	bool is_self = options->init.flags & PROFCTL_USER && !options->pid;

	if (!name || !is_self || options->init.name[0] ||
	    profctl_device_attach(session->fd, 0, name))
		return false;
	session->owner = 0;
	return true;
}

static int create(struct profctl_session *session, const struct profctl_options *options)
{
	char *loader[] = { "profctl", "loader", PROFCTL_HELPER_SESSION, NULL };
	int target;

	if (profctl_device_open_target(options, &target) ||
	    profctl_device_init(session->fd, options, target))
		return -1;
	return options->init.flags & PROFCTL_STACKS ? profctl_helper_run(session->fd, loader) : 0;
}

static struct profctl_session *init(const struct profctl_options *options)
{
	struct profctl_session *session = connect_to_module();

	if (!session || join_recorder(session, options) || !create(session, options))
		return session;
	profctl_session_free(session);
	return NULL;
}

struct profctl_session *profctl_session_init(const struct profctl_options *options)
{
	struct profctl_options *defaults;
	struct profctl_session *session;

	if (options)
		return init(options);
	defaults = profctl_options_new();
	session = defaults ? init(defaults) : NULL;
	profctl_options_free(defaults);
	return session;
}

struct profctl_session *profctl_session_open(const char *name)
{
	struct profctl_session *session = connect_to_module();

	if (!session || !profctl_device_attach(session->fd, 0, name ? name : ""))
		return session;
	profctl_session_close(session);
	return NULL;
}

static int call(struct profctl_session *session, unsigned int request)
{
	return session ? profctl_device_call(session->fd, request, 0) : fail_with(EINVAL);
}

int profctl_session_on(struct profctl_session *session)
{
	return call(session, PROFCTL_IOC_ON);
}

int profctl_session_off(struct profctl_session *session)
{
	return call(session, PROFCTL_IOC_OFF);
}

int profctl_session_clear(struct profctl_session *session)
{
	return call(session, PROFCTL_IOC_CLEAR);
}

static int run_dump(int session_fd, const char *path, unsigned int flags)
{
	char *output = profctl_placeholders_escape(path);
	char *clear = flags & PROFCTL_SESSION_DUMP_CLEAR ? "--clear" : NULL;
	char *argv[] = { "profctl", "dump", PROFCTL_HELPER_SESSION, "-o", output, clear, NULL };
	int result = output ? profctl_helper_run(session_fd, argv) : -1;

	free_keeping_errno(output);
	return result;
}

int profctl_session_dump(struct profctl_session *session, const char *path, unsigned int flags)
{
	struct profctl_status status;

	if (!session || flags & ~PROFCTL_SESSION_DUMP_CLEAR)
		return fail_with(EINVAL);
	if (profctl_device_status(session->fd, &status))
		return -1;
	return run_dump(session->fd, path ?: "-", flags);
}

void profctl_session_free(struct profctl_session *session)
{
	int cause = errno;

	if (session && session->owner == getpid())
		call(session, PROFCTL_IOC_FREE);
	errno = cause;
	profctl_session_close(session);
}

void profctl_session_close(struct profctl_session *session)
{
	if (!session)
		return;
	close_keeping_errno(session->fd);
	free(session);
}
