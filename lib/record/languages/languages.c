// SPDX-License-Identifier: MIT
#include "languages/languages.h"

#include <sys/stat.h>
#include <unistd.h>

#include "capture/code.h"
#include "perf/procfs.h"
#include "unwind/image.h"

/* V8 sets this much aside for code, and makes it executable as it goes. */
#define ROOM_FOR_CODE (128 << 20)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

static const struct language *const languages[] = {
	/* Its frames are native ones, so no excerpt names it. */
	[0] = &go_language,
	[LANGUAGE_PYTHON] = &python_language,
	[LANGUAGE_JAVA] = &hotspot_language,
	[LANGUAGE_JAVASCRIPT] = &v8_language,
};

const struct language *languages_find(uint64_t number)
{
	return number && number < G_N_ELEMENTS(languages) ? languages[number] : NULL;
}

static Elf *open_elf(int fd)
{
	elf_version(EV_CURRENT);
	return elf_begin(fd, ELF_C_READ, NULL);
}

static const struct language *recognize(Elf *elf, GError **error)
{
	if (gelf_getclass(elf) != ELFCLASS64)
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
		if (languages[i]->is_in(elf))
			return languages[i]->check(elf, error) ? languages[i] : NULL;
	}
	return NULL;
}

const struct language *languages_recognize(int fd, GError **error)
{
	g_autoptr(Elf) elf = open_elf(fd);

	return recognize(elf, error);
}

GBytes *languages_recipe_of_file(int fd)
{
	g_autoptr(Elf) elf = open_elf(fd);
	const struct language *language = recognize(elf, NULL);

	return language && language->for_file ? language->for_file(elf) : NULL;
}

struct search {
	struct language_process process;
	/* The first that generates code, and its file. */
	const struct language *language;
	int fd;
};

/* The link takes a capability, and the path may lead to another file by now. */
static int open_mapped(pid_t pid, const struct record_map *map)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/map_files/%lx-%lx", pid, map->start,
						map->end);
	g_autofree char *path = g_strdup_printf("/proc/%d/root%s", pid, map->path);
	struct stat status;
	int fd = code_open_regular(link, &status);

	if (fd >= 0)
		return fd;
	fd = code_open_regular(path, &status);
	if (fd < 0 || status.st_ino == map->inode)
		return fd;
	close(fd);
	return -1;
}

static void examine_file(struct search *search, const struct record_map *map)
{
	int fd = open_mapped(search->process.pid, map);
	g_autoptr(Elf) elf = fd < 0 ? NULL : open_elf(fd);
	const struct language *language = recognize(elf, NULL);
	GElf_Phdr segment;

	for (int i = 0; language && language->for_process && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
		    map->offset >= segment.p_offset + segment.p_filesz)
			continue;
		search->process.bias = map->start - map->offset + segment.p_offset -
				       segment.p_vaddr;
		search->language = language;
		search->fd = fd;
		return;
	}
	if (fd >= 0)
		close(fd);
}

/* They come in the order of their addresses. */
static void examine_map(const struct record_map *map, const struct record_map *anchor, void *data)
{
	struct search *search = data;
	GArray *generated = search->process.generated;
	uint64_t *last_end = generated->len ?
				     &g_array_index(generated, uint64_t, generated->len - 1) :
				     NULL;

	if (*map->path || anchor) {
		if (last_end)
			*last_end = MIN(*last_end, map->start);
		if (*map->path == '/' && !search->language)
			examine_file(search, map);
	} else if (!last_end || map->end > *last_end) {
		uint64_t pair[] = { map->start, MAX(map->end, map->start + ROOM_FOR_CODE) };

		g_array_append_vals(generated, pair, G_N_ELEMENTS(pair));
	}
}

struct listing {
	pid_t pid;
	GArray *fds;
};

static void list_if_runtime(const struct record_map *map, const struct record_map *anchor,
			    void *data)
{
	struct listing *listing = data;
	int fd = *map->path == '/' ? open_mapped(listing->pid, map) : -1;

	if (fd >= 0 && languages_recognize(fd, NULL))
		g_array_append_val(listing->fds, fd);
	else if (fd >= 0)
		close(fd);
}

GArray *languages_open_runtimes(pid_t pid)
{
	struct listing listing = { pid, g_array_new(FALSE, FALSE, sizeof(int)) };

	procfs_read_maps(pid, pid, list_if_runtime, &listing);
	return listing.fds;
}

GBytes *languages_recipe_of_process(pid_t pid)
{
	g_autoptr(GArray) generated = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	struct search search = { .process = { .pid = pid, .generated = generated } };
	GBytes *recipe;
	Elf *elf;

	procfs_read_maps(pid, pid, examine_map, &search);
	if (!search.language)
		return NULL;
	elf = open_elf(search.fd);
	recipe = search.language->for_process(elf, &search.process);
	elf_end(elf);
	close(search.fd);
	return recipe;
}
