// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bsearch.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "arch.h"
#include "netlink.h"
#include "resolve.h"
#include "session.h"

/* Process numbers are small, so this is no inode's address, and the vDSO's key has no process. */
static struct profctl_key anon_key_of_current(void)
{
	return (struct profctl_key){ current->tgid,
				     { current->group_leader->start_time, current->self_exec_id } };
}

/* Takes a reference to process->pid. Current has an address space, so it has not been released. */
void profctl_process_of_current(struct profctl_process *process)
{
	process->key = anon_key_of_current();
	process->pid = get_pid(task_tgid(current));
	process->start_ns = current->group_leader->start_time;
	process->uid = current_real_cred()->euid;
	memcpy(process->comm, current->group_leader->comm, sizeof(process->comm));
	process->comm[sizeof(process->comm) - 1] = '\0';
}

/* The caller holds mmap_lock. Only current's address space has to be closed. */
void profctl_space_open_later(struct profctl_space *space, struct profctl_session *session,
			      const struct profctl_table *table, struct mm_struct *mm,
			      const struct profctl_process *process)
{
	*space = (struct profctl_space){
		.session = session,
		.table = table,
		.method = PROFCTL_BY_WORKER,
		.mm = mm,
		.process = process,
	};
}

void profctl_space_open_layout(struct profctl_space *space, struct profctl_session *session,
			       const struct profctl_table *table,
			       const struct profctl_layout *layout)
{
	*space = (struct profctl_space){
		.session = session,
		.table = table,
		.method = PROFCTL_BY_LAYOUT,
		.layout = layout,
	};
}

/* @code is NULL if a tick did not find it, and ERR_PTR if the worker could not add it. */
static __always_inline int found(struct profctl_space *space, struct profctl_code *code,
				 unsigned long start, unsigned long length, unsigned long bias)
{
	if (IS_ERR_OR_NULL(code))
		return code ? -ENOSPC : -EAGAIN;
	profctl_code_touch(code, space->table);
	space->last = (struct profctl_mapping){ start, length, bias, code };
	return 0;
}

/* A dump lists only what has been touched, and a subscriber asks for the name at once. */
static struct profctl_code *announce(struct profctl_space *space, struct profctl_code *added)
{
	if (!IS_ERR(added)) {
		profctl_code_touch(added, space->table);
		profctl_netlink_notify(space->session, PROFCTL_NOTICE_NEW_MODULE, added->info.id);
	}
	return added;
}

static int in_vdso(struct profctl_space *space, const struct profctl_vdso *vdso)
{
	struct profctl_key key = { 0, { vdso->compat } };
	struct profctl_code *code = profctl_code_find(&space->session->codes, &key);

	if (!code && space->method == PROFCTL_BY_WORKER)
		code = announce(space, profctl_code_add_vdso(space->session, &key, vdso));
	return found(space, code, vdso->start, vdso->size, vdso->start);
}

static noinline int in_fileless_vma(struct profctl_space *space, const struct vm_area_struct *vma)
{
	bool worker = space->method == PROFCTL_BY_WORKER;
	struct profctl_code *code;
	struct profctl_vdso vdso;
	struct profctl_key key;

	if (profctl_arch_find_vdso(space->mm, vma->vm_start, &vdso))
		return in_vdso(space, &vdso);

	key = worker ? space->process->key : anon_key_of_current();
	code = profctl_code_find(&space->session->codes, &key);
	if (!code && worker)
		code = announce(space, profctl_code_add_anon(space->session, space->process));
	return found(space, code, vma->vm_start, vma->vm_end - vma->vm_start, 0);
}

static noinline struct profctl_code *note_file(struct profctl_space *space,
					       struct profctl_code *code,
					       const struct profctl_key *key,
					       const struct vm_area_struct *vma)
{
	u64 start = (u64)vma->vm_pgoff << PAGE_SHIFT;

	if (!code)
		code = announce(space, profctl_code_add_file(space->session, key, vma->vm_file,
							     space->process->uid));
	if (!IS_ERR(code)) {
		WRITE_ONCE(code->text_start, min(code->text_start, start));
		WRITE_ONCE(code->text_end,
			   max(code->text_end, start + vma->vm_end - vma->vm_start));
	}
	return code;
}

