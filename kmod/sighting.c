// SPDX-License-Identifier: GPL-2.0-only
/* What is noted of new user code while its process's mmap_lock is held, and so without waiting. */

#include <linux/dcache.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "arch.h"
#include "session.h"

#define DELETED_SUFFIX " (deleted)"

/* Not charged: a cgroup that is full of page cache has room only for those who can wait. */
#define SIGHTING_GFP (GFP_NOWAIT | __GFP_NOWARN)

/* A session's sightings that the worker has not got to. */
#define MAX_SIGHTINGS 2048

static struct profctl_sighting *with_name(const char *name)
{
	size_t size = strlen(name) + 1;
	struct profctl_sighting *sighting = kzalloc(struct_size(sighting, name, size),
						    SIGHTING_GFP);

	if (sighting)
		memcpy(sighting->name, name, size);
	return sighting;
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

static struct profctl_sighting *of_file(struct profctl_session *session,
					const struct profctl_key *key, struct file *file)
{
	char *buffer = kmalloc(PATH_MAX, SIGHTING_GFP);
	struct profctl_sighting *sighting = buffer ? with_name(path_of(file, buffer)) : NULL;
	struct inode *inode = file_inode(file);
	struct profctl_file_state state;
	struct profctl_module *info;
	struct profctl_key after;

	kfree(buffer);
	if (!sighting)
		return NULL;

	profctl_file_state_of(inode, &state);
	info = &sighting->info;
	info->inode = state.inode_number;
	info->length = state.size;
	info->mtime_ns = timespec64_to_ns(&state.mtime);
	info->ctime_ns = timespec64_to_ns(&state.ctime);
	info->build_id_size = profctl_read_build_id(file, info->build_id);

	/* If it is being written right now, all of the above may be of the next build. */
	after = profctl_file_key(inode);
	if (memcmp(key, &after, sizeof(after))) {
		info->build_id_size = 0;
		info->flags |= PROFCTL_MODULE_CHANGED;
	}
	if (profctl_code_wants_pin(session, sighting->name))
		sighting->pin = profctl_pin_take(session, inode, 0);
	return sighting;
}

static struct profctl_sighting *of_vdso(const struct vm_area_struct *vma)
{
	struct profctl_sighting *sighting = with_name("");
	struct profctl_vdso vdso;

	if (sighting && profctl_arch_find_vdso(vma->vm_mm, vma->vm_start, &vdso)) {
		sighting->info.length = vdso.size;
		sighting->info.flags = vdso.compat ? PROFCTL_MODULE_COMPAT : 0;
	}
	return sighting;
}

/*
 * @file is the one whose code @vma holds, if any. Returns NULL if there is no room for the
 * sighting, or will be none for its code module.
 */
struct profctl_sighting *profctl_sighting_new(struct profctl_session *session,
					      enum profctl_module_kind kind,
					      const struct profctl_key *key,
					      const struct vm_area_struct *vma, struct file *file)
{
	struct profctl_sighting *sighting;

	if (profctl_budget_unclaimed(&session->budget) <
		    profctl_budget_footprint(sizeof(struct profctl_code)) ||
	    !atomic_add_unless(&session->codes.sightings, 1, MAX_SIGHTINGS))
		return NULL;

	if (kind == PROFCTL_MODULE_FILE)
		sighting = of_file(session, key, file);
	else
		sighting = kind == PROFCTL_MODULE_VDSO ? of_vdso(vma) : with_name("");
	if (!sighting) {
		atomic_dec(&session->codes.sightings);
		return NULL;
	}
	sighting->key = *key;
	sighting->info.kind = kind;
	return sighting;
}

void profctl_sighting_free(struct profctl_session *session, struct profctl_sighting *sighting)
{
	profctl_pin_drop(sighting->pin);
	kfree(sighting);
	atomic_dec(&session->codes.sightings);
}
