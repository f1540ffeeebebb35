// SPDX-License-Identifier: MIT
#include "unwind/compile.h"

#include <sys/auxv.h>
#include <sys/stat.h>

#include <gelf.h>

#include "base/error.h"
#include "unwind/cfi.h"
#include "unwind/gaps.h"
#include "unwind/go.h"

#define FUNCTION_ALIGNMENT 16

/* A run of code. */
struct region {
	uint64_t address;
	uint64_t offset;
	uint64_t size;
};

struct compiler {
	struct builder *builder;
	struct cfi *cfi;
	struct gaps *gaps;
	const struct eh_frame_fde **next_fde; /* by address, up to a NULL */
};

/* Code is in the same order in the file as in memory; a region that breaks this is left out. */
static void add_region(GArray *regions, const struct region *region, uint64_t file_size)
{
	if (!region->size || region->offset > file_size ||
	    region->size > file_size - region->offset || region->address > INT64_MAX)
		return;
	if (regions->len) {
		const struct region *last = &g_array_index(regions, struct region,
							   regions->len - 1);

		if (region->offset < last->offset + last->size ||
		    region->address < last->address + last->size)
			return;
	}
	g_array_append_val(regions, *region);
}

/* Sections are preferred, because an executable segment may hold read-only data too. */
static GArray *find_regions(Elf *elf, uint64_t file_size)
{
	GArray *regions = g_array_new(FALSE, FALSE, sizeof(struct region));
	Elf_Scn *section = NULL;
	GElf_Phdr segment;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		struct region region = { header.sh_addr, header.sh_offset, header.sh_size };

		if (header.sh_type == SHT_PROGBITS && header.sh_flags & SHF_EXECINSTR)
			add_region(regions, &region, file_size);
	}
	if (regions->len)
		return regions;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		struct region region = { segment.p_vaddr, segment.p_offset, segment.p_filesz };

		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			add_region(regions, &region, file_size);
	}
	return regions;
}

/* A stable radix sort by address. A library sort took a sixth of the time for the whole table. */
static const struct eh_frame_fde **sort_fdes(const GArray *fdes)
{
	const struct eh_frame_fde **from = g_new0(const struct eh_frame_fde *, fdes->len + 1);
	g_autofree const struct eh_frame_fde **to = g_new0(const struct eh_frame_fde *,
							   fdes->len + 1);
	uint64_t differing_bits = 0;

	for (guint i = 0; i < fdes->len; i++) {
		from[i] = &g_array_index(fdes, struct eh_frame_fde, i);
		differing_bits |= from[i]->start ^ from[0]->start;
	}
	for (int shift = 0; shift < 64 && differing_bits >> shift; shift += 8) {
		const struct eh_frame_fde **sorted = to;
		guint places[UINT8_MAX + 2] = { 0 };

		for (guint i = 0; i < fdes->len; i++)
			places[(uint8_t)(from[i]->start >> shift) + 1]++;
		for (int digit = 0; digit < UINT8_MAX; digit++)
			places[digit + 1] += places[digit];
		for (guint i = 0; i < fdes->len; i++)
			sorted[places[(uint8_t)(from[i]->start >> shift)]++] = from[i];
		to = from;
		from = sorted;
	}
	return from;
}

static void collect_fdes(GArray *fdes, struct eh_frame *frames)
{
	struct eh_frame_fde fde;

	while (frames && eh_frame_next(frames, &fde))
		g_array_append_val(fdes, fde);
}

static const struct eh_frame_fde *peek_fde(const struct compiler *compiler, uint64_t before)
{
	const struct eh_frame_fde *fde = *compiler->next_fde;

	return fde && fde->start < before ? fde : NULL;
}

/*
 * Between most functions is padding, and to check that would be to read the whole file. The rule
 * for a leaf mostly saves a row there, and is also right for a function that small.
 */
static void compile_gap(struct compiler *compiler, uint64_t start, uint64_t end)
{
	if (end - start < FUNCTION_ALIGNMENT && !(end % FUNCTION_ALIGNMENT))
		builder_add(compiler->builder, start, &unwind_rule_at_call);
	else
		gaps_compile(compiler->gaps, start, end);
}

