// SPDX-License-Identifier: MIT
/* .debug_frame is not loaded with the code, so it is copied from the file, once. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "events/rules.h"
#include "journal/journal.h"

#define NAME ".debug_frame"
#define MAX_SIZE (256 << 20)

struct debug_frame {
	size_t size;
	uint8_t bytes[];
};

static struct debug_frame none;

/* By system call, so that --io does not count it and no thread is cancelled here. */
static bool read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
	return syscall(SYS_pread64, fd, bytes, size, offset) == (long)size;
}

static bool find_section(int fd, Elf64_Shdr *section)
{
	char name[sizeof(NAME)];
	Elf64_Shdr names;
	Elf64_Ehdr header;

	if (!read_at(fd, &header, sizeof(header), 0) ||
	    !read_at(fd, &names, sizeof(names), header.e_shoff + header.e_shstrndx * sizeof(names)))
		return false;
	for (size_t i = 0; i < header.e_shnum; i++) {
		if (!read_at(fd, section, sizeof(*section), header.e_shoff + i * sizeof(*section)))
			return false;
		if (section->sh_type == SHT_PROGBITS && !section->sh_flags &&
		    read_at(fd, name, sizeof(name), names.sh_offset + section->sh_name) &&
		    !memcmp(name, NAME, sizeof(name)))
			return section->sh_size <= MAX_SIZE;
	}
	return false;
}

static void discard(struct debug_frame *frame)
{
	if (frame != &none)
		journal_unmap_private(frame, sizeof(*frame) + frame->size);
}

static struct debug_frame *copy_section(int fd, uint64_t inode)
{
	struct debug_frame *frame;
	Elf64_Shdr section;
	struct stat status;

	if (syscall(SYS_fstat, fd, &status) || status.st_ino != inode ||
	    !find_section(fd, &section))
		return &none;
	frame = journal_map_private(sizeof(*frame) + section.sh_size);
	if (!frame)
		return &none;
	frame->size = section.sh_size;
	if (read_at(fd, frame->bytes, frame->size, section.sh_offset))
		return frame;
	discard(frame);
	return &none;
}

static struct debug_frame *load(const struct loaded_file *file)
{
	struct debug_frame *frame;
	int fd = -1;

	if (file->inode)
		fd = (int)syscall(SYS_openat, AT_FDCWD, file->path,
				  O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return &none;
	frame = copy_section(fd, file->inode);
	syscall(SYS_close, fd);
	return frame;
}

struct scanner debug_frame_read(const struct loaded_file *file)
{
	struct debug_frame **slot = &file->cache->debug_frame;
	struct debug_frame *known = __atomic_load_n(slot, __ATOMIC_ACQUIRE);

	if (!known) {
		struct debug_frame *fresh = load(file);

		if (__atomic_compare_exchange_n(slot, &known, fresh, false, __ATOMIC_ACQ_REL,
						__ATOMIC_ACQUIRE))
			known = fresh;
		else
			discard(fresh);
	}
	return (struct scanner){ known->bytes, known->bytes + known->size };
}
