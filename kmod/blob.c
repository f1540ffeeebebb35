// SPDX-License-Identifier: GPL-2.0-only
/*
 * Blobs are shared by their content alone. A build ID would be cheaper to compare, but anyone can
 * give a file of their own the ID of another.
 */

#include <linux/sched.h>
#include <linux/string.h>

#include "blob.h"
#include "budget.h"

void profctl_blob_store_init(struct profctl_blob_store *store, struct profctl_budget *budget)
{
	mutex_init(&store->lock);
	INIT_LIST_HEAD(&store->blobs);
	store->budget = budget;
}

static void put_locked(struct profctl_blob_store *store, struct profctl_blob *blob)
{
	lockdep_assert_held(&store->lock);

	if (--blob->users)
		return;
	list_del(&blob->list);
	WRITE_ONCE(store->size, store->size - blob->size);
	profctl_budget_free(store->budget, blob->bytes, blob->size);
	profctl_budget_free(store->budget, blob, sizeof(*blob));
}

/*
 * Returns a blob of @size bytes that @equals accepts, with a reference, or NULL. @equals may wait for
 * a disk, so it runs without the lock, and the reference keeps the blob's place in the list.
 */
struct profctl_blob *profctl_blob_find(struct profctl_blob_store *store, size_t size,
				       profctl_blob_equals_fn *equals, void *data)
{
	struct profctl_blob *blob, *next;

	mutex_lock(&store->lock);
	list_for_each_entry_safe(blob, next, &store->blobs, list) {
		if (blob->size != size)
			continue;
		blob->users++;
		mutex_unlock(&store->lock);
		if (equals(blob, data))
			return blob;
		cond_resched();
		mutex_lock(&store->lock);
		list_safe_reset_next(blob, next, list);
		put_locked(store, blob);
	}
	mutex_unlock(&store->lock);
	return NULL;
}

static bool has_bytes(const struct profctl_blob *blob, void *bytes)
{
	return !memcmp(blob->bytes, bytes, blob->size);
}

/* Takes over @bytes, from the budget, even if it then returns NULL for lack of room. */
struct profctl_blob *profctl_blob_adopt(struct profctl_blob_store *store, void *bytes, size_t size)
{
	struct profctl_blob *twin = profctl_blob_find(store, size, has_bytes, bytes);
	struct profctl_blob *blob = twin ? NULL :
					   profctl_budget_alloc(store->budget, sizeof(*blob));

	if (IS_ERR_OR_NULL(blob)) {
		profctl_budget_free(store->budget, bytes, size);
		return twin;
	}
	blob->users = 1;
	blob->size = size;
	blob->bytes = bytes;

	mutex_lock(&store->lock);
	list_add(&blob->list, &store->blobs);
	WRITE_ONCE(store->size, store->size + size);
	mutex_unlock(&store->lock);
	return blob;
}

/* Accepts NULL. */
void profctl_blob_put(struct profctl_blob_store *store, struct profctl_blob *blob)
{
	if (!blob)
		return;
	mutex_lock(&store->lock);
	put_locked(store, blob);
	mutex_unlock(&store->lock);
}
