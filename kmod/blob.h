/* SPDX-License-Identifier: GPL-2.0-only */
/* Constant bytes out of a session's budget, kept once however many code modules have the same. */
#ifndef PROFCTL_BLOB_H
#define PROFCTL_BLOB_H

#include <linux/list.h>
#include <linux/mutex.h>

struct profctl_budget;

/* @list and @users are under the store's lock. */
struct profctl_blob {
	struct list_head list;
	unsigned int users;
	size_t size;
	void *bytes;
};

/* @size is the sum over @blobs, and may be read without @lock. */
struct profctl_blob_store {
	struct mutex lock;
	struct list_head blobs;
	size_t size;
	struct profctl_budget *budget;
};

typedef bool profctl_blob_equals_fn(const struct profctl_blob *blob, void *data);

void profctl_blob_store_init(struct profctl_blob_store *store, struct profctl_budget *budget);
struct profctl_blob *profctl_blob_find(struct profctl_blob_store *store, size_t size,
				       profctl_blob_equals_fn *equals, void *data);
struct profctl_blob *profctl_blob_adopt(struct profctl_blob_store *store, void *bytes, size_t size);
void profctl_blob_put(struct profctl_blob_store *store, struct profctl_blob *blob);

#endif
