// SPDX-License-Identifier: MIT
/* Notes which file each piece of code is from, while the program can still tell. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "events/code.h"
#include "events/objects.h"

#define MAPS_BUFFER_SIZE 0x4000
/* Before the inode in a line of /proc/PID/maps: the range, permissions, offset and device. */
#define FIELDS_BEFORE_INODE 4
#define DELETED " (deleted)"

struct segments {
	const Elf64_Phdr *first;
	const Elf64_Phdr *end;
	uint64_t bias;
};

/* A loaded object. Without a build ID it can only be told from its successor by the epoch. */
struct object {
	struct journal_record record;
	struct object_key {
		uint64_t base;
		uint32_t name;
		uint32_t epoch;
		uint64_t build_id_size;
		uint8_t build_id[JOURNAL_BUILD_ID_SIZE];
	} key;
	uint32_t module;
};

static struct segments segments_of(const struct dl_find_object *object)
{
	const Elf64_Ehdr *header = object->dlfo_map_start;
	struct segments segments = { .bias = object->dlfo_link_map->l_addr };

	/* A program with gaps between its segments is found one segment at a time. */
	if (!object->dlfo_link_map->l_prev) {
		segments.first = (const Elf64_Phdr *)getauxval(AT_PHDR);
		segments.end = segments.first + getauxval(AT_PHNUM);
	} else if (!memcmp(header->e_ident, ELFMAG, SELFMAG) &&
		   header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) <= getauxval(AT_PAGESZ)) {
		segments.first = (const Elf64_Phdr *)((const char *)header + header->e_phoff);
		segments.end = segments.first + header->e_phnum;
	}
	return segments;
}

static void find_build_id(const struct segments *segments, const Elf64_Phdr *notes,
			  struct object_key *key)
{
	const char *start = (const char *)(segments->bias + notes->p_vaddr);
	uint64_t alignment = MAX(notes->p_align, 4);

	for (uint64_t at = 0; at + sizeof(Elf64_Nhdr) <= notes->p_filesz;) {
		const Elf64_Nhdr *note = (const Elf64_Nhdr *)(start + at);
		uint64_t content = roundup(at + sizeof(*note) + note->n_namesz, alignment);

		at = roundup(content + note->n_descsz, alignment);
		if (at <= notes->p_filesz && note->n_type == NT_GNU_BUILD_ID &&
		    note->n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(note + 1, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) &&
		    note->n_descsz <= sizeof(key->build_id)) {
			key->build_id_size = note->n_descsz;
			memcpy(key->build_id, start + content, note->n_descsz);
		}
	}
}

static bool covers(const char *line, uint64_t address)
{
	char *rest;

	return strtoull(line, &rest, 16) <= address && address < strtoull(rest + 1, NULL, 16);
}

/* The line of /proc/self/maps for @address, somewhere in @buffer; or NULL. */
static char *find_line(int fd, char *buffer, uint64_t address)
{
	size_t kept = 0;
	ssize_t count;

	while ((count = syscall(SYS_read, fd, buffer + kept, MAPS_BUFFER_SIZE - kept)) > 0) {
		char *line = buffer, *end = buffer + kept + count, *newline;

		for (; (newline = memchr(line, '\n', end - line)); line = newline + 1) {
			*newline = '\0';
			if (covers(line, address))
				return line;
		}
		kept = end - line;
		memmove(buffer, line, kept);
	}
	return NULL;
}

static const char *parse_line(char *line, uint64_t *inode)
{
	size_t length = strlen(line);

	if (length > strlen(DELETED) && !strcmp(line + length - strlen(DELETED), DELETED))
		line[length - strlen(DELETED)] = '\0';
	for (int i = 0; i < FIELDS_BEFORE_INODE && strchr(line, ' '); i++)
		line = strchr(line, ' ') + 1;
	*inode = strtoull(line, &line, 10);
	return line + strspn(line, " ");
}

