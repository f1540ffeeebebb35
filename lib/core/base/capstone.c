// SPDX-License-Identifier: MIT
/*
 * Relocating libcapstone takes longer than all the rest of "profctl on", and shows in the profile.
 * These stand-ins keep it out of the link, and load it at the first cs_open(). A call to a function
 * that is missing here still works, but links the library again.
 */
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

#define IMPORT(library, name) (real.name = dlsym(library, #name))

static void *load(void *unused)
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

/* Only this function loads the library, since every other needs the handle that it returns. */
cs_err cs_open(cs_arch arch, cs_mode mode, csh *handle)
{
	static GOnce once = G_ONCE_INIT;

	return g_once(&once, load, NULL) ? real.cs_open(arch, mode, handle) : CS_ERR_ARCH;
}

cs_err cs_close(csh *handle)
{
	return real.cs_close(handle);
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
