// SPDX-License-Identifier: GPL-2.0-only
/* A pinned file's bytes: into a copy before the inode is let go of, and out to user space. */

#include <linux/file.h>
#include <linux/fs_context.h>
#include <linux/highmem.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/pagemap.h>
#include <linux/shmem_fs.h>
#include <linux/wait_bit.h>

#include "session.h"

#define SHMEM_GFP (GFP_HIGHUSER_MOVABLE | __GFP_NORETRY | __GFP_NOWARN)

/* Copies take at most this part of the budget. */
#define COPIES_DIVISOR 4

static bool is_on_tmpfs(const struct inode *inode)
{
	return inode->i_sb->s_magic == TMPFS_MAGIC;
}

/* A pin is no open file, and only these are known to read a page without one. */
static bool can_be_read_in(const struct inode *inode)
{
	switch (inode->i_sb->s_magic) {
	case BTRFS_SUPER_MAGIC:
	case EXT4_SUPER_MAGIC:
	case F2FS_SUPER_MAGIC:
	case XFS_SUPER_MAGIC:
		return inode->i_mapping->a_ops->read_folio &&
		       READ_ONCE(inode->i_sb->s_flags) & SB_ACTIVE;
	default:
		return false;
	}
}

/* Once a file system is being unmounted, only what is in memory counts. */
static struct page *get_page_of(struct inode *inode, pgoff_t index)
{
	struct address_space *mapping = inode->i_mapping;
	struct page *page;

	if (is_on_tmpfs(inode)) {
		page = shmem_read_mapping_page_gfp(mapping, index, SHMEM_GFP);
	} else if (can_be_read_in(inode)) {
		filemap_invalidate_lock_shared(mapping);
		page = read_mapping_page(mapping, index, NULL);
		filemap_invalidate_unlock_shared(mapping);
	} else {
		page = find_get_page(mapping, index);
	}
	if (IS_ERR_OR_NULL(page))
		return NULL;
	if (PageUptodate(page))
		return page;
	put_page(page);
	return NULL;
}

/* Copies the file to @bytes or, if @only_compare, says whether they are the same. */
static bool go_through(struct inode *inode, void *bytes, size_t size, bool only_compare)
{
	bool is_same = true;

	for (size_t at = 0; is_same && at < size; at += PAGE_SIZE) {
		struct page *page = get_page_of(inode, at >> PAGE_SHIFT);
		size_t part = min(size - at, PAGE_SIZE);
		void *from;

		if (!page)
			return false;
		from = kmap_local_page(page);
		if (only_compare)
			is_same = !memcmp(bytes + at, from, part);
		else
			memcpy(bytes + at, from, part);
		kunmap_local(from);
		put_page(page);
		cond_resched();
	}
	return is_same;
}

static bool is_copy_of(const struct profctl_blob *blob, void *inode)
{
	return go_through(inode, blob->bytes, blob->size, true);
}

/* For the pin's volume. Returns NULL if there is no room, or the file cannot be read. */
struct profctl_blob *profctl_pin_make_copy(struct profctl_pin *pin)
{
	struct profctl_blob_store *copies = &pin->session->pins.copies;
	struct inode *inode = pin->inode;
	size_t size = i_size_read(inode);
	struct profctl_blob *copy;
	void *bytes;

	if (!S_ISREG(inode->i_mode) || !size || READ_ONCE(pin->is_dropped) ||
	    (!is_on_tmpfs(inode) && !can_be_read_in(inode) &&
	     inode->i_mapping->nrpages < PFN_UP(size)))
		return NULL;
	copy = profctl_blob_find(copies, size, is_copy_of, inode);
	if (copy || READ_ONCE(copies->size) + size > copies->budget->limit / COPIES_DIVISOR)
		return copy;

	bytes = profctl_budget_alloc(copies->budget, size);
	if (!IS_ERR(bytes) && go_through(inode, bytes, size, false))
		return profctl_blob_adopt(copies, bytes, size);
	profctl_budget_free(copies->budget, bytes, size);
	return NULL;
}

static int fill_with_copy(struct file *file, const struct profctl_blob *copy)
{
	for (size_t at = 0; at < copy->size; at += PAGE_SIZE) {
		struct page *page = shmem_read_mapping_page_gfp(file->f_mapping, at >> PAGE_SHIFT,
								SHMEM_GFP);

		if (IS_ERR(page))
			return PTR_ERR(page);
		memcpy_to_page(page, 0, copy->bytes + at, min(copy->size - at, PAGE_SIZE));
		set_page_dirty_lock(page);
		put_page(page);
		cond_resched();
	}
	return 0;
}

