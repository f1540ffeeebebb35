// SPDX-License-Identifier: MIT
#include "capture/session.h"

#include <errno.h>
#include <unistd.h>

#include "base/progress.h"
#include "capture/capture.h"
#include "capture/history.h"
#include "capture/loader.h"
#include "capture/modprobe.h"
#include "capture/refusal.h"
#include "libprofctl/device.h"

#define BUSY_PATIENCE_US 5000000
#define BUSY_RETRY_US 20000
#define MAX_SETTLING_ROUNDS 16

const char *session_default_name(void)
{
	const char *name = g_getenv(PROFCTL_SESSION_VARIABLE);

	return name && *name ? name : "default";
}

static int open_module(uint32_t module, void *data)
{
	const struct session *session = data;

	return profctl_device_call(session->fd, PROFCTL_IOC_OPEN_MODULE, module);
}

static bool find_symbol(struct profctl_symbol *symbol, void *data)
{
	const struct session *session = data;

	return !profctl_device_symbol(session->fd, symbol->module, symbol->offset, symbol);
}

static struct session *session_new(int fd, const struct profctl_version *version)
{
	struct session *session = g_new(struct session, 1);

	*session = (struct session){
		.fd = fd,
		.version = *version,
		.source = { open_module, find_symbol, session },
	};
	return session;
}

static struct session *open_device(bool may_load, GError **error)
{
	struct profctl_version version;
	int fd = profctl_device_open(&version);

	if (fd < 0 && errno == ENODEV && may_load) {
		if (!modprobe_load(error))
			return NULL;
		fd = profctl_device_open(&version);
	}
	if (fd < 0) {
		refusal_of_device(errno, &version, error);
		return NULL;
	}
	return session_new(fd, &version);
}

struct session *session_connect(GError **error)
{
	return open_device(true, error);
}

bool session_init(struct session *session, const struct profctl_options *wanted, GError **error)
{
	struct profctl_options possible = *wanted, *options = &possible;
	int target;

	if (!(session->version.features & PROFCTL_FEATURE_RECIPES))
		options->init.flags &= ~PROFCTL_RECIPES;
	if (!(session->version.features & PROFCTL_FEATURE_DESCRIPTIONS))
		options->init.flags &= ~(PROFCTL_DESCRIBE | PROFCTL_ARGUMENTS);
	session->refusal = 0;
	if (profctl_options_list_targets(options) &&
	    !(session->version.features & PROFCTL_FEATURE_TARGETS))
		return refusal_of_feature("--tree, --name or a list of processes", error);
	if (options->init.event == PROFCTL_EVENT_WALL_TIME &&
	    !(session->version.features & PROFCTL_FEATURE_WALL_TIME))
		return refusal_of_feature("--wall", error);
	if (options->init.history_ns && !(session->version.features & PROFCTL_FEATURE_HISTORY))
		return refusal_of_feature("--history", error);
	if (options->init.flags & PROFCTL_DATA &&
	    !(session->version.features & PROFCTL_FEATURE_DATA))
		return refusal_of_feature("--data", error);
	if (profctl_device_open_target(options, &target)) {
		session->refusal = errno;
		return refusal_of_target(errno, options, error);
	}
	if (profctl_device_init(session->fd, options, target)) {
		session->refusal = errno;
		return refusal_of_init(errno, options, error);
	}
	session->is_bound = options->init.flags & PROFCTL_BOUND;
	return true;
}

bool session_init_with_kernel_detail(struct session *session, const struct profctl_options *options,
				     GError **error)
{
	struct profctl_options detailed = *options;

	detailed.init.flags |= PROFCTL_VERBOSE;
	if (options->init.flags & PROFCTL_USEKP && !(options->init.flags & PROFCTL_VERBOSE) &&
	    session_init(session, &detailed, NULL))
		return true;
	return session_init(session, options, error);
}

static struct session *attach(uint32_t id, const char *name, GError **error)
{
	g_autoptr(Session) session = open_device(false, error);

	if (!session)
		return NULL;
	if (profctl_device_attach(session->fd, id, name)) {
		if (name)
			refusal_of_attach(errno, name, error);
		else if (errno == ENOENT)
			error_fail(error, "there is no session #%u; 'profctl status' lists them",
				   id);
		else
			refusal_of_verb(errno, "reach", error);
		return NULL;
	}
	/*
	 * If the session's target started this process, take it out of the profile. Else this does
	 * nothing.
	 */
	profctl_device_call(session->fd, PROFCTL_IOC_LEAVE, 0);
	return g_steal_pointer(&session);
}

struct session *session_attach(const char *name, GError **error)
{
	return attach(0, name, error);
}

struct session *session_attach_id(uint32_t id, GError **error)
{
	return attach(id, NULL, error);
}

struct session *session_adopt(int fd, GError **error)
{
	struct profctl_version version;

	if (profctl_device_check_version(fd, &version)) {
		refusal_of_device(errno, &version, error);
		return NULL;
	}
	return session_new(fd, &version);
}

void session_close(struct session *session)
{
	if (!session)
		return;
	close(session->fd);
	g_free(session);
}

