// SPDX-License-Identifier: GPL-2.0-only

#include <linux/highmem.h>
#include <linux/memory_hotplug.h>
#include <linux/mm.h>
#include <linux/pagemap.h>

#include "arch.h"
#include "scout.h"
#include "witness.h"

#define NO_PFN ULONG_MAX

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

/* On current's page tables, which are not freed while interrupts are off. */
static unsigned long pfn_at(unsigned long address)
{
	pgd_t *pgdp = pgd_offset(current->mm, address), pgd = READ_ONCE(*pgdp);
	p4d_t *p4dp, p4d;
	pud_t *pudp, pud;
	pmd_t pmd;
	pte_t pte;

	if (pgd_none(pgd))
		return NO_PFN;
	p4dp = p4d_offset_lockless(pgdp, pgd, address);
	p4d = READ_ONCE(*p4dp);
	if (!p4d_present(p4d))
		return NO_PFN;

	pudp = pud_offset_lockless(p4dp, p4d, address);
	pud = READ_ONCE(*pudp);
	if (!pud_present(pud))
		return NO_PFN;
	if (pud_leaf(pud))
		return pud_pfn(pud) + PFN_DOWN(address & ~PUD_MASK);

	pmd = READ_ONCE(*pmd_offset_lockless(pudp, pud, address));
	if (!pmd_present(pmd))
		return NO_PFN;
	if (pmd_leaf(pmd))
		return pmd_pfn(pmd) + PFN_DOWN(address & ~PMD_MASK);

	pte = READ_ONCE(*pte_offset_kernel(&pmd, address));
	return pte_present(pte) && !pte_special(pte) ? pte_pfn(pte) : NO_PFN;
}

/*
 * As fast GUP does it: the page may be freed and used again until the reference is taken, which is
 * a full barrier, so the tables are asked twice. A device's memory is not online, and gives NULL.
 *
 * Fast GUP itself will not do. It drops its reference to a page that was unmapped meanwhile, which
 * can be the last, and neither an NMI nor a tick on PREEMPT_RT may free.
 */
static struct page *get_page_at(unsigned long address, struct folio **place)
{
	unsigned long pfn = address < TASK_SIZE_MAX ? pfn_at(address) : NO_PFN;
	struct page *page = pfn == NO_PFN ? NULL : pfn_to_online_page(pfn);
	struct folio *folio = page ? page_folio(page) : NULL;

	if (!folio || !folio_try_get(folio))
		return NULL;
	if (pfn_at(address) == pfn && page_folio(page) == folio)
		return page;
	put_folio_or_leave(folio, place);
	return NULL;
}

/* With interrupts off, on current's page tables. It never reads @address, which may be a device's. */
void profctl_witness_take_own(struct profctl_witness *witness, unsigned long address)
{
	struct folio **place = this_cpu_ptr(&left_folios[!!in_nmi()]);
	const struct address_space *mapping;
	struct folio *folio;
	struct page *page;

	*witness = (struct profctl_witness){};
	page = READ_ONCE(*place) ? NULL : get_page_at(address, place);
	if (!page)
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

/*
 * Within one page. False if that is not in the page cache. The search can free a page, so this is
 * only for a tick that holds mmap_lock: one in a plain hard interrupt, and not on PREEMPT_RT.
 */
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
