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
#include "profile/merge.h"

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

static bool init_one(struct session *session, const struct profctl_options *wanted, GError **error)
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
	if (options->init.event == PROFCTL_EVENT_PMU &&
	    !(session->version.features & PROFCTL_FEATURE_PMU))
		return refusal_of_feature(options->init.pmu_event.name, error);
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

/* The session of a further event is found by its name, which has the number of the first one's. */
static void name_further(char name[PROFCTL_NAME_SIZE], unsigned int index, uint32_t first)
{
	g_snprintf(memset(name, 0, PROFCTL_NAME_SIZE), PROFCTL_NAME_SIZE, "event-%u-of-%u",
		   index + 1, first);
}

static bool init_further(struct session *session, struct profctl_options options, GError **error)
{
	struct profctl_status first;

	if (!session_status(session, &first, error))
		return false;
	for (unsigned int i = 1; i < options.nr_events; i++) {
		g_autoptr(Session) next = open_device(false, error);

		profctl_options_choose_event(&options, &options.events[i]);
		name_further(options.init.name, i, first.id);
		if (!next || !init_one(next, &options, error))
			return false;
		session->further = g_steal_pointer(&next);
		session = session->further;
	}
	return true;
}

bool session_init(struct session *session, const struct profctl_options *wanted, GError **error)
{
	if (!init_one(session, wanted, error))
		return false;
	if (wanted->nr_events < 2 || init_further(session, *wanted, error))
		return true;
	session_destroy(session, NULL);
	return false;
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

static struct session *attach_one(uint32_t id, const char *name, GError **error)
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

static struct session *attach(uint32_t id, const char *name, GError **error)
{
	struct session *session = attach_one(id, name, error), *last = session;
	char further[PROFCTL_NAME_SIZE];
	struct profctl_status first;

	if (!session || !session_status(session, &first, NULL))
		return session;
	for (unsigned int i = 1; last && i < PROFCTL_MAX_EVENTS; i++, last = last->further) {
		name_further(further, i, first.id);
		last->further = attach_one(0, further, NULL);
	}
	return session;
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
	session_close(session->further);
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

/* A failure with one event's session does not keep the others from being called. */
static bool call_all(struct session *session, unsigned int request, unsigned long argument,
		     const char *action, GError **error)
{
	bool is_done = call(session, request, argument, action, error);

	while ((session = session->further))
		is_done &= call(session, request, argument, action, is_done ? error : NULL);
	return is_done;
}

bool session_switch(struct session *session, bool on, bool *was_on, GError **error)
{
	unsigned int request = on ? PROFCTL_IOC_ON : PROFCTL_IOC_OFF;
	int previous = profctl_device_call(session->fd, request, 0);
	const char *action = on ? "start" : "stop";

	if (was_on)
		*was_on = previous > 0;
	if (previous < 0)
		return refusal_of_verb(errno, action, error);
	return !session->further || call_all(session->further, request, 0, action, error);
}

bool session_clear(struct session *session, GError **error)
{
	return call_all(session, PROFCTL_IOC_CLEAR, 0, "clear", error);
}

bool session_destroy(struct session *session, GError **error)
{
	bool is_freed = call_all(session, PROFCTL_IOC_FREE, 0, "free", error);

	g_clear_pointer(&session->further, session_close);
	return is_freed;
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

static bool settle_all(struct session *session, GError **error)
{
	return settle(session, error) && (!session->further || settle_all(session->further, error));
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

/* All are frozen before any is read, so that they cover the same time. */
static struct profile *snapshot_all(struct session *session, const struct span *span,
				    GError **error)
{
	g_autoptr(Profile) profile = NULL;

	if (!settle_all(session, error) ||
	    !call_all(session, PROFCTL_IOC_SNAPSHOT, 0, "dump", error))
		return NULL;
	profile = read_snapshot(session, span, error);
	while (profile && (session = session->further)) {
		g_autoptr(Profile) other = read_snapshot(session, span, error);

		if (!other)
			return NULL;
		profile_join_event(profile, other);
	}
	return g_steal_pointer(&profile);
}

struct profile *session_snapshot_history(struct session *session, const struct span *span,
					 GError **error)
{
	struct profile *profile = snapshot_all(session, span, error);
	g_autofree char *engine = NULL;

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
	return call_all(session, PROFCTL_IOC_ACK, discard ? PROFCTL_ACK_DISCARD : PROFCTL_ACK_KEEP,
			"clear", error);
}