/* A new file in the caller's memory, which looks as the original did once it was deleted. */
static struct file *open_copy(const struct profctl_pin *pin)
{
	const struct profctl_file_state *state = &pin->last_state;
	struct file *file = profctl_shmem_file("profctl-copy", pin->copy->size), *opened;
	struct inode *inode;
	int err;

	if (IS_ERR(file))
		return file;
	err = fill_with_copy(file, pin->copy);
	inode = file_inode(file);
	inode->i_ino = state->inode_number;
	inode->i_uid = state->uid;
	/* The group's bits may be the mask of an access list, which is not copied. */
	inode->i_mode = S_IFREG | (state->mode & 0400) | ((state->mode & 0044) == 0044 ? 0044 : 0);
	profctl_inode_set_mtime(inode, state->mtime);

	opened = err ? ERR_PTR(err) : dentry_open(&file->f_path, O_PATH, current_cred());
	fput(file);
	return opened;
}

/* Returns the pin's inode with a reference to it and an active one to its superblock, or NULL. */
static struct inode *hold_inode(struct profctl_pin *pin)
{
	struct inode *inode;

	spin_lock(&pin->lock);
	inode = pin->inode;
	if (inode && atomic_inc_not_zero(&inode->i_sb->s_active))
		ihold(inode);
	else
		inode = NULL;
	spin_unlock(&pin->lock);
	return inode;
}

/* Only a file system that can be exported is prepared for a dentry without a name. */
static struct dentry *get_dentry_of(struct inode *inode)
{
	struct dentry *dentry = d_find_any_alias(inode);

	if (dentry || !inode->i_sb->s_export_op || S_ISDIR(inode->i_mode))
		return dentry ?: ERR_PTR(-ENODATA);
	ihold(inode);
	return d_obtain_alias(inode);
}

/* A directory would lead to what other mounts cover, since this one has none on it. */
static struct file *open_regular(const struct path *directory, const char *name)
{
	struct file *file = file_open_root(directory, name, O_PATH | O_NOFOLLOW, 0);

	if (IS_ERR(file))
		return PTR_ERR(file) == -ENOENT ? ERR_PTR(-ENODATA) : file;
	if (d_is_reg(file->f_path.dentry))
		return file;
	fput(file);
	return ERR_PTR(-ENODATA);
}

/* On a mount of its own, in no namespace, so that the descriptor keeps none of the user's busy. */
static struct file *open_dentry(struct dentry *dentry, const char *name_within)
{
	struct fs_context context = { .root = dentry };
	struct path path = { .mnt = vfs_create_mount(&context), .dentry = dentry };
	struct file *file;

	if (IS_ERR(path.mnt))
		return ERR_CAST(path.mnt);
	path.mnt->mnt_flags |= MNT_READONLY | MNT_NOATIME | MNT_NOEXEC | MNT_NOSUID | MNT_NODEV;
	file = *name_within ? open_regular(&path, name_within) :
			      dentry_open(&path, O_PATH, current_cred());
	mntput(path.mnt);
	return file;
}

static struct file *open_pinned(struct profctl_pin *pin)
{
	struct inode *inode = hold_inode(pin);
	struct super_block *sb;
	struct dentry *dentry;
	struct file *file;
	bool has_copy;

	if (!inode) {
		/* If its file system is being unmounted just now, the copy is yet to be made. */
		wait_var_event_timeout(&pin->inode, !READ_ONCE(pin->inode), HZ);
		spin_lock(&pin->lock);
		has_copy = pin->copy;
		spin_unlock(&pin->lock);
		return has_copy ? open_copy(pin) : ERR_PTR(-ENODATA);
	}

	dentry = get_dentry_of(inode);
	file = IS_ERR(dentry) ? ERR_CAST(dentry) : open_dentry(dentry, pin->map_name);
	if (!IS_ERR(dentry))
		dput(dentry);
	sb = inode->i_sb;
	iput(inode);
	deactivate_super(sb);
	return file;
}

/* A perf map is looked for in its directory, which has the last word for as long as it has one. */
static struct file *open_pinned_or_map(struct profctl_pin *pin)
{
	struct file *file = open_pinned(pin);
	struct profctl_pin *map;

	if (file != ERR_PTR(-ENODATA))
		return file;
	spin_lock(&pin->lock);
	map = pin->map ? profctl_pin_get(pin->map) : NULL;
	spin_unlock(&pin->lock);
	if (map) {
		file = open_pinned(map);
		profctl_pin_put(map);
	}
	return file;
}

/* Returns an O_PATH descriptor. It may wait for a file system, so the caller holds no lock. */
int profctl_pin_open(struct profctl_pin *pin)
{
	int fd = get_unused_fd_flags(O_CLOEXEC);
	struct file *file;

	if (fd < 0)
		return fd;
	file = open_pinned_or_map(pin);
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}
