// SPDX-License-Identifier: MIT
/*
 * The sanitizer checks what memcpy(), memcmp() and their like touch, whoever calls them. It does
 * not see the atomics that order the journal's writers, so it would find races among them, print
 * those and change the program's exit status. Here their calls are led past it.
 */
#include <gnu/lib-names.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

#include "events/settings.h"
#include "races/sanitizer.h"

struct imports {
	const Elf64_Rela *first, *end;
	const Elf64_Sym *symbols;
	const char *names;
};

/* Our libraries are built without a PLT. The dynamic linker has made these addresses absolute. */
static struct imports imports_of(const Elf64_Dyn *dynamic)
{
	struct imports imports = {};
	size_t size = 0;

	for (const Elf64_Dyn *entry = dynamic; entry->d_tag; entry++) {
		if (entry->d_tag == DT_RELA)
			imports.first = (const Elf64_Rela *)entry->d_un.d_ptr;
		else if (entry->d_tag == DT_RELASZ)
			size = entry->d_un.d_val;
		else if (entry->d_tag == DT_SYMTAB)
			imports.symbols = (const Elf64_Sym *)entry->d_un.d_ptr;
		else if (entry->d_tag == DT_STRTAB)
			imports.names = (const char *)entry->d_un.d_ptr;
	}
	if (imports.first && imports.symbols && imports.names)
		imports.end = imports.first + size / sizeof(Elf64_Rela);
	return imports;
}

static void rebind_imports(struct imports imports, uintptr_t bias, void *libc)
{
	for (const Elf64_Rela *import = imports.first; imports.end && import < imports.end;
	     import++) {
		const Elf64_Sym *symbol = &imports.symbols[ELF64_R_SYM(import->r_info)];
		void **slot = (void **)(bias + import->r_offset), *real;
		struct dl_find_object bound;

		if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || _dl_find_object(*slot, &bound) ||
		    bound.dlfo_link_map != sanitizer.object)
			continue;
		real = dlsym(libc, imports.names + symbol->st_name);
		if (real)
			__atomic_store_n(slot, real, __ATOMIC_RELAXED);
		else
			dlerror();
	}
}

static const Elf64_Phdr *find_segment(const struct dl_phdr_info *object, uint32_t type)
{
	for (unsigned int i = 0; i < object->dlpi_phnum; i++) {
		if (object->dlpi_phdr[i].p_type == type)
			return &object->dlpi_phdr[i];
	}
	return NULL;
}

static int rebind_object(struct dl_phdr_info *object, size_t size, void *libc)
{
	const Elf64_Phdr *dynamic = find_segment(object, PT_DYNAMIC);
	const Elf64_Phdr *sealed = find_segment(object, PT_GNU_RELRO);
	uintptr_t page_mask = -(uintptr_t)getpagesize(), bias = object->dlpi_addr;
	uintptr_t start = sealed ? (bias + sealed->p_vaddr) & page_mask : 0;
	uintptr_t end = sealed ? (bias + sealed->p_vaddr + sealed->p_memsz) & page_mask : 0;

	if (!dynamic || !strstr(object->dlpi_name, "/" EVENTS_LIBRARY_PREFIX) ||
	    mprotect((void *)start, end - start, PROT_READ | PROT_WRITE))
		return 0;
	rebind_imports(imports_of((const Elf64_Dyn *)(bias + dynamic->p_vaddr)), bias, libc);
	mprotect((void *)start, end - start, PROT_READ);
	return 0;
}

void races_rebind(void)
{
	void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);

	if (libc)
		dl_iterate_phdr(rebind_object, libc);
}
