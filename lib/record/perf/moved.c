// SPDX-License-Identifier: MIT
/* The same proof as in kmod/moved.c: the place of an executable segment, and its bytes. */
#include "perf/moved.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "symbols/elf_file.h"

#define RETRY_NS 1000000000

/* Pages that cannot be read are passed over. */
struct comparison {
	pid_t pid;
	int fd;
	struct profctl_extent text;
	unsigned int equal_pages;
	bool differs;
};

static unsigned int read_segments(int fd, struct profctl_segment segments[PROFCTL_MAX_SEGMENTS])
{
	g_autoptr(ElfFile) file = elf_file_open_fd(fd, "", NULL);
	unsigned int count = 0;
	GElf_Phdr header;

	for (int i = 0; file && count < PROFCTL_MAX_SEGMENTS && gelf_getphdr(file->elf, i, &header);
	     i++) {
		if (header.p_type == PT_LOAD)
			segments[count++] = (struct profctl_segment){
				.address = header.p_vaddr,
				.offset = header.p_offset,
				.text_size = header.p_flags & PF_X ? header.p_filesz : 0,
			};
	}
	return count;
}

static void compare_page(struct comparison *comparison, uint64_t address)
{
	const struct profctl_extent *text = &comparison->text;
	uint64_t page = address - address % getpagesize(), start = MAX(page, text->start);
	ssize_t size = (ssize_t)(MIN(page + getpagesize(), text->start + text->length) - start);
	g_autofree char *bytes = NULL;

	if (comparison->differs || address - text->start >= text->length)
		return;
	bytes = g_malloc(2 * size);
	if (process_vm_readv(comparison->pid, &(struct iovec){ bytes, size }, 1,
			     &(struct iovec){ GSIZE_TO_POINTER(start), size }, 1, 0) != size ||
	    pread(comparison->fd, bytes + size, size, (off_t)(start - text->bias)) != size)
		return;
	comparison->differs = memcmp(bytes, bytes + size, size) != 0;
	comparison->equal_pages += !comparison->differs;
}

static void judge(struct moved *moved, pid_t pid, uint64_t address)
{
	struct profctl_segment segments[PROFCTL_MAX_SEGMENTS];
	int fd = code_open_for_reading(moved->origin);
	unsigned int count;

	if (fd < 0)
		return;
	count = read_segments(fd, segments);
	for (unsigned int guess = 0; guess < count; guess++) {
		struct comparison comparison = {
			.pid = pid,
			.fd = fd,
			.text = profctl_policy_place_text(segments, count, guess, moved->memory),
		};
		const struct profctl_extent *text = &comparison.text;
		uint64_t step = MAX(text->length / PROFCTL_COMPARED_PAGES, (uint64_t)getpagesize());

		compare_page(&comparison, address);
		for (uint64_t at = 0; at < text->length; at += step)
			compare_page(&comparison, text->start + at);
		compare_page(&comparison, text->start + text->length - 1);

		/* What is writable may still be being filled. */
		moved->differs |= comparison.differs && !moved->is_writable;
		if (comparison.equal_pages && !comparison.differs) {
			moved->text = *text;
			moved->differs = false;
		}
		if (comparison.equal_pages)
			break;
	}
	close(fd);
}

struct moved *moved_new(const struct record_map *map, pid_t pid, struct code *origin, uint64_t bias)
{
	struct moved *moved = g_rc_box_new(struct moved);

	*moved = (struct moved){ .origin = code_ref(origin),
				 .memory = { map->start, map->end - map->start, bias },
				 .is_writable = map->writable };
	origin->nr_regions++;
	/* Now, since the process may be gone by the time of its first tick there. */
	if (!moved->is_writable)
		judge(moved, pid, map->start);
	return moved;
}

struct moved *moved_ref(struct moved *moved)
{
	return moved ? g_rc_box_acquire(moved) : NULL;
}

static void clear(void *data)
{
	struct moved *moved = data;

	moved->origin->nr_regions--;
	code_unref(moved->origin);
}

void moved_unref(struct moved *moved)
{
	if (moved)
		g_rc_box_release_full(moved, clear);
}

bool moved_holds(struct moved *moved, pid_t pid, uint64_t address, uint64_t time)
{
	if (!moved->text.length && !moved->differs &&
	    (!moved->tried || time > moved->tried + RETRY_NS)) {
		moved->tried = time;
		judge(moved, pid, address);
	}
	return address - moved->text.start < moved->text.length;
}
