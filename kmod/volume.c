// SPDX-License-Identifier: GPL-2.0-only
/*
 * A volume is a file system that has pins in it, of any session. It makes them let go when their
 * files are deleted, and before it is shut down; fsnotify tells it of both. All that enters the file
 * system on behalf of pins runs here, so one that does not answer holds up no session.
 */

#include <linux/fsnotify_backend.h>
#include <linux/magic.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/statfs.h>
#include <linux/wait_bit.h>

#include "compat.h"
#include "pin.h"

/*
 * A deleted file that could not be copied stays on a disk for a recording that is about to end, if
 * it is small beside the free space. No longer: it counts against its owner's quota, and keeps the
 * file system from being remounted read-only.
 */
#define GRACE (4 * HZ)
#define FREE_SPACE_DIVISOR 64
#define MAX_LEFT_ON_DISK SZ_1G

/* After this long, an unmounting is held up for no more copies. */
#define UNMOUNT_PATIENCE (HZ / 4)

/* For what no event tells of: a pin that has been dropped, and a disk that is filling up. */
#define ROUND_INTERVAL HZ

/**
 * struct volume - a file system with pins
 * @mark: on @sb. Whoever closes the volume puts its first reference, and it frees the volume.
 * @sb: not held. Unmounting waits for @round, and for @mark to be put.
 * @list: its place in the list of volumes, until it is closed
 * @arrivals: pins that @round has not seen
 * @is_closed: it takes no more pins
 * @pins: touched only by @round or, once that has been stopped, by the unmounting
 * @has_new_map: a file has been given the name of a perf map
 * @round: looks at each pin
 *
 * @list, @arrivals and @is_closed change under volumes_lock.
 */
struct volume {
	struct fsnotify_mark mark;
	struct super_block *sb;
	struct list_head list;
	struct list_head arrivals;
	bool is_closed;
	struct list_head pins;
	atomic_t has_new_map;
	struct delayed_work round;
};

/* What one round has found out so far. */
struct findings {
	bool has_new_map;
	s64 disk_allowance; /* negative until it is needed */
};

static LIST_HEAD(volumes);
static DEFINE_MUTEX(volumes_lock);
static atomic_t nr_volumes;
static struct fsnotify_group *group;
static struct workqueue_struct *volume_workqueue;

static void hurry(struct volume *volume)
{
	mod_delayed_work(volume_workqueue, &volume->round, 0);
}

/* While any process has the file open or mapped, its space is not the pin's doing. */
static bool is_deleted(const struct inode *inode)
{
	return !inode->i_nlink && hlist_empty(&inode->i_dentry);
}

static u64 disk_allowance(struct super_block *sb)
{
	struct kstatfs status = {};

	/* What a tmpfs holds is memory, charged to whoever wrote it. A FUSE server need not answer. */
	if (!(sb->s_type->fs_flags & FS_REQUIRES_DEV) || sb->s_magic == FUSE_SUPER_MAGIC ||
	    !sb->s_op->statfs)
		return 0;
	/* It is being remounted, frozen or unmounted, which is soon over. */
	if (!down_read_trylock(&sb->s_umount))
		return MAX_LEFT_ON_DISK;
	if (sb->s_op->statfs(sb->s_root, &status))
		status.f_bavail = 0;
	up_read(&sb->s_umount);
	return min_t(u64, status.f_bavail * status.f_bsize / FREE_SPACE_DIVISOR, MAX_LEFT_ON_DISK);
}

static bool may_stay_on_disk(struct volume *volume, struct findings *findings, loff_t size)
{
	if (findings->disk_allowance < 0)
		findings->disk_allowance = disk_allowance(volume->sb);
	if (size > findings->disk_allowance)
		return false;
	findings->disk_allowance -= size;
	return true;
}

static void let_go(struct profctl_pin *pin, struct profctl_blob *copy)
{
	list_del(&pin->list);
	profctl_pin_let_go(pin, copy);
}

static void tend_deleted_file(struct volume *volume, struct findings *findings,
			      struct profctl_pin *pin)
{
	struct profctl_blob *copy = NULL;

