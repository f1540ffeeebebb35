// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory counts as a file's text if it lies where the file's other mappings put an executable
 * segment, and holds that segment's bytes.
 *
 * A look at the neighbouring mappings rules out nearly all generated code. For the rest a scout
 * reads the file's segments, compares pages, and leaves a verdict. Ticks go by that for a second,
 * as long as the mappings stay the same, and the few bytes that they look at.
 */

#include <linux/highmem.h>
#include <linux/kthread.h>
#include <linux/pagemap.h>
#include <linux/random.h>

#include "session.h"
#include "witness.h"

#define BUDGET_PER_VERDICT SZ_32K
#define MAX_VERDICTS 1024
#define VERDICT_LIFETIME HZ

/* Files that are compared for one tick. */
#define MAX_COMPARISONS 2

#define PROBE_SIZE 32

/**
 * struct profctl_verdict - what a scout found in one mapping
 * @text: the part that is the file's text, which may be empty
 * @probe: where bytes decided it: some that matched, or else the first that did not
 * @expires: in jiffies
 * @seal: a hash of all that, of the mappings and of the bytes at @probe
 *
 * Verdicts are read and written without a lock. One that is torn, is another mapping's or is about
 * memory that has changed has the wrong seal.
 */
struct profctl_verdict {
	struct profctl_extent text;
	unsigned long probe;
	unsigned long expires;
	u64 seal;
};

/* Memory that may be a copy, a mapping of the file that it would be a copy of, and a hash of both. */
struct suspect {
	const struct vm_area_struct *vma;
	const struct vm_area_struct *anchor;
	u64 hash;
};

/* The state of a comparison. Pages that are absent on either side are passed over. */
struct comparison {
	struct address_space *file;
	struct profctl_verdict verdict;
	unsigned int equal_pages;
	bool differs;
};

int profctl_moved_init(struct profctl_session *session)
{
	struct profctl_moved *moved = &session->moved;

	if (!(session->config.flags & PROFCTL_USEKP))
		return 0;
	moved->seed = get_random_u64() | 1;
	moved->bits =
		ilog2(min_t(size_t, session->budget.limit / BUDGET_PER_VERDICT, MAX_VERDICTS));
	moved->verdicts = profctl_budget_alloc(&session->budget, sizeof(*moved->verdicts)
									 << moved->bits);
	return PTR_ERR_OR_ZERO(moved->verdicts);
}

void profctl_moved_destroy(struct profctl_session *session)
{
	struct profctl_moved *moved = &session->moved;

	profctl_budget_free(&session->budget, moved->verdicts,
			    sizeof(*moved->verdicts) << moved->bits);
}

static const struct inode *inode_of(const struct vm_area_struct *vma)
{
	return vma && vma->vm_file ? file_inode(vma->vm_file) : NULL;
}

static unsigned long bias_of(const struct vm_area_struct *vma)
{
	return vma->vm_start - (vma->vm_pgoff << PAGE_SHIFT);
}

/* As exec and the dynamic linker make them. */
static bool is_loaded_file(const struct vm_area_struct *vma)
{
	return inode_of(vma) && S_ISREG(inode_of(vma)->i_mode) &&
	       !(vma->vm_flags & (VM_MAYSHARE | VM_HUGETLB));
}

/*
 * Text is followed by its file's data, whereas what follows other memory is the start of a file.
 * Only a program's own text is also looked for at the end of its file.
 */
static const struct vm_area_struct *find_anchor(const struct vm_area_struct *vma)
{
	struct mm_struct *mm = vma->vm_mm;
	bool in_program = vma->vm_start < mm->end_code && vma->vm_end > mm->start_code;
	const struct vm_area_struct *before, *after;
	int steps = 0;

	VMA_ITERATOR(following, mm, vma->vm_end);

	/* Most generated code is writable, and so costs its ticks no search. */
	if (!(vma->vm_flags & VM_READ) || (vma->vm_flags & VM_WRITE && !in_program) ||
	    !profctl_arch_can_borrow_mm())
		return NULL;

	do
		after = steps++ < PROFCTL_MAX_NEIGHBOURS ? vma_next(&following) : NULL;
	while (after && !is_loaded_file(after));
	/* A deleted file's own text ends here. */
	if (after && inode_of(after) == inode_of(vma))
		return NULL;
	if (after && after->vm_pgoff)
		return after;

	before = vma_lookup(mm, vma->vm_start - 1);
	if (!is_loaded_file(before) || inode_of(before) == inode_of(vma))
		return NULL;
	return in_program || inode_of(before) == inode_of(after) ? before : NULL;
}

bool profctl_moved_is_suspect(const struct vm_area_struct *vma)
{
	return profctl_may_be_copy(vma) && find_anchor(vma);
}

static u64 mix(const struct profctl_moved *moved, u64 hash, const u64 *words, size_t count)
{
	while (count--)
		hash = (rol64(hash, 32) ^ *words++) * moved->seed;
	return hash;
}