/* Compilers that keep writing and executing apart map a nameless file twice, shared. */
static bool holds_file_code(const struct vm_area_struct *vma)
{
	const struct inode *inode = vma->vm_file ? file_inode(vma->vm_file) : NULL;

	return inode && S_ISREG(inode->i_mode) &&
	       (inode->i_nlink || !(vma->vm_flags & VM_MAYSHARE));
}

static __always_inline int in_vma(struct profctl_space *space, const struct vm_area_struct *vma)
{
	struct profctl_code *code;
	struct profctl_key key;

	if (!holds_file_code(vma))
		return in_fileless_vma(space, vma);

	key = profctl_file_key(file_inode(vma->vm_file));
	code = profctl_code_find(&space->session->codes, &key);
	if (space->method == PROFCTL_BY_WORKER)
		code = note_file(space, code, &key, vma);
	return found(space, code, vma->vm_start, vma->vm_end - vma->vm_start,
		     vma->vm_start - (vma->vm_pgoff << PAGE_SHIFT));
}

/*
 * Asks the page tables, which needs no lock. Inodes are freed through RCU, so witness->inode may
 * be followed until interrupts are on again.
 */
void profctl_witness_take(struct profctl_witness *witness, unsigned long address)
{
	const struct address_space *mapping;
	struct folio *folio;
	struct page *page;
	bool present;
	char byte;

	*witness = (struct profctl_witness){};
	/* Amid a context switch the page tables can be freed without this CPU; the copy knows. */
	if (in_nmi() && !profctl_arch_copy_from_user(&byte, address, sizeof(byte)))
		return;
	pagefault_disable();
	present = get_user_page_fast_only(address, 0, &page);
	pagefault_enable();
	if (!present)
		return;

	folio = page_folio(page);
	mapping = READ_ONCE(folio->mapping);
	if (folio_test_anon(folio)) {
		witness->anonymous = true;
	} else if (mapping && !folio_test_hugetlb(folio)) {
		witness->inode = mapping->host;
		witness->index = folio->index + folio_page_idx(folio, page);
	}
	/*
	 * Unmapping waits for this CPU's interrupts, so this is not the last reference, unless a
	 * hypervisor flushes for a preempted CPU. perf_virt_to_phys() takes the same risk.
	 */
	folio_put(folio);
}

/* False if other code has been mapped at @address since the tick. Needs mmap_lock. */
bool profctl_witness_agrees(const struct profctl_witness *witness, struct mm_struct *mm,
			    unsigned long address)
{
	const struct vm_area_struct *vma = vma_lookup(mm, address);

	if (!vma)
		return false;
	if (witness->anonymous)
		return vma->anon_vma;
	return !witness->inode ||
	       (vma->vm_file && vma->vm_file->f_mapping->host == witness->inode &&
		vma->vm_pgoff + ((address - vma->vm_start) >> PAGE_SHIFT) == witness->index);
}

/* An anonymous page may be JIT code or a file's with a breakpoint in it, so it takes the worker. */
static noinline int by_page(struct profctl_space *space, unsigned long address)
{
	unsigned long start = address & PAGE_MASK;
	struct profctl_witness page;
	struct profctl_code *code;
	struct profctl_vdso vdso;
	struct profctl_key key;
	u64 offset;

	if (profctl_arch_find_vdso(space->mm, address, &vdso))
		return in_vdso(space, &vdso);
	if (address >= TASK_SIZE_MAX)
		return -EFAULT;

	profctl_witness_take(&page, address);
	if (!page.inode)
		return -EAGAIN;
	key = profctl_file_key(page.inode);
	code = profctl_code_find(&space->session->codes, &key);
	offset = (u64)page.index << PAGE_SHIFT;
	if (!code || offset < READ_ONCE(code->text_start) || offset >= READ_ONCE(code->text_end))
		return -EAGAIN;
	return found(space, code, start, PAGE_SIZE, start - offset);
}