	if (!pin->is_tended) {
		pin->is_tended = true;
		pin->stays_until = jiffies + GRACE;
		copy = profctl_pin_make_copy(pin);
	}
	if (copy || time_after_eq(jiffies, pin->stays_until) ||
	    !may_stay_on_disk(volume, findings, i_size_read(pin->inode)))
		let_go(pin, copy);
}

/* While s_umount is held, the dentries stay and the last active reference cannot go. */
static void tend_directory(struct volume *volume, const struct findings *findings,
			   struct profctl_pin *pin)
{
	if (pin->is_tended && !findings->has_new_map)
		return;
	pin->is_tended = down_read_trylock(&volume->sb->s_umount);
	if (!pin->is_tended)
		return;
	profctl_pin_look_for_map(pin);
	up_read(&volume->sb->s_umount);
}

static void tend(struct volume *volume, struct findings *findings, struct profctl_pin *pin)
{
	bool is_directory = S_ISDIR(pin->inode->i_mode);

	if (READ_ONCE(pin->is_dropped) || (is_directory && is_deleted(pin->inode)))
		let_go(pin, NULL);
	else if (is_directory)
		tend_directory(volume, findings, pin);
	else if (is_deleted(pin->inode))
		tend_deleted_file(volume, findings, pin);
}

static void close_volume(struct volume *volume)
{
	lockdep_assert_held(&volumes_lock);

	WRITE_ONCE(volume->is_closed, true);
	list_del(&volume->list);
}

static void make_round(struct work_struct *work)
{
	struct volume *volume = container_of(work, struct volume, round.work);
	struct findings findings = { atomic_xchg(&volume->has_new_map, false), -1 };
	struct profctl_pin *pin, *next;
	bool is_closed;

	mutex_lock(&volumes_lock);
	is_closed = volume->is_closed;
	if (!is_closed)
		list_splice_tail_init(&volume->arrivals, &volume->pins);
	mutex_unlock(&volumes_lock);
	if (is_closed)
		return;

	list_for_each_entry_safe(pin, next, &volume->pins, list) {
		if (READ_ONCE(volume->is_closed))
			break;
		tend(volume, &findings, pin);
		cond_resched();
	}

	mutex_lock(&volumes_lock);
	if (volume->is_closed || !list_empty(&volume->pins) || !list_empty(&volume->arrivals)) {
		queue_delayed_work(volume_workqueue, &volume->round, ROUND_INTERVAL);
	} else {
		/* Under the lock, since a file system can have only one of the group's marks. */
		close_volume(volume);
		fsnotify_destroy_mark(&volume->mark, group);
		fsnotify_put_mark(&volume->mark);
	}
	mutex_unlock(&volumes_lock);
}

/* In the task that deletes or creates any file of the volume, so this does next to nothing. */
static int handle_event(struct fsnotify_group *unused, u32 mask, const void *data, int data_type,
			struct inode *directory, const struct qstr *name, u32 cookie,
			struct fsnotify_iter_info *marks)
{
	struct fsnotify_mark *mark = fsnotify_iter_sb_mark(marks);
	struct inode *inode = fsnotify_data_inode(data, data_type);
	struct volume *volume;

	if (!mark)
		return 0;
	volume = container_of(mark, struct volume, mark);
	if (mask & FS_DELETE_SELF) {
		/* One reference is the deleter's. Another is most likely a pin's. */
		if (inode && profctl_inode_count(inode) > 1)
			hurry(volume);
	} else if (name && str_has_prefix(name->name, PROFCTL_MAP_PREFIX)) {
		atomic_set(&volume->has_new_map, true);
		hurry(volume);
	}
	return 0;
}

/*
 * Called by make_round() as it closes the volume, or else by the unmounting, after the dentries have
 * gone and before the file system expects the inodes to have.
 */
static void mark_is_going(struct fsnotify_mark *mark, struct fsnotify_group *unused)
{
	struct volume *volume = container_of(mark, struct volume, mark);
	struct profctl_pin *pin, *next;
	unsigned long deadline;
	bool was_closed;

	if (READ_ONCE(volume->is_closed))
		return;
	mutex_lock(&volumes_lock);
	was_closed = volume->is_closed;
	if (!was_closed)
		close_volume(volume);
	mutex_unlock(&volumes_lock);
	if (was_closed)
		return;

	cancel_delayed_work_sync(&volume->round);
	list_splice_tail(&volume->arrivals, &volume->pins);
	deadline = jiffies + UNMOUNT_PATIENCE;
	list_for_each_entry_safe(pin, next, &volume->pins, list)
		let_go(pin, time_before(jiffies, deadline) ? profctl_pin_make_copy(pin) : NULL);
	fsnotify_put_mark(mark);
}