static u64 hash_mappings(const struct profctl_moved *moved, const struct suspect *suspect)
{
	const struct vm_area_struct *vma = suspect->vma, *anchor = suspect->anchor;
	const struct profctl_key key = profctl_file_key(inode_of(anchor));
	const u64 words[] = {
		profctl_arch_mm_id(vma->vm_mm),
		vma->vm_start,
		vma->vm_end,
		vma->vm_flags,
		bias_of(anchor),
		key.object,
	};

	return mix(moved, mix(moved, 0, words, ARRAY_SIZE(words)), key.detail,
		   ARRAY_SIZE(key.detail));
}

static bool is_suspect(const struct profctl_moved *moved, const struct vm_area_struct *vma,
		       struct suspect *suspect)
{
	*suspect = (struct suspect){ vma, find_anchor(vma) };
	if (suspect->anchor)
		suspect->hash = hash_mappings(moved, suspect);
	return suspect->anchor;
}

static struct profctl_verdict *place_of(const struct profctl_moved *moved,
					const struct suspect *suspect)
{
	return &moved->verdicts[suspect->hash >> (64 - moved->bits)];
}

/* In the suspect's address space. Returns 0, which is no seal, if the probe cannot be read. */
static u64 seal_of(const struct profctl_moved *moved, const struct suspect *suspect,
		   const struct profctl_verdict *verdict)
{
	const u64 fields[] = { verdict->text.start, verdict->text.length, verdict->text.bias,
			       verdict->probe, verdict->expires };
	u64 bytes[PROBE_SIZE / sizeof(u64)];

	if (!profctl_arch_copy_from_user(bytes, round_down(verdict->probe, PROBE_SIZE), PROBE_SIZE))
		return 0;
	return mix(moved, mix(moved, suspect->hash, fields, ARRAY_SIZE(fields)), bytes,
		   ARRAY_SIZE(bytes));
}

/* Returns false unless the verdict still holds, apart from its age. */
static bool read_verdict(const struct profctl_moved *moved, const struct suspect *suspect,
			 struct profctl_verdict *verdict)
{
	const struct vm_area_struct *vma = suspect->vma;

	/* The seal shows a torn copy. */
	data_race(memcpy(verdict, place_of(moved, suspect), sizeof(*verdict)));
	/* All that follows must see this one copy. */
	barrier();
	return verdict->seal && verdict->probe >= vma->vm_start && verdict->probe < vma->vm_end &&
	       verdict->seal == seal_of(moved, suspect, verdict);
}

static struct file *apply(const struct suspect *suspect, const struct profctl_verdict *verdict,
			  unsigned long address, struct profctl_mapping *mapping)
{
	unsigned long end = verdict->text.start + verdict->text.length;

	if (!verdict->text.length)
		return NULL;
	if (address < verdict->text.start) {
		mapping->length = verdict->text.start - mapping->start;
		return NULL;
	}
	if (address >= end) {
		mapping->length -= end - mapping->start;
		mapping->start = end;
		return NULL;
	}
	*mapping = (struct profctl_mapping){ verdict->text.start, verdict->text.length,
					     verdict->text.bias };
	return suspect->anchor->vm_file;
}

/* In the tick. Whether the code at @address, if it counts as the file's, may since have been changed. */
static bool is_in_doubt(const struct suspect *suspect, const struct profctl_extent *text,
			unsigned long address)
{
	unsigned long start = max(round_down(address, PROBE_SIZE), text->start);
	size_t size = min(round_up(address + 1, PROBE_SIZE), text->start + text->length) - start;
	u8 bytes[PROBE_SIZE], expected[PROBE_SIZE];

	if (address - text->start >= text->length || size > PROBE_SIZE ||
	    !profctl_witness_read_file(suspect->anchor->vm_file->f_mapping, start - text->bias,
				       expected, size))
		return false;
	return !profctl_arch_copy_from_user(bytes, start, size) || memcmp(bytes, expected, size);
}

struct file *profctl_moved_recall(struct profctl_moved *moved, const struct vm_area_struct *vma,
				  unsigned long address, struct profctl_mapping *mapping)
{
	struct profctl_verdict verdict;
	struct suspect suspect;

	if (!is_suspect(moved, vma, &suspect))
		return NULL;
	if (!read_verdict(moved, &suspect, &verdict) || time_after(jiffies, verdict.expires) ||
	    is_in_doubt(&suspect, &verdict.text, address))
		return ERR_PTR(-EAGAIN);
	return apply(&suspect, &verdict, address, mapping);
}

/* Returns where the bytes first differ, @end if nowhere, or 0 if they cannot be read. */
static unsigned long find_difference(const u8 *page, unsigned long address, unsigned long end)
{
	u8 bytes[8 * PROBE_SIZE];

	while (address < end) {
		size_t size = min(end - address, sizeof(bytes));
		const u8 *expected = page + offset_in_page(address);

		if (!profctl_arch_copy_from_user(bytes, address, size))
			return 0;
		if (memcmp(bytes, expected, size)) {
			size_t same = 0;

			/* The file may be written meanwhile. */
			while (same < size - 1 && bytes[same] == expected[same])
				same++;
			return address + same;
		}
		address += size;
	}
	return address;
}

