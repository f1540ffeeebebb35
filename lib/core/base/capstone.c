// SPDX-License-Identifier: MIT
/*
 * Relocating libcapstone takes longer than all the rest of "profctl on", and shows in the profile.
 * These stand-ins keep it out of the link, and load it at the first cs_open(). A call to a function
 * that is missing here still works, but links the library again.
 */
#include "base/capstone.h"

#include <dlfcn.h>

#include <capstone.h>
#include <glib.h>

#define SONAME "libcapstone.so." G_STRINGIFY(CS_API_MAJOR)

static struct {
	typeof(cs_open) *cs_open;
	typeof(cs_close) *cs_close;
	typeof(cs_option) *cs_option;
	typeof(cs_malloc) *cs_malloc;
	typeof(cs_free) *cs_free;
	typeof(cs_disasm_iter) *cs_disasm_iter;
	typeof(cs_insn_group) *cs_insn_group;
} real;

/* Guards the next two, and the writing of the above. */
static GMutex lock;
static void *loaded;
static unsigned int nr_handles;

#define IMPORT(library, name) (real.name = dlsym(library, #name))

static void *load(void)
{
	void *library = dlopen(SONAME, RTLD_LAZY);

	if (!library)
		return NULL;
	IMPORT(library, cs_open);
	IMPORT(library, cs_close);
	IMPORT(library, cs_option);
	IMPORT(library, cs_malloc);
	IMPORT(library, cs_free);
	IMPORT(library, cs_disasm_iter);
	IMPORT(library, cs_insn_group);
	return library;
}

/* All the others need the handle that this gives. */
cs_err cs_open(cs_arch arch, cs_mode mode, csh *handle)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	cs_err result;

	loaded = loaded ?: load();
	result = loaded ? real.cs_open(arch, mode, handle) : CS_ERR_ARCH;
	nr_handles += result == CS_ERR_OK;
	return result;
}

cs_err cs_close(csh *handle)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	nr_handles--;
	return real.cs_close(handle);
}

void capstone_unload(void)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	if (!nr_handles)
		g_clear_pointer(&loaded, dlclose);
}

cs_err cs_option(csh handle, cs_opt_type type, size_t value)
{
	return real.cs_option(handle, type, value);
}

cs_insn *cs_malloc(csh handle)
{
	return real.cs_malloc(handle);
}

void cs_free(cs_insn *insn, size_t count)
{
	real.cs_free(insn, count);
}

bool cs_disasm_iter(csh handle, const uint8_t **code, size_t *size, uint64_t *address,
		    cs_insn *insn)
{
	return real.cs_disasm_iter(handle, code, size, address, insn);
}

bool cs_insn_group(csh handle, const cs_insn *insn, unsigned int group_id)
{
	return real.cs_insn_group(handle, insn, group_id);
}
