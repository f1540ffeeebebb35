// SPDX-License-Identifier: GPL-2.0-only

#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/uaccess.h>

#include "arch.h"
#include "scout.h"
#include "witness.h"

/*
 * Where a TLB flush needs no interrupt, a page can be unmapped while a tick holds it, and freeing
 * it takes locks. So the last reference is left here. Only an NMI can interrupt a tick, which makes
 * one place for each enough; while its place is taken, a tick asks for no page.
 */
static DEFINE_PER_CPU(struct folio *, left_folios[2]);

static void put_folio_or_leave(struct folio *folio, struct folio **place)
{
	/* A device's pages have been counted from one, with work to do on getting there. */
	if (!folio_is_zone_device(folio) && atomic_add_unless(&folio->_refcount, -1, 1))
		return;
	WRITE_ONCE(*place, folio);
	profctl_scout_wake();
}

/* In process context. */
void profctl_witnesses_put_folios(unsigned int cpu)
{
	for (int i = 0; i < ARRAY_SIZE(left_folios); i++) {
		struct folio **place = per_cpu_ptr(&left_folios[i], cpu);
		struct folio *folio = READ_ONCE(*place) ? xchg(place, NULL) : NULL;

		if (folio)
			folio_put(folio);
	}
}

/* With interrupts off, on current's page tables. It never reads @address, which may be a device's. */
void profctl_witness_take_own(struct profctl_witness *witness, unsigned long address)
{
	struct folio **place = this_cpu_ptr(&left_folios[!!in_nmi()]);
	const struct address_space *mapping;
	struct folio *folio;
	struct page *page;
	bool present;

	*witness = (struct profctl_witness){};
	if (READ_ONCE(*place))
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
	put_folio_or_leave(folio, place);
}

/*
 * For code, with interrupts off. An NMI can come amid a context switch, when current's page tables
 * are not the CPU's and can be freed without waiting for it. Reading user memory fails at such a moment.
 */
void profctl_witness_take(struct profctl_witness *witness, unsigned long address)
{
	char byte;

	if (in_nmi() && !profctl_arch_copy_from_user(&byte, address, sizeof(byte)))
		*witness = (struct profctl_witness){};
	else
		profctl_witness_take_own(witness, address);
}

/* In a hard interrupt, and within one page. False if that is not in the page cache. */
bool profctl_witness_read_file(struct address_space *file, u64 offset, void *to, size_t size)
{
	struct folio **place = this_cpu_ptr(&left_folios[0]);
	struct page *page = READ_ONCE(*place) ? NULL : find_get_page(file, offset >> PAGE_SHIFT);
	bool is_read = page && PageUptodate(page);

	if (is_read)
		memcpy_from_page(to, page, offset_in_page(offset), size);
	if (page)
		put_folio_or_leave(page_folio(page), place);
	return is_read;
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