static uint64_t nanoseconds(struct timespec time)
{
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

/* The dynamic linker's name for it may be relative to a folder that the program has left. */
static void describe_file(struct journal_module *module, uint64_t address, const char *name)
{
	int fd = (int)syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
	char *buffer = journal_map_private(MAPS_BUFFER_SIZE);
	char *line = fd >= 0 && buffer ? find_line(fd, buffer, address) : NULL;
	const char *path = *name ? name : objects_program_path();
	struct stat status;
	uint64_t inode = 0;

	if (fd >= 0)
		syscall(SYS_close, fd);
	if (line)
		path = parse_line(line, &inode);
	module->path = journal_text(path);
	if (!syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) && status.st_ino == inode) {
		module->inode = inode;
		module->length = status.st_size;
		module->mtime_ns = nanoseconds(status.st_mtim);
		module->ctime_ns = nanoseconds(status.st_ctim);
	}
	journal_unmap_private(buffer, MAPS_BUFFER_SIZE);
}

static uint32_t add_module(const struct object_key *key, uint64_t address, const char *name)
{
	struct journal_module like = { .base = key->base, .build_id_size = key->build_id_size };

	memcpy(like.build_id, key->build_id, sizeof(like.build_id));
	if (key->base != getauxval(AT_SYSINFO_EHDR)) {
		describe_file(&like, address, name);
		if (!like.path)
			return 0;
	}
	return journal_ref(journal_intern(JOURNAL_MODULE, (char *)&like + sizeof(like.record),
					  sizeof(like) - sizeof(like.record), sizeof(like)));
}

uint32_t module_find(const struct dl_find_object *object, uint64_t address, uint64_t *offset)
{
	const char *name = object->dlfo_link_map->l_name;
	struct object_key key = { .name = journal_text(name) };
	struct segments segments = segments_of(object);
	struct object *known;
	uint32_t module;

	for (const Elf64_Phdr *segment = segments.first; segment != segments.end; segment++) {
		uint64_t start = segments.bias + segment->p_vaddr;

		if (segment->p_type == PT_NOTE)
			find_build_id(&segments, segment, &key);
		if (segment->p_type != PT_LOAD)
			continue;
		key.base = key.base ?: start - segment->p_offset;
		if (address - start < segment->p_filesz)
			*offset = address - start + segment->p_offset;
	}
	if (!*offset)
		return 0;
	if (!key.build_id_size)
		key.epoch = __atomic_load_n(&events_code_epoch, __ATOMIC_ACQUIRE);
	known = journal_intern(PRIVATE_OBJECT, &key, sizeof(key), sizeof(*known));
	if (!known)
		return 0;
	module = __atomic_load_n(&known->module, __ATOMIC_ACQUIRE) ?:
								     add_module(&key, address, name);
	__atomic_store_n(&known->module, module, __ATOMIC_RELEASE);
	return module;
}

struct module_rules {
	struct journal_record record;
	struct module_rules_key {
		uint64_t bias;
		uint64_t module;
	} key;
	struct rule_cache cache;
};

bool module_describe(const struct dl_find_object *object, uint32_t module, struct loaded_file *file)
{
	const struct journal_module *saved = journal_at(module);
	const struct journal_text *path = saved ? journal_at(saved->path) : NULL;
	const struct segments segments = segments_of(object);
	const struct module_rules_key key = { segments.bias, module };
	struct module_rules *rules = journal_intern(PRIVATE_RULES, &key, sizeof(key),
						    sizeof(*rules));

	if (!rules)
		return false;
	*file = (struct loaded_file){
		.first_segment = segments.first,
		.end_of_segments = segments.end,
		.bias = segments.bias,
		.index = object->dlfo_eh_frame,
		.path = path ? path->text : NULL,
		.inode = path ? saved->inode : 0,
		.cache = &rules->cache,
	};
	if (!object->dlfo_link_map->l_prev)
		file->entry = getauxval(AT_ENTRY);
	else if (segments.first)
		file->entry = segments.bias + ((const Elf64_Ehdr *)object->dlfo_map_start)->e_entry;
	return true;
}
