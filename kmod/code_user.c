// SPDX-License-Identifier: GPL-2.0-only
/* User code modules: what is noted of them when they are first seen, and the way back to them. */

#include <linux/dcache.h>
#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/namei.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "arch.h"
#include "session.h"

#define DELETED_SUFFIX " (deleted)"

/* On success codes->lock is held, so that the caller can fill the rest in and publish it. */
static struct profctl_code *begin(struct profctl_session *session, enum profctl_module_kind kind,
				  const char *name, const char *only_name)
{
	struct profctl_code *code;

	lockdep_assert_held(&session->defer.lock);

	mutex_lock(&session->codes.lock);
	code = profctl_code_create(session, kind, name, only_name);
	if (IS_ERR(code))
		mutex_unlock(&session->codes.lock);
	return code;
}

static void publish(struct profctl_session *session, struct profctl_code *code,
		    const struct profctl_key *key)
{
	code->key = *key;
	hlist_add_head_rcu(&code->hash, profctl_codes_chain(&session->codes, key));
	mutex_unlock(&session->codes.lock);
}

static bool may_pin(const struct profctl_session *session, const struct profctl_code *code)
{
	u32 flags = session->config.flags;

	return !(flags & PROFCTL_NO_PIN) && READ_ONCE(session->codes.pins) < PROFCTL_MAX_PINS &&
	       (code->measured || flags & PROFCTL_STACKS);
}

/*
 * Takes over a reference to a path rather than to the file: an open file would keep its locks and
 * its write denial alive.
 */
static void pin(struct profctl_codes *codes, struct profctl_code *code, const struct path *path)
{
	lockdep_assert_held(&codes->lock);

	code->pin = *path;
	code->info.flags |= PROFCTL_MODULE_PINNED;
	WRITE_ONCE(codes->pins, codes->pins + 1);
}

static const char *path_of(struct file *file, char buffer[PATH_MAX])
{
	const struct path *path = profctl_file_user_path(file);
	char *name = d_path(path, buffer, PATH_MAX), *suffix;

	/* Only the name is lost with a path that is too long: the pin still leads to the file. */
	if (IS_ERR(name))
		return "";
	suffix = name + max_t(long, strlen(name) - strlen(DELETED_SUFFIX), 0);
	if (d_unlinked(path->dentry) && !strcmp(suffix, DELETED_SUFFIX))
		*suffix = '\0';
	return name;
}

static u64 nanoseconds(struct timespec64 time)
{
	return timespec64_to_ns(&time);
}

struct profctl_code *profctl_code_add_file(struct profctl_session *session,
					   const struct profctl_key *key, struct file *file,
					   kuid_t uid)
{
	struct inode *inode = file_inode(file);
	struct profctl_code *code;
	struct profctl_key after;
	const char *name;
	char *buffer;

	buffer = kmalloc(PATH_MAX, GFP_KERNEL);
	if (!buffer)
		return ERR_PTR(-ENOMEM);
	name = path_of(file, buffer);
	code = begin(session, PROFCTL_MODULE_FILE, name, name);
	kfree(buffer);
	if (IS_ERR(code))
		return code;

	code->uid = uid;
	code->text_start = U64_MAX;
	code->info.inode = inode->i_ino;
	code->info.length = i_size_read(inode);
	code->info.mtime_ns = nanoseconds(profctl_inode_mtime(inode));
	code->info.ctime_ns = nanoseconds(profctl_inode_ctime(inode));
	code->info.build_id_size = profctl_read_build_id(file, code->info.build_id);

	/* If it is being written right now, all of the above may be of the next build. */
	after = profctl_file_key(inode);
	if (memcmp(key, &after, sizeof(after))) {
		code->info.build_id_size = 0;
		code->info.flags |= PROFCTL_MODULE_CHANGED;
	}
	if (may_pin(session, code)) {
		ihold(inode);
		code->inode = inode;
		code->backing = file->f_path;
		path_get(&code->backing);
		path_get(profctl_file_user_path(file));
		pin(&session->codes, code, profctl_file_user_path(file));
	}
	publish(session, code, key);
	return code;
}