/* From the page cache only, and without a fault: a scout waits for nothing. */
static void compare_page(struct comparison *comparison, unsigned long address)
{
	struct profctl_verdict *verdict = &comparison->verdict;
	unsigned long start = max(address & PAGE_MASK, verdict->text.start), found = 0;
	unsigned long end = min(PAGE_ALIGN(address + 1),
				verdict->text.start + verdict->text.length);
	struct page *page;

	if (comparison->differs || address - verdict->text.start >= verdict->text.length)
		return;
	page = find_get_page(comparison->file, (address - verdict->text.bias) >> PAGE_SHIFT);
	if (!page)
		return;
	if (PageUptodate(page)) {
		const u8 *bytes = kmap_local_page(page);

		found = find_difference(bytes, start, end);
		kunmap_local(bytes);
	}
	put_page(page);

	if (found == end && !comparison->equal_pages++)
		verdict->probe = address;
	if (found && found != end) {
		comparison->differs = true;
		verdict->probe = found;
	}
}

/*
 * Replaces @verdict, unless there was nothing to compare. The page of its probe is looked at again,
 * so that a difference is not forgotten.
 */
static void judge(const struct suspect *suspect, unsigned long address,
		  struct profctl_verdict *verdict)
{
	const struct vm_area_struct *vma = suspect->vma, *anchor = suspect->anchor;
	const struct profctl_extent memory = { vma->vm_start, vma->vm_end - vma->vm_start,
					       bias_of(anchor) };
	struct profctl_segment segments[PROFCTL_MAX_SEGMENTS];
	unsigned int count = profctl_read_segments(anchor->vm_file, segments);
	unsigned long old_probe = verdict->probe;

	for (unsigned int guess = 0; guess < count; guess++) {
		struct comparison comparison = {
			.file = anchor->vm_file->f_mapping,
			.verdict.text = profctl_policy_place_text(segments, count, guess, memory),
		};
		const struct profctl_extent *text = &comparison.verdict.text;
		unsigned long step = PAGE_ALIGN(DIV_ROUND_UP(text->length, PROFCTL_COMPARED_PAGES));

		if (!PAGE_ALIGNED(text->bias))
			continue;
		compare_page(&comparison, address);
		compare_page(&comparison, old_probe);
		for (unsigned long at = 0; at < text->length; at += step)
			compare_page(&comparison, text->start + at);
		compare_page(&comparison, text->start + text->length - 1);

		if (comparison.differs)
			*verdict = (struct profctl_verdict){ .probe = comparison.verdict.probe };
		else if (comparison.equal_pages)
			*verdict = comparison.verdict;
		if (comparison.equal_pages)
			break;
	}
}

static bool page_differs(const struct suspect *suspect, const struct profctl_verdict *verdict,
			 unsigned long address)
{
	struct comparison comparison = { suspect->anchor->vm_file->f_mapping, *verdict };

	compare_page(&comparison, address);
	return comparison.differs;
}

struct file *profctl_moved_examine(struct profctl_moved *moved, const struct vm_area_struct *vma,
				   unsigned long address, struct profctl_mapping *mapping,
				   unsigned int *comparisons)
{
	struct profctl_verdict verdict;
	struct suspect suspect;
	bool holds;

	mmap_assert_locked(vma->vm_mm);

	if (!is_suspect(moved, vma, &suspect))
		return NULL;

	/*
	 * Without a reference to mm_users, which could outlast the process. The page tables stay
	 * while mmap_lock is held, since exit_mmap() takes it for writing to free them, and nothing
	 * here handles a fault.
	 */
	kthread_use_mm(vma->vm_mm);
	holds = read_verdict(moved, &suspect, &verdict) &&
		!page_differs(&suspect, &verdict, address);
	if (!holds)
		verdict = (struct profctl_verdict){ .probe = address };
	if ((!holds || time_after(jiffies, verdict.expires)) &&
	    (*comparisons)++ < MAX_COMPARISONS) {
		judge(&suspect, address, &verdict);
		verdict.expires = jiffies + VERDICT_LIFETIME;
		verdict.seal = seal_of(moved, &suspect, &verdict);
		/* See struct profctl_verdict. */
		data_race(memcpy(place_of(moved, &suspect), &verdict, sizeof(verdict)));
	}
	kthread_unuse_mm(vma->vm_mm);
	/* An exit on arm64 frees pages without flushing them, so what was compared may be another's. */
	smp_rmb();
	if (!atomic_read(&vma->vm_mm->mm_users))
		return NULL;
	return apply(&suspect, &verdict, address, mapping);
}
