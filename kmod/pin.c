// SPDX-License-Identifier: GPL-2.0-only
/* The life of a pin. Its volume decides when it lets go. */

#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "session.h"

void profctl_file_state_of(const struct inode *inode, struct profctl_file_state *state)
{
	*state = (struct profctl_file_state){
		.inode_number = inode->i_ino,
		.size = i_size_read(inode),
		.mtime = profctl_inode_mtime(inode),
		.ctime = profctl_inode_ctime(inode),
		.uid = inode->i_uid,
		.mode = inode->i_mode,
		.is_linked = inode->i_nlink,
	};
}

/* Never enters the file system. Returns NULL, or a dentry that may be negative. */
struct dentry *profctl_lookup_cached(struct dentry *directory, const char *name)
{
	struct qstr hashed = { .name = name, .hash_len = hashlen_string(directory, name) };

	return d_lookup(directory, &hashed);
}

/*
 * Waits for nothing. The caller keeps @inode's file system mounted. With a @map_pid, @inode is the
 * directory in which that process's perf map is or will be. Returns NULL if there is no room.
 */
struct profctl_pin *profctl_pin_take(struct profctl_session *session, struct inode *inode,
				     u32 map_pid)
{
	struct profctl_pin *pin;

	/* A pin would keep an encryption key from being removed. */
	if (IS_ENCRYPTED(inode) ||
	    atomic_read(&session->pins.inodes_held) >= 2 * PROFCTL_MAX_PINS ||
	    !atomic_add_unless(&session->pins.count, 1, PROFCTL_MAX_PINS))
		return NULL;
	pin = kzalloc(sizeof(*pin), GFP_NOWAIT | __GFP_NOWARN);
	if (!pin) {
		atomic_dec(&session->pins.count);
		return NULL;
	}

	kref_init(&pin->refs);
	spin_lock_init(&pin->lock);
	kref_get(&session->refs);
	pin->session = session;
	pin->is_counted = true;
	if (map_pid)
		snprintf(pin->map_name, sizeof(pin->map_name), PROFCTL_MAP_PREFIX "%u.map",
			 map_pid);
	atomic_inc(&session->pins.inodes_held);
	ihold(inode);
	pin->inode = inode;
	profctl_volume_receive(profctl_pin_get(pin));
	return pin;
}

struct profctl_pin *profctl_pin_get(struct profctl_pin *pin)
{
	kref_get(&pin->refs);
	return pin;
}

static void release(struct kref *refs)
{
	struct profctl_pin *pin = container_of(refs, struct profctl_pin, refs);

	profctl_blob_put(&pin->session->pins.copies, pin->copy);
	profctl_session_put(pin->session);
	kfree(pin);
}

void profctl_pin_put(struct profctl_pin *pin)
{
	kref_put(&pin->refs, release);
}

static void uncount(struct profctl_pin *pin)
{
	lockdep_assert_held(&pin->lock);

	if (pin->is_counted)
		atomic_dec(&pin->session->pins.count);
	pin->is_counted = false;
}

/* Gives up the reference from profctl_pin_take(). Enters no file system, and accepts NULL. */
void profctl_pin_drop(struct profctl_pin *pin)
{
	while (pin) {
		struct profctl_pin *map;

		spin_lock(&pin->lock);
		WRITE_ONCE(pin->is_dropped, true);
		uncount(pin);
		map = pin->map;
		pin->map = NULL;
		spin_unlock(&pin->lock);
		profctl_pin_put(pin);
		pin = map;
	}
}

/* Takes @copy over, which may be NULL. May wait for the file system. */
void profctl_pin_let_go(struct profctl_pin *pin, struct profctl_blob *copy)
{
	struct inode *inode = pin->inode;

	spin_lock(&pin->lock);
	profctl_file_state_of(inode, &pin->last_state);
	pin->copy = copy;
	WRITE_ONCE(pin->inode, NULL);
	if (!copy)
		uncount(pin);
	spin_unlock(&pin->lock);

	/* Orders the store above before the look for a waiter in profctl_pin_open(). */
	smp_mb();
	wake_up_var(&pin->inode);
	atomic_dec(&pin->session->pins.inodes_held);
	profctl_pin_put(pin);
	iput(inode);
}

static void set_map(struct profctl_pin *pin, struct inode *inode)
{
	struct profctl_pin *map;
	bool is_known;

	spin_lock(&pin->lock);
	is_known = pin->map && READ_ONCE(pin->map->inode) == inode;
	spin_unlock(&pin->lock);

	map = is_known ? NULL : profctl_pin_take(pin->session, inode, 0);
	if (!map)
		return;
	spin_lock(&pin->lock);
	if (!pin->is_dropped)
		swap(map, pin->map);
	spin_unlock(&pin->lock);
	profctl_pin_drop(map);
}

/*
 * A directory's files are gone by the time that its volume hears of the unmounting, so the map needs
 * a pin of its own. The caller is the volume, and keeps the file system mounted.
 */
void profctl_pin_look_for_map(struct profctl_pin *pin)
{
	struct dentry *directory = d_find_alias(pin->inode);
	struct dentry *map = directory ? profctl_lookup_cached(directory, pin->map_name) : NULL;

	/* Under an overlay, the file that is left when the container has gone. */
	if (map && d_is_reg(map) && d_real_inode(map))
		set_map(pin, d_real_inode(map));
	dput(map);
	dput(directory);
}

/* Unlinking changes the ctime too, but an unlinked file has not been written by that. */
static bool has_changed(const struct profctl_file_state *state, const struct profctl_module *info)
{
	return state->size != info->length || timespec64_to_ns(&state->mtime) != info->mtime_ns ||
	       (state->is_linked && timespec64_to_ns(&state->ctime) != info->ctime_ns);
}

/* Adds the flags that depend on the pin. */
void profctl_pin_describe(struct profctl_pin *pin, struct profctl_module *info)
{
	struct profctl_file_state state;

	spin_lock(&pin->lock);
	state = pin->last_state;
	if (pin->inode)
		profctl_file_state_of(pin->inode, &state);
	if (pin->inode || pin->copy || pin->map)
		info->flags |= PROFCTL_MODULE_PINNED;
	else
		info->flags |= PROFCTL_MODULE_LET_GO;
	if (pin->copy)
		info->flags |= PROFCTL_MODULE_COPIED;
	spin_unlock(&pin->lock);

	if (info->kind == PROFCTL_MODULE_FILE && has_changed(&state, info))
		info->flags |= PROFCTL_MODULE_CHANGED;
}
