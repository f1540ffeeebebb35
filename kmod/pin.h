/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A pin is the way back to a file that ticks fell in, once it has been renamed, deleted or left
 * behind by its container.
 *
 * It holds the inode and nothing else. An open file would keep its locks alive, a mount could not be
 * unmounted, and a dentry would hide the file's deletion from those who watch for it. When the file
 * is deleted or its file system unmounted, the pin lets the inode go, and keeps a copy if it can.
 */
#ifndef PROFCTL_PIN_H
#define PROFCTL_PIN_H

#include <linux/fs.h>
#include <linux/kref.h>
#include <linux/profctl.h>
#include <linux/workqueue.h>

#include "blob.h"

struct profctl_session;

#define PROFCTL_MAP_PREFIX "perf-"
#define PROFCTL_MAP_NAME_SIZE sizeof(PROFCTL_MAP_PREFIX "4294967295.map")

struct profctl_file_state {
	u64 inode_number;
	u64 size;
	struct timespec64 mtime;
	struct timespec64 ctime;
	kuid_t uid;
	umode_t mode;
	bool is_linked;
};

/**
 * struct profctl_pin - a pin
 * @refs: one for its code module, one while it holds @inode, and one for each call in progress
 * @session: with a reference, for its budget
 * @lock: guards the next six fields, and is the innermost of all
 * @inode: NULL once it has been let go of, which only @settle or its volume does
 * @copy: set at most once, as @inode is let go of
 * @last_state: the file as it was then
 * @map: for a directory: a pin of the perf map in it, if one has been seen
 * @is_counted: among the session's pins
 * @is_dropped: its code module is gone
 * @map_name: for a directory: what that perf map is called
 * @is_tended: its volume has done what is done once: looked for the map, or tried to copy the file
 * @stays_until: in jiffies, for a deleted file that could not be copied
 * @list: its place in its volume
 * @settle: hands it to its volume. Until then it keeps the file system from being shut down.
 */
struct profctl_pin {
	struct kref refs;
	struct profctl_session *session;
	spinlock_t lock; /* see above */
	struct inode *inode;
	struct profctl_blob *copy;
	struct profctl_file_state last_state;
	struct profctl_pin *map;
	bool is_counted;
	bool is_dropped;
	char map_name[PROFCTL_MAP_NAME_SIZE];
	bool is_tended;
	unsigned long stays_until;
	struct list_head list;
	struct work_struct settle;
};

/*
 * A session's pins. @inodes_held includes those that have been dropped, which their volume lets go of
 * within a second unless it is stuck, and which may outlive FREE.
 */
struct profctl_pins {
	atomic_t count;
	atomic_t inodes_held;
	struct profctl_blob_store copies;
};

/* pin.c */
struct profctl_pin *profctl_pin_take(struct profctl_session *session, struct inode *inode,
				     u32 map_pid);
struct profctl_pin *profctl_pin_get(struct profctl_pin *pin);
void profctl_pin_put(struct profctl_pin *pin);
void profctl_pin_drop(struct profctl_pin *pin);
void profctl_pin_let_go(struct profctl_pin *pin, struct profctl_blob *copy);
void profctl_pin_look_for_map(struct profctl_pin *pin);
void profctl_pin_describe(struct profctl_pin *pin, struct profctl_module *info);
void profctl_file_state_of(const struct inode *inode, struct profctl_file_state *state);
struct dentry *profctl_lookup_cached(struct dentry *directory, const char *name);

/* pin_file.c */
struct profctl_blob *profctl_pin_make_copy(struct profctl_pin *pin);
int profctl_pin_open(struct profctl_pin *pin);

/* volume.c */
int profctl_volumes_init(void);
void profctl_volumes_exit(void);
void profctl_volume_receive(struct profctl_pin *pin);

#endif
