/* SPDX-License-Identifier: MIT */
/* A session of the kernel module as the commands use it, with every refusal explained. */
#ifndef CAPTURE_SESSION_H
#define CAPTURE_SESSION_H

#include "base/span.h"
#include "capture/code.h"
#include "libprofctl/options.h"
#include "profile/profile.h"

struct session {
	/* For poll(), as <linux/profctl.h> describes. */
	int fd;
	struct profctl_version version;
	struct code_source source;
	/* The errno value behind the last failure of session_init(). */
	int refusal;
	/* It was made here, and ends when this is closed. */
	bool is_bound;
	/* That of the next event, if several are counted. The verbs below act on all. */
	struct session *further;
};

/* $PROFCTL_SESSION, or "default". */
const char *session_default_name(void);

/* Opens the device, loading the module if needed, ready for session_init(). */
struct session *session_connect(GError **error);

/* It may be called again after a failure. */
bool session_init(struct session *session, const struct profctl_options *wanted, GError **error);
/* The same, with the kernel's frames if this user may see them. */
bool session_init_with_kernel_detail(struct session *session, const struct profctl_options *options,
				     GError **error);

/* These reach a session that exists, and take the calling process out of its scope. */
struct session *session_attach(const char *name, GError **error);
struct session *session_attach_id(uint32_t id, GError **error);

/* Takes over a descriptor that already has its session. */
struct session *session_adopt(int fd, GError **error);

/* This ends a bound session, and gives a snapshot's ticks back. NULL is fine. */
void session_close(struct session *session);

typedef struct session Session;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_close)

/* @was_on may be NULL. */
bool session_switch(struct session *session, bool on, bool *was_on, GError **error);
bool session_clear(struct session *session, GError **error);
bool session_destroy(struct session *session, GError **error);
bool session_status(struct session *session, struct profctl_status *status, GError **error);

/* A dump without nodes. */
struct dump *session_modules(struct session *session, GError **error);

/* What a code module can be given. Any may be NULL. */
struct code_tables {
	GBytes *unwind, *recipe, *operands;
};

/* Returns 0 or the errno value of PROFCTL_IOC_LOAD_TABLE. */
int session_load_table(struct session *session, uint32_t module, const struct code_tables *tables);

/*
 * Sets the ticks so far aside and returns their profile. Follow it with session_release(), and
 * @discard them only once the profile is safely written.
 */
struct profile *session_snapshot(struct session *session, GError **error);
/* The same, with a @span only for a session that has history: see history_apply(). */
struct profile *session_snapshot_history(struct session *session, const struct span *span,
					 GError **error);
bool session_release(struct session *session, bool discard, GError **error);

#endif