static void compile_region(struct compiler *compiler, const struct region *region)
{
	uint64_t address = region->address, limit = address + region->size;
	const struct eh_frame_fde *fde, *next;

	builder_map(compiler->builder, region->address, region->offset);
	for (fde = peek_fde(compiler, limit); fde; fde = next) {
		uint64_t end = MIN(fde->end, limit);

		compiler->next_fde++;
		next = peek_fde(compiler, limit);
		if (fde->start < address)
			continue;
		/* During rt_sigreturn, the ip is just past the FDE's last instruction. */
		if (fde->cie->signal_frame && end < limit)
			end++;
		if (next)
			end = MIN(end, next->start);
		if (fde->start > address)
			compile_gap(compiler, address, fde->start);
		cfi_compile(compiler->cfi, fde, end);
		address = end;
	}
	if (address < limit)
		gaps_compile(compiler->gaps, address, limit);
}

static GBytes *compile_regions(Elf *elf, uint64_t entry, const struct region *first,
			       const struct region *last, GError **error)
{
	g_autoptr(Builder) builder = builder_new(first->offset, last->offset + last->size);
	g_autoptr(GArray) fdes = g_array_new(FALSE, FALSE, sizeof(struct eh_frame_fde));
	g_autoptr(EhFrame) debug_frames = eh_frame_open_debug(elf);
	g_autoptr(EhFrame) frames = eh_frame_open(elf);
	g_autoptr(Gaps) gaps = gaps_new(elf, entry, builder);
	g_autoptr(Cfi) cfi = cfi_new(builder);
	struct compiler compiler = { .builder = builder, .cfi = cfi, .gaps = gaps };
	g_autofree const struct eh_frame_fde **sorted = NULL;

	/* The sort is stable, and of two FDEs that start together the later one counts. */
	collect_fdes(fdes, debug_frames);
	collect_fdes(fdes, frames);
	go_add_fdes(elf, fdes);
	sorted = sort_fdes(fdes);
	compiler.next_fde = sorted;
	for (const struct region *region = first; region <= last; region++) {
		compile_region(&compiler, region);
		if (region == last || region[1].offset > region->offset + region->size)
			builder_add_kind(builder, region->address + region->size,
					 PROFCTL_UNWIND_FRAME_POINTER);
	}
	return builder_finish(builder, error);
}

static GBytes *compile_elf(Elf *elf, uint64_t size, GError **error)
{
	const struct region *first, *last;
	g_autoptr(GArray) regions = NULL;
	GElf_Ehdr header;

	if (!elf || !gelf_getehdr(elf, &header) || header.e_machine != EM_X86_64 ||
	    header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    (header.e_type != ET_EXEC && header.e_type != ET_DYN)) {
		error_fail(error, "it is no x86-64 ELF program or library");
		return NULL;
	}
	regions = find_regions(elf, size);
	if (!regions->len) {
		error_fail(error, "it holds no code");
		return NULL;
	}
	first = &g_array_index(regions, struct region, 0);
	last = &g_array_index(regions, struct region, regions->len - 1);
	if (last->offset + last->size - first->offset > BUILDER_MAX_SPAN) {
		error_fail(error, "its code spans more than %llu GiB", BUILDER_MAX_SPAN >> 30);
		return NULL;
	}
	return compile_regions(elf, header.e_entry, first, last, error);
}

GBytes *unwind_compile_file(int fd, GError **error)
{
	struct stat status;
	GBytes *table;
	Elf *elf;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode)) {
		error_fail(error, "it is no regular file");
		return NULL;
	}
	elf_version(EV_CURRENT);
	/* Not mapped: a file that is cut short meanwhile must not raise SIGBUS. */
	elf = elf_begin(fd, ELF_C_READ, NULL);
	table = compile_elf(elf, status.st_size, error);
	elf_end(elf);
	return table;
}

GBytes *unwind_compile_vdso(GError **error)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	g_autofree char *image = NULL;
	GBytes *table;
	size_t size;
	Elf *elf;

	if (!header) {
		error_fail(error, "this process has no vDSO");
		return NULL;
	}
	/* The section headers come last. libelf wants memory that it may write. */
	size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	image = g_memdup2(header, size);
	elf_version(EV_CURRENT);
	elf = elf_memory(image, size);
	table = compile_elf(elf, size, error);
	elf_end(elf);
	return table;
}
