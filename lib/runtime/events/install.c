// SPDX-License-Identifier: MIT
/*
 * Puts a library's hooks to work. Each library that has some links a copy of this, as RTLD_NEXT
 * depends on who asks. The program's constructors may run before ours and open a plug-in, so each
 * copy also stands in the way of dlopen().
 */
#include <errno.h>

#include "events/objects.h"
#include "events/redirect.h"

#define HIDDEN __attribute__((visibility("hidden"), used))

static struct bypass bypass;
static bool is_installed;

/* After a tail call, dlsym() would search on behalf of our caller. */
static void find_next(const char *name, void **address)
{
	*address = dlsym(RTLD_NEXT, name);
	if (!*address)
		dlerror();
}

__attribute__((constructor)) static void install(void)
{
	int saved = errno;

	events_look_up_all();
	bypass = redirect_libc(find_next);
	__atomic_store_n(&is_installed, true, __ATOMIC_RELEASE);
	errno = saved;
}

static void before_opening(Lmid_t space, const char *name, int mode)
{
	if (!__atomic_load_n(&is_installed, __ATOMIC_ACQUIRE))
		install();
	if (name && mode & RTLD_DEEPBIND && bypass.function)
		events_warn(name, " was opened with RTLD_DEEPBIND, and so goes past ",
			    bypass.library, " and the collectors when it calls ", bypass.function,
			    " and the like. Those calls are not seen; do without one of the two.",
			    NULL);
	objects_note_opening(space, name);
}

HIDDEN void *before_dlopen(const char *name, int mode);
void *before_dlopen(const char *name, int mode)
{
	before_opening(LM_ID_BASE, name, mode);
	return EVENTS_NEXT(dlopen);
}

HIDDEN void *before_dlmopen(Lmid_t space, const char *name, int mode);
void *before_dlmopen(Lmid_t space, const char *name, int mode)
{
	before_opening(space, name, mode);
	return EVENTS_NEXT(dlmopen);
}

/* Both take $ORIGIN and the folders to search from the object that they return to. */
ARCH_DEFINE_WITH_PREFACE(dlopen, before_dlopen);
ARCH_DEFINE_WITH_PREFACE(dlmopen, before_dlmopen);