/* No event is being handled any more, but the last may have asked for a round. */
static void free_mark(struct fsnotify_mark *mark)
{
	struct volume *volume = container_of(mark, struct volume, mark);

	cancel_delayed_work_sync(&volume->round);
	kfree(volume);
	if (atomic_dec_and_test(&nr_volumes))
		wake_up_var(&nr_volumes);
}

static const struct fsnotify_ops notifications = {
	.handle_event = handle_event,
	.freeing_mark = mark_is_going,
	.free_mark = free_mark,
};

/* The caller holds an active reference to @sb. Returns NULL if there is no memory. */
static struct volume *volume_of(struct super_block *sb)
{
	struct volume *volume;

	lockdep_assert_held(&volumes_lock);

	list_for_each_entry(volume, &volumes, list) {
		if (volume->sb == sb)
			return volume;
	}
	volume = kzalloc(sizeof(*volume), GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);
	if (!volume)
		return NULL;
	atomic_inc(&nr_volumes);
	volume->sb = sb;
	INIT_LIST_HEAD(&volume->arrivals);
	INIT_LIST_HEAD(&volume->pins);
	INIT_DELAYED_WORK(&volume->round, make_round);
	fsnotify_init_mark(&volume->mark, group);
	volume->mark.mask = FS_DELETE_SELF | FS_CREATE | FS_MOVED_TO;
	if (profctl_fsnotify_add_sb_mark(&volume->mark, sb)) {
		fsnotify_put_mark(&volume->mark);
		return NULL;
	}
	list_add(&volume->list, &volumes);
	return volume;
}

static void settle(struct work_struct *work)
{
	struct profctl_pin *pin = container_of(work, struct profctl_pin, settle);
	struct inode *inode = pin->inode;
	struct super_block *sb = inode->i_sb;
	struct volume *volume;

	mutex_lock(&volumes_lock);
	volume = READ_ONCE(pin->is_dropped) ? NULL : volume_of(sb);
	if (volume) {
		list_add_tail(&pin->list, &volume->arrivals);
		if (S_ISDIR(inode->i_mode) || is_deleted(inode))
			hurry(volume);
		else
			queue_delayed_work(volume_workqueue, &volume->round, ROUND_INTERVAL);
	}
	mutex_unlock(&volumes_lock);

	if (!volume)
		profctl_pin_let_go(pin, NULL);
	deactivate_super(sb);
}

/*
 * Takes over a reference to @pin, without waiting. Should the file system be unmounted in the moment
 * before the pin has settled, umount() succeeds, and the shutdown follows from here.
 */
void profctl_volume_receive(struct profctl_pin *pin)
{
	atomic_inc(&pin->inode->i_sb->s_active);
	INIT_WORK(&pin->settle, settle);
	queue_work(volume_workqueue, &pin->settle);
}

int __init profctl_volumes_init(void)
{
	volume_workqueue = alloc_workqueue("profctl_pins", WQ_HIGHPRI | WQ_UNBOUND, WQ_MAX_ACTIVE);
	if (!volume_workqueue)
		return -ENOMEM;
	group = fsnotify_alloc_group(&notifications, 0);
	if (IS_ERR(group))
		destroy_workqueue(volume_workqueue);
	return PTR_ERR_OR_ZERO(group);
}

/* Every pin has been dropped, so none that settles from now on makes a volume. */
void profctl_volumes_exit(void)
{
	struct volume *volume;

	mutex_lock(&volumes_lock);
	list_for_each_entry(volume, &volumes, list)
		hurry(volume);
	mutex_unlock(&volumes_lock);

	wait_var_event(&nr_volumes, !atomic_read(&nr_volumes));
	fsnotify_wait_marks_destroyed();
	destroy_workqueue(volume_workqueue);
	fsnotify_put_group(group);
}
