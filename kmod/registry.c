// SPDX-License-Identifier: GPL-2.0-only

#include "registry.h"
#include "session.h"

/* The live ones are in order of their numbers. */
static LIST_HEAD(sessions);
static DEFINE_MUTEX(sessions_lock);
static u32 last_id;

static bool is_called(const struct profctl_session *session, kuid_t uid, const char *name)
{
	return name[0] && uid_eq(session->owner.cred->euid, uid) &&
	       !strcmp(session->config.name, name);
}

static int check_room(const struct profctl_session *newcomer)
{
	const struct profctl_session *session;
	struct profctl_load load = {};

	/* Leaves numbers for those that are in the list and not yet live. */
	if (last_id >= U32_MAX - 2 * PROFCTL_MAX_SESSIONS)
		return -EUSERS;
	profctl_load_add(&load, newcomer, newcomer);
	list_for_each_entry(session, &sessions, list) {
		if (is_called(session, newcomer->owner.cred->euid, newcomer->config.name))
			return -EEXIST;
		profctl_load_add(&load, newcomer, session);
	}
	return profctl_load_check(&load, &newcomer->owner);
}

/* Claims the session's name and its part of the limits. Nobody can find it until it is live. */
int profctl_registry_add(struct profctl_session *session)
{
	int err;

	mutex_lock(&sessions_lock);
	err = check_room(session);
	if (!err)
		list_add_tail(&session->list, &sessions);
	mutex_unlock(&sessions_lock);
	return err;
}

/* Numbers are given here, since an INIT that fails is quick enough to use them all up. */
void profctl_registry_set_live(struct profctl_session *session, bool live)
{
	lockdep_assert_held(&session->lock);

	mutex_lock(&sessions_lock);
	if (live) {
		WRITE_ONCE(session->id, ++last_id);
		list_move_tail(&session->list, &sessions);
	}
	WRITE_ONCE(session->live, live);
	mutex_unlock(&sessions_lock);
}

void profctl_registry_remove(struct profctl_session *session)
{
	mutex_lock(&sessions_lock);
	list_del(&session->list);
	mutex_unlock(&sessions_lock);
}

/* Visits the session numbered @id or, if that is 0, the viewer's own that is called @name. */
int profctl_registry_visit_one(const struct profctl_viewer *viewer, u32 id, const char *name,
			       profctl_visit_fn *visit, void *data)
{
	struct profctl_session *session;
	int err = -ENOENT;

	mutex_lock(&sessions_lock);
	list_for_each_entry(session, &sessions, list) {
		if (!session->live ||
		    (id ? session->id != id : !is_called(session, viewer->uid, name)))
			continue;
		err = profctl_access_check_viewer(&session->owner, viewer) ?: visit(session, data);
		break;
	}
	mutex_unlock(&sessions_lock);
	return err;
}

/* Visits the sessions that @viewer may see, or all if that is NULL. */
int profctl_registry_visit_all(const struct profctl_viewer *viewer, u32 after_id,
			       profctl_visit_fn *visit, void *data)
{
	struct profctl_session *session;
	int err = 0;

	mutex_lock(&sessions_lock);
	list_for_each_entry(session, &sessions, list) {
		if (!session->live || session->id <= after_id ||
		    (viewer && profctl_access_check_viewer(&session->owner, viewer)))
			continue;
		err = visit(session, data);
		if (err)
			break;
	}
	mutex_unlock(&sessions_lock);
	return err;
}
