// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/resource.h>
#include <linux/sched.h>

#include "arch.h"
#include "copy.h"

/* How much is copied of a stack whose top is not in sight, such as a coroutine's. */
#define UNKNOWN_STACK_PAGES 32

static void begin(struct profctl_copy *copy, struct profctl_pool *pool, unsigned long start)
{
	copy->pool = pool;
	copy->start = start;
	copy->count = 0;
}

static void *add_page(struct profctl_copy *copy)
{
	u16 page = profctl_pool_take(copy->pool);

	if (!page)
		return NULL;
	copy->pages[copy->count++] = page;
	return profctl_pool_object(copy->pool, page);
}

static void drop_page(struct profctl_copy *copy, unsigned int index)
{
	if (copy->pages[index])
		profctl_pool_give(copy->pool, copy->pages[index]);
	copy->pages[index] = 0;
}

/* The first thread's stack ends at start_stack. C libraries put another's below its own data. */
static unsigned int stack_pages(unsigned long start)
{
	unsigned long to_top = min(current->mm->start_stack - start,
				   profctl_arch_thread_pointer() - start) >>
			       PAGE_SHIFT;

	if (to_top < PROFCTL_COPY_PAGES)
		return to_top + 1;
	return to_top < PFN_DOWN(_STK_LIM) ? PROFCTL_COPY_PAGES : UNKNOWN_STACK_PAGES;
}

bool profctl_copy_user_stack(struct profctl_copy *copy, struct profctl_pool *pool, unsigned long sp)
{
	unsigned long address = (sp - PROFCTL_RED_ZONE) & PAGE_MASK;
	unsigned int pages = stack_pages(address);

	for (begin(copy, pool, address); copy->count < pages; address += PAGE_SIZE) {
		void *page = add_page(copy);

		if (!page)
			return false;
		/* A large frame may have pages that were never touched, with callers above them. */
		if (!profctl_arch_copy_from_user(page, address, PAGE_SIZE))
			drop_page(copy, copy->count - 1);
	}
	return true;
}

bool profctl_copy_buffer(struct profctl_copy *copy, struct profctl_pool *pool, const void *buffer,
			 size_t size)
{
	begin(copy, pool, 0);
	for (size_t done = 0; done < size; done += PAGE_SIZE) {
		void *page = add_page(copy);

		if (!page)
			return false;
		memcpy(page, buffer + done, min(size - done, PAGE_SIZE));
	}
	return true;
}

bool profctl_copy_read(const struct profctl_copy *copy, unsigned long address, void *to,
		       size_t size)
{
	unsigned long offset = address - copy->start;

	while (size) {
		size_t part = min(size, PAGE_SIZE - offset_in_page(offset));
		unsigned long index = offset >> PAGE_SHIFT;
		u16 page;

		if (index >= copy->count)
			return false;
		page = copy->pages[array_index_nospec(index, PROFCTL_COPY_PAGES)];
		if (!page)
			return false;
		memcpy(to, profctl_pool_object(copy->pool, page) + offset_in_page(offset), part);
		offset += part;
		to += part;
		size -= part;
	}
	return true;
}

void profctl_copy_release(struct profctl_copy *copy)
{
	while (copy->count)
		drop_page(copy, --copy->count);
}
