// SPDX-License-Identifier: MIT
/*
 * Preloading only puts the hooks first in the usual search. A library opened with RTLD_DEEPBIND
 * searches libc before them, and so does dlsym() with a handle or RTLD_NEXT, as in Python's ctypes.
 * All of these end in libc's table of symbols, so that table is changed in memory.
 */
#include "events/redirect.h"

#include <gnu/libc-version.h>
#include <link.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#include "events/settings.h"

#define GNU_HASH_SEED 5381

struct gnu_hash {
	uint32_t nr_buckets;
	uint32_t first_symbol;
	uint32_t nr_bloom_words;
	uint32_t bloom_shift;
	uint64_t bloom[];
};

/* What an object exports. The symbols of a bucket are neighbours; the last has an odd hash. */
struct exports {
	const struct link_map *object;
	Elf64_Sym *symbols;
	const char *names;
	const uint32_t *buckets;
	uint32_t nr_buckets;
	const uint32_t *hashes; /* by symbol */
};

static const struct link_map *object_at(const void *address)
{
	struct dl_find_object found;

	return _dl_find_object((void *)address, &found) ? NULL : found.dlfo_link_map;
}

/* The dynamic linker has made these addresses absolute, unless their section is read-only. */
static void *find_table(const struct link_map *object, Elf64_Sxword tag)
{
	for (const Elf64_Dyn *entry = object->l_ld; entry->d_tag; entry++) {
		uintptr_t address = entry->d_un.d_ptr;

		if (entry->d_tag == tag)
			return (void *)(address < object->l_addr ? object->l_addr + address :
								   address);
	}
	return NULL;
}

static bool find_exports(const void *address, struct exports *exports)
{
	const struct link_map *object = object_at(address);
	const struct gnu_hash *hash = object ? find_table(object, DT_GNU_HASH) : NULL;

	if (!hash)
		return false;
	*exports = (struct exports){
		.object = object,
		.symbols = find_table(object, DT_SYMTAB),
		.names = find_table(object, DT_STRTAB),
		.buckets = (const uint32_t *)(hash->bloom + hash->nr_bloom_words),
		.nr_buckets = hash->nr_buckets,
	};
	exports->hashes = exports->buckets + hash->nr_buckets - hash->first_symbol;
	return exports->symbols && exports->names;
}

/* 0 after the last of a bucket. */
static uint32_t next_symbol(const struct exports *exports, uint32_t index)
{
	return exports->hashes[index] & 1 ? 0 : index + 1;
}

static uint32_t bucket_of(const struct exports *exports, const char *name)
{
	uint32_t hash = GNU_HASH_SEED;

	while (*name)
		hash = hash * 33 + (unsigned char)*name++;
	return hash % exports->nr_buckets;
}

static bool is_function(const struct exports *exports, uint32_t index, const char *name)
{
	const Elf64_Sym *symbol = &exports->symbols[index];

	return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
	       (!name || !strcmp(exports->names + symbol->st_name, name));
}

static uintptr_t address_of(const struct exports *exports, uint32_t index)
{
	return exports->object->l_addr + exports->symbols[index].st_value;
}

/*
 * A hook stands for all versions of @name, as it does in the usual search. But if @next is not what
 * libc gives, it is a wrapper or a replacement. The one would find the hook again and recurse, and
 * the other was not meant for those who ask libc.
 */
static bool redirect_symbol(const struct exports *libc, const char *name, uintptr_t hook,
			    uintptr_t next)
{
	uint32_t bucket = bucket_of(libc, name);
	bool is_in_libc = false, is_next = false;

	for (uint32_t i = libc->buckets[bucket]; i; i = next_symbol(libc, i)) {
		is_in_libc |= is_function(libc, i, name);
		is_next |= is_function(libc, i, name) && address_of(libc, i) == next;
	}
	if (!is_next)
		return !is_in_libc;
	for (uint32_t i = libc->buckets[bucket]; i; i = next_symbol(libc, i)) {
		if (is_function(libc, i, name))
			libc->symbols[i].st_value = hook - libc->object->l_addr;
	}
	return true;
}

static struct bypass redirect_all(const struct exports *libc, const struct exports *own,
				  void (*find_next)(const char *name, void **address))
{
	struct bypass bypass = {};

	for (uint32_t bucket = 0; bucket < own->nr_buckets; bucket++) {
		for (uint32_t i = own->buckets[bucket]; i; i = next_symbol(own, i)) {
			const char *name = own->names + own->symbols[i].st_name;
			const struct link_map *other;
			void *next;

			if (!is_function(own, i, NULL) ||
			    !strncmp(name, "profctl_", strlen("profctl_")))
				continue;
			find_next(name, &next);
			if (redirect_symbol(libc, name, address_of(own, i), (uintptr_t)next))
				continue;
			other = object_at(next);
			if (other && !strstr(other->l_name, "/" EVENTS_LIBRARY_PREFIX))
				bypass = (struct bypass){ name, other->l_name };
		}
	}
	return bypass;
}

struct segment {
	uintptr_t start;
	size_t size;
	int protection;
};

/* Finds the one that @data starts in. */
static int find_segment(struct dl_phdr_info *object, size_t size, void *data)
{
	struct segment *segment = data;

	for (unsigned int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *header = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + header->p_vaddr;

		if (header->p_type != PT_LOAD || segment->start - start >= header->p_memsz)
			continue;
		segment->start = start & -(uintptr_t)getpagesize();
		segment->size = start + header->p_memsz - segment->start;
		segment->protection = PROT_READ | (header->p_flags & PF_W ? PROT_WRITE : 0) |
				      (header->p_flags & PF_X ? PROT_EXEC : 0);
		return true;
	}
	return false;
}

struct bypass redirect_libc(void (*find_next)(const char *name, void **address))
{
	struct bypass bypass = { "its functions", "a libc that cannot be changed in memory" };
	struct exports libc, own;
	struct segment table;
	static bool is_busy;

	if (!find_exports(gnu_get_libc_version(), &libc) || !find_exports(find_next, &own))
		return bypass;
	table.start = (uintptr_t)libc.symbols;
	if (!dl_iterate_phdr(find_segment, &table))
		return bypass;
	/* An earlier constructor may have started a thread that opens a library. */
	while (__atomic_exchange_n(&is_busy, true, __ATOMIC_ACQUIRE))
		sched_yield();
	if (!mprotect((void *)table.start, table.size, table.protection | PROT_WRITE)) {
		bypass = redirect_all(&libc, &own, find_next);
		mprotect((void *)table.start, table.size, table.protection);
	}
	__atomic_store_n(&is_busy, false, __ATOMIC_RELEASE);
	return bypass;
}
