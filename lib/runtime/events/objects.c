// SPDX-License-Identifier: MIT
/*
 * Lists the process's files of code in its journal: at its start, when one is asked for by its
 * path, and at exit, for all else that dlopen() has brought.
 */
#include "events/objects.h"

#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

#include "events/settings.h"

/* The dynamic linker reads the head of each file that it tries, and a library may need dozens. */
#define READ_FOR_OPENING 0x8000

static char program_path[PATH_MAX];
/* The journal_generation() in which dlopen() was last called. */
static uint32_t opened_in;

const char *objects_program_path(void)
{
	return *program_path ? program_path : (const char *)getauxval(AT_EXECFN);
}

uint32_t objects_path_text(const char *path)
{
	/* The stack may be a signal handler's. */
	char *whole = *path == '/' ? NULL : journal_map_private(PATH_MAX);
	int saved = errno;
	long length = whole ? syscall(SYS_getcwd, whole, PATH_MAX) : 0;
	uint32_t text;

	if (length > 0 && length + strlen(path) < PATH_MAX) {
		stpcpy(stpcpy(whole + length - 1, "/"), path);
		path = whole;
	}
	text = journal_text(path);
	journal_unmap_private(whole, PATH_MAX);
	errno = saved;
	return text;
}

static void add_object(const char *path, enum journal_object_role role)
{
	const struct journal_object_key key = { objects_path_text(path), role };

	journal_intern(JOURNAL_OBJECT, &key, sizeof(key), sizeof(struct journal_object));
}

/* Leaves out libc, which the collectors are made for, the dynamic linker and the vDSO. */
static int list_object(struct dl_phdr_info *object, size_t size, void *role)
{
	const char *name = object->dlpi_name;
	struct dl_find_object libc;

	if (!*name)
		add_object(objects_program_path(), JOURNAL_OBJECT_PROGRAM);
	else if (strchr(name, '/') && !strstr(name, "/" EVENTS_LIBRARY_PREFIX) &&
		 object->dlpi_addr != _r_debug.r_ldbase &&
		 !_dl_find_object((void *)gnu_get_libc_version(), &libc) &&
		 name != libc.dlfo_link_map->l_name)
		add_object(name, (uintptr_t)role);
	return 0;
}

/* A child of a fork that has not used the dynamic linker may have inherited its lock, held. */
static void list_opened(void *unused)
{
	if (__atomic_load_n(&opened_in, __ATOMIC_RELAXED) == journal_generation())
		dl_iterate_phdr(list_object, (void *)JOURNAL_OBJECT_OPENED);
}

void objects_note_opening(Lmid_t space, const char *name)
{
	if (!name || !journal_open())
		return;
	__atomic_store_n(&opened_in, journal_generation(), __ATOMIC_RELAXED);
	__atomic_fetch_add(&events_own_reads, READ_FOR_OPENING, __ATOMIC_RELAXED);
	if (space != LM_ID_BASE)
		events_warn(name,
			    " was opened with dlmopen(), which gives it a libc of its own, so "
			    "none of its events are seen. Open it with dlopen().",
			    NULL);
	else if (strchr(name, '/'))
		add_object(name, JOURNAL_OBJECT_OPENED);
}

__attribute__((constructor)) static void list_linked(void)
{
	int saved = errno;

	/* Started by name, the dynamic linker is the process's executable. */
	if (getauxval(AT_BASE))
		syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program_path, PATH_MAX - 1);
	dl_iterate_phdr(list_object, (void *)JOURNAL_OBJECT_LINKED);
	events_after_destructors(list_opened);
	errno = saved;
}