/*
 * Retries while another process holds a snapshot: for a few seconds, or without limit for a bound
 * session, whose ticks would be lost when this process exits.
 */
static bool call(struct session *session, unsigned int request, unsigned long argument,
		 const char *action, GError **error)
{
	gint64 deadline = g_get_monotonic_time() + BUSY_PATIENCE_US;
	int cause;

	for (;;) {
		cause = profctl_device_call(session->fd, request, argument) < 0 ? errno : 0;
		if (cause != EBUSY || progress_is_cancelled() ||
		    (!session->is_bound && g_get_monotonic_time() > deadline))
			break;
		progress_update("Waiting for another dump to end");
		g_usleep(BUSY_RETRY_US);
	}
	progress_clear();
	return !cause || refusal_of_verb(cause, action, error);
}

bool session_switch(struct session *session, bool on, bool *was_on, GError **error)
{
	int previous = profctl_device_call(session->fd, on ? PROFCTL_IOC_ON : PROFCTL_IOC_OFF, 0);

	if (was_on)
		*was_on = previous > 0;
	return previous >= 0 || refusal_of_verb(errno, on ? "start" : "stop", error);
}

bool session_clear(struct session *session, GError **error)
{
	return call(session, PROFCTL_IOC_CLEAR, 0, "clear", error);
}

bool session_destroy(struct session *session, GError **error)
{
	return call(session, PROFCTL_IOC_FREE, 0, "free", error);
}

bool session_status(struct session *session, struct profctl_status *status, GError **error)
{
	return !profctl_device_status(session->fd, status) || refusal_of_verb(errno, "read", error);
}

static struct dump *read_dump(struct session *session, uint32_t flags, GError **error)
{
	size_t length;
	void *records = profctl_device_dump(session->fd, flags, &length);

	if (records)
		return dump_parse(records, length, error);
	refusal_of_verb(errno, "dump", error);
	return NULL;
}

struct dump *session_modules(struct session *session, GError **error)
{
	return read_dump(session, PROFCTL_DUMP_MODULES, error);
}

static void point_at(GBytes *bytes, __u64 *address, __u64 *length)
{
	*address = bytes ? (uintptr_t)g_bytes_get_data(bytes, NULL) : 0;
	*length = bytes ? g_bytes_get_size(bytes) : 0;
}

int session_load_table(struct session *session, uint32_t module, const struct code_tables *tables)
{
	struct profctl_load_table load = { .module = module };

	point_at(tables->unwind, &load.table, &load.length);
	point_at(tables->recipe, &load.recipe, &load.recipe_length);
	point_at(tables->operands, &load.operands, &load.operands_length);
	return profctl_device_load_table(session->fd, load) ? errno : 0;
}

/* The stacks of open waits are walked only now, and may want unwind tables. */
static bool settle(struct session *session, GError **error)
{
	bool has_more = session->version.features & PROFCTL_FEATURE_WALL_TIME;

	for (int round = 0; round < MAX_SETTLING_ROUNDS; round++) {
		has_more = has_more && profctl_device_call(session->fd, PROFCTL_IOC_SETTLE, 0) > 0;
		if (!loader_serve(session, error))
			return false;
		if (!has_more)
			break;
	}
	return true;
}

static struct profile *read_snapshot(struct session *session, const struct span *span,
				     GError **error)
{
	g_autoptr(Dump) dump = read_dump(session, span ? PROFCTL_DUMP_HISTORY : 0, error);
	g_autofree char *held_from = NULL;
	struct profile *profile;
	bool is_short = false;

	if (!dump || (span && !history_apply(dump, span, &is_short, error)))
		return NULL;
	/* Without its slices, a profile has no times. */
	if (!span && dump->status.history_ns)
		dump->status.slice_ns = 0;
	profile = capture_profile(dump, &session->source, error);
	if (!profile || !is_short)
		return profile;
	held_from = date_format((int64_t)profile->start_ns, "%T %Z");
	profile_add_note(profile, NOTE_WARNING, NULL,
			 "The history reaches back only to %s; for more, start again with more %s.",
			 held_from,
			 dump->status.state & PROFCTL_STATE_SHORT_HISTORY ? "--memory" :
									    "--history");
	return profile;
}

struct profile *session_snapshot(struct session *session, GError **error)
{
	return session_snapshot_history(session, NULL, error);
}

struct profile *session_snapshot_history(struct session *session, const struct span *span,
					 GError **error)
{
	g_autofree char *engine = NULL;
	struct profile *profile;

	if (!settle(session, error) || !call(session, PROFCTL_IOC_SNAPSHOT, 0, "dump", error))
		return NULL;
	profile = read_snapshot(session, span, error);
	if (!profile) {
		session_release(session, false, NULL);
		return NULL;
	}
	engine = g_strdup_printf(PROFILE_ENGINE_MODULE " %.*s",
				 (int)sizeof(session->version.release), session->version.release);
	profile->engine = profile_string(profile, engine);
	return profile;
}

bool session_release(struct session *session, bool discard, GError **error)
{
	return call(session, PROFCTL_IOC_ACK, discard ? PROFCTL_ACK_DISCARD : PROFCTL_ACK_KEEP,
		    "clear", error);
}