struct profctl_code *profctl_code_add_vdso(struct profctl_session *session,
					   const struct profctl_key *key,
					   const struct profctl_vdso *vdso)
{
	struct profctl_code *code = begin(session, PROFCTL_MODULE_VDSO, "", "[vdso]");

	if (IS_ERR(code))
		return code;
	code->info.length = vdso->size;
	if (vdso->compat)
		code->info.flags |= PROFCTL_MODULE_COMPAT;
	publish(session, code, key);
	return code;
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
 * gone, so keep its directory. Only the cache is asked, because the process chooses the file
 * system. A program that has made its map has brought /tmp into the cache.
 */
static bool get_tmp_of(struct pid *pid, struct path *tmp)
{
	struct qstr name = QSTR_INIT("tmp", sizeof("tmp") - 1);
	struct dentry *root;

	if (!get_root_of(pid, tmp))
		return false;
	root = tmp->dentry;
	name.hash = full_name_hash(root, name.name, name.len);
	tmp->dentry = d_lookup(root, &name);
	dput(root);
	if (!tmp->dentry || !d_can_lookup(tmp->dentry)) {
		path_put(tmp);
		return false;
	}
	while (d_mountpoint(tmp->dentry) && follow_down_one(tmp))
		;
	return true;
}

struct profctl_code *profctl_code_add_anon(struct profctl_session *session,
					   const struct profctl_process *process)
{
	struct profctl_code *code = begin(session, PROFCTL_MODULE_ANON, process->comm, "[anon]");
	struct pid *pid = process->pid;
	struct path tmp;

	if (IS_ERR(code))
		return code;
	code->unwind_state = PROFCTL_TABLE_READY;
	code->uid = process->uid;
	code->info.pid = pid_nr_ns(pid, session->owner.pid_ns);
	code->info.inner_pid = pid_nr_ns(pid, ns_of_pid(pid));
	code->info.ctime_ns = ktime_mono_to_real(process->start_ns);
	if (may_pin(session, code) && get_tmp_of(pid, &tmp))
		pin(&session->codes, code, &tmp);
	publish(session, code, &process->key);
	return code;
}

/* Unlinking changes the ctime too, but an unlinked file has not been written by that. */
bool profctl_code_changed(const struct profctl_code *code)
{
	const struct inode *inode = code->inode;

	return inode &&
	       (i_size_read(inode) != code->info.length ||
		nanoseconds(profctl_inode_mtime(inode)) != code->info.mtime_ns ||
		(inode->i_nlink && nanoseconds(profctl_inode_ctime(inode)) != code->info.ctime_ns));
}

/*
 * To read, the caller must open it again with its own permissions on the file. Those on the
 * directories above are passed by, which only the user who got there, or a capability, may do.
 */
static int get_pin(const struct profctl_code *code, struct profctl_pin *pin)
{
	if (!code)
		return -ENXIO;
	if (!code->pin.dentry)
		return -ENODATA;
	if (!uid_eq(code->uid, current_euid()) && !capable(CAP_DAC_READ_SEARCH))
		return -EPERM;

	*pin = (struct profctl_pin){ code->pin, code->info.kind, code->info.inner_pid };
	path_get(&pin->path);
	return 0;
}

/* On success the caller owes pin->path a path_put(). */
int profctl_code_get_pin(struct profctl_session *session, unsigned long id, struct profctl_pin *pin)
{
	int err;

	mutex_lock(&session->codes.lock);
	err = get_pin(xa_load(&session->codes.by_id, id), pin);
	mutex_unlock(&session->codes.lock);
	return err;
}

static struct file *open_pinned(const struct profctl_pin *pin)
{
	char name[sizeof("perf-4294967295.map")];
	struct file *map;

	if (pin->kind == PROFCTL_MODULE_FILE)
		return dentry_open(&pin->path, O_PATH, current_cred());

	snprintf(name, sizeof(name), "perf-%u.map", pin->inner_pid);
	map = file_open_root(&pin->path, name, O_PATH | O_NOFOLLOW, 0);
	return map == ERR_PTR(-ENOENT) ? ERR_PTR(-ENODATA) : map;
}

/* Returns a descriptor. It may wait for a file system, so no lock is held. */
int profctl_pin_open(const struct profctl_pin *pin)
{
	int fd = get_unused_fd_flags(O_CLOEXEC);
	struct file *file;

	if (fd < 0)
		return fd;
	file = open_pinned(pin);
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}