static int compare_with_mapping(const void *key, const void *element)
{
	const struct profctl_mapping *mapping = element;
	unsigned long address = (unsigned long)key;

	return address < mapping->start ? -1 : address - mapping->start >= mapping->length;
}

static noinline int by_layout(struct profctl_space *space, unsigned long address)
{
	const struct profctl_mapping *mapping;

	mapping = bsearch((void *)address, space->layout->mappings, space->layout->count,
			  sizeof(*mapping), compare_with_mapping);
	if (!mapping)
		return -EFAULT;
	space->last = *mapping;
	return 0;
}

static int by_vma(struct profctl_space *space, unsigned long address)
{
	const struct vm_area_struct *vma = vma_lookup(space->mm, address);

	return vma && vma->vm_flags & VM_EXEC ? in_vma(space, vma) : -EFAULT;
}

/*
 * Only a plain hard interrupt can release mmap_lock, which may have to wake a waiter. On
 * PREEMPT_RT not even that: the unlock would turn interrupts on.
 */
static bool try_lock_in_tick(struct profctl_space *space)
{
	return !IS_ENABLED(CONFIG_PREEMPT_RT) && space->session->source->in_hardirq &&
	       mmap_read_trylock(space->mm);
}

static noinline int search(struct profctl_space *space, unsigned long address)
{
	int err;

	if (space->method == PROFCTL_BY_LAYOUT)
		return by_layout(space, address);
	if (space->method == PROFCTL_BY_RECENT)
		space->method = try_lock_in_tick(space) ? PROFCTL_BY_VMA : PROFCTL_BY_PAGE;

	err = space->method == PROFCTL_BY_PAGE ? by_page(space, address) : by_vma(space, address);
	if (!err && space->recent)
		profctl_recent_add(space->recent, &space->last);
	return err;
}

int profctl_space_look_up(struct profctl_space *space, unsigned long address)
{
	const struct profctl_mapping *known;

	known = space->recent ? profctl_recent_find(space->recent, address) : NULL;
	if (!known)
		return search(space, address);
	space->last = *known;
	return 0;
}

static size_t layout_size(size_t capacity)
{
	return sizeof(struct profctl_layout) + capacity * sizeof(struct profctl_mapping);
}

/* In the worker. Returns NULL if there is no room. */
struct profctl_layout *profctl_layout_copy(struct profctl_space *space)
{
	struct profctl_session *session = space->session;
	struct profctl_layout *layout;
	struct vma_iterator iterator;
	struct vm_area_struct *vma;
	size_t capacity = 0;

	vma_iter_init(&iterator, space->mm, 0);
	for_each_vma(iterator, vma)
		capacity += !!(vma->vm_flags & VM_EXEC);
	if (session->defer.layout_memory + layout_size(capacity) >
	    profctl_session_share(session, PROFCTL_SHARE_LAYOUTS))
		return NULL;
	layout = profctl_budget_alloc(&session->budget, layout_size(capacity));
	if (IS_ERR(layout))
		return NULL;

	session->defer.layout_memory += layout_size(capacity);
	layout->capacity = capacity;
	vma_iter_init(&iterator, space->mm, 0);
	for_each_vma(iterator, vma) {
		if (vma->vm_flags & VM_EXEC && layout->count < capacity && !in_vma(space, vma))
			layout->mappings[layout->count++] = space->last;
	}
	return layout;
}

void profctl_layout_free(struct profctl_session *session, struct profctl_layout *layout)
{
	if (!layout)
		return;
	session->defer.layout_memory -= layout_size(layout->capacity);
	profctl_budget_free(&session->budget, layout, layout_size(layout->capacity));
}
