// SPDX-License-Identifier: GPL-2.0-only
/* User code modules: how a sighting becomes one, and who may go back to its file. */

#include <linux/dcache.h>
#include <linux/fs_struct.h>
#include <linux/namei.h>
#include <linux/sched/task.h>

#include "session.h"

/* @only_name is what the session's list of measured code calls it. */
bool profctl_code_wants_pin(const struct profctl_session *session, const char *only_name)
{
	const struct profctl_config *config = &session->config;

	return !(config->flags & PROFCTL_NO_PIN) &&
	       (config->flags & PROFCTL_STACKS || profctl_config_measures(config, only_name));
}

static bool get_root_of(struct pid *pid, struct path *root)
{
	struct task_struct *task = get_pid_task(pid, PIDTYPE_TGID);
	bool found;

	if (!task)
		return false;
	task_lock(task);
	found = task->fs;
	if (found)
		get_fs_root(task->fs, root);
	task_unlock(task);
	put_task_struct(task);
	return found;
}

/*
 * The perf map may not exist yet, and when it is wanted the process and its mount namespace may be
 * gone, so pin its directory. Only the cache is asked, because the process chooses the file system.
 * A program that has made its map has brought /tmp into the cache. If the process has exited
 * already, its map is looked for by path at the dump.
 */
static struct profctl_pin *pin_tmp_of(struct profctl_session *session, struct pid *pid)
{
	struct profctl_pin *pin = NULL;
	struct dentry *root;
	struct path tmp;

	if (!get_root_of(pid, &tmp))
		return NULL;
	root = tmp.dentry;
	tmp.dentry = profctl_lookup_cached(root, "tmp");
	dput(root);
	if (tmp.dentry && d_can_lookup(tmp.dentry)) {
		while (d_mountpoint(tmp.dentry) && follow_down_one(&tmp))
			;
		pin = profctl_pin_take(session, d_inode(tmp.dentry),
				       pid_nr_ns(pid, ns_of_pid(pid)));
	}
	path_put(&tmp);
	return pin;
}

static void describe_process(struct profctl_session *session, struct profctl_sighting *sighting,
			     const struct profctl_process *process)
{
	struct pid *pid = process->pid;

	sighting->info.pid = pid_nr_ns(pid, session->owner.pid_ns);
	sighting->info.inner_pid = pid_nr_ns(pid, ns_of_pid(pid));
	sighting->info.ctime_ns = ktime_mono_to_real(process->start_ns);
	if (profctl_code_wants_pin(session, "[anon]"))
		sighting->pin = pin_tmp_of(session, pid);
}

/* Takes the sighting's pin over. Returns NULL if there is no room. */
struct profctl_code *profctl_code_add_user(struct profctl_session *session,
					   struct profctl_sighting *sighting,
					   const struct profctl_process *process)
{
	enum profctl_module_kind kind = sighting->info.kind;
	const char *name = sighting->name, *only_name = name;
	struct profctl_codes *codes = &session->codes;
	struct profctl_code *code;

	lockdep_assert_held(&session->defer.lock);

	if (kind == PROFCTL_MODULE_VDSO) {
		only_name = "[vdso]";
	} else if (kind == PROFCTL_MODULE_ANON) {
		name = process->comm;
		only_name = "[anon]";
		describe_process(session, sighting, process);
	}

	mutex_lock(&codes->lock);
	code = profctl_code_create(session, &sighting->info, name, only_name);
	if (!IS_ERR(code)) {
		code->key = sighting->key;
		code->uid = process->uid;
		code->text_start = U64_MAX;
		if (kind == PROFCTL_MODULE_ANON && !(session->config.flags & PROFCTL_RECIPES))
			code->unwind_state = PROFCTL_TABLE_READY;
		swap(code->pin, sighting->pin);
		hlist_add_head_rcu(&code->hash, profctl_codes_chain(codes, &code->key));
	}
	mutex_unlock(&codes->lock);
	return IS_ERR(code) ? NULL : code;
}

/* Notes that a range of offsets has been seen mapped executable. Under defer->lock. */
void profctl_code_note_text(struct profctl_code *code, u64 start, u64 length)
{
	if (start < code->text_start)
		WRITE_ONCE(code->text_start, start);
	if (start + length > code->text_end)
		WRITE_ONCE(code->text_end, start + length);
}

/*
 * Returns a code module's pin with a reference, or ERR_PTR. To read, the caller must open the file
 * again with its own permissions on it. Those on the directories above are passed by, which only
 * the user who got there, or a capability, may do.
 */
struct profctl_pin *profctl_code_get_pin(struct profctl_session *session, unsigned long id)
{
	struct profctl_pin *pin;
	struct profctl_code *code;

	mutex_lock(&session->codes.lock);
	code = xa_load(&session->codes.by_id, id);
	if (!code)
		pin = ERR_PTR(-ENXIO);
	else if (!code->pin)
		pin = ERR_PTR(-ENODATA);
	else if (!uid_eq(code->uid, current_euid()) && !capable(CAP_DAC_READ_SEARCH))
		pin = ERR_PTR(-EPERM);
	else
		pin = profctl_pin_get(code->pin);
	mutex_unlock(&session->codes.lock);
	return pin;
}
