// SPDX-License-Identifier: MIT
#include "unwind/compile.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gelf.h>

#include "arch/cpu.h"
#include "base/error.h"
#include "unwind/cfi.h"
#include "unwind/flow.h"
#include "unwind/gaps.h"
#include "unwind/go.h"
#include "unwind/image.h"
#include "unwind/text_runs.h"

/*
 * To check FDEs against the code is to read it all. Assembly is mostly in libraries of less than
 * this, and programs of more must not wait for it.
 */
#define MAX_CHECKED_SPAN (8 << 20)

/* A part of a run: what one FDE covers, or else a gap. Padding lies between those. */
struct part {
	const struct eh_frame_fde *fde;
	uint64_t start;
	uint64_t end;
	const uint8_t *code; /* all that @fde covers, or NULL */
};

/* Goes through a run's parts. */
struct divider {
	const struct eh_frame_fde **next_fde; /* by address, up to a NULL */
	struct cfi *cfi;
	const struct text_run *run;
	uint64_t address;
	uint64_t limit;
};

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

static const struct eh_frame_fde *peek_fde(const struct divider *divider)
{
	const struct eh_frame_fde *fde = *divider->next_fde;

	return fde && fde->start < divider->limit ? fde : NULL;
}

static void enter_run(struct divider *divider, const struct text_run *run)
{
	divider->run = run;
	divider->address = run->address;
	divider->limit = run->address + run->size;
}

static inline void take_fde(struct divider *divider, const struct eh_frame_fde *fde,
			    struct part *part)
{
	const struct eh_frame_fde *next = peek_fde(divider);
	const struct text_run *run = divider->run;

	/* During rt_sigreturn, the ip is just past the FDE's last instruction. */
	part->end = MIN(fde->end, divider->limit) + fde->cie->signal_frame;
	part->end = MIN(part->end, next ? next->start : divider->limit);
	if (run->bytes && fde->end <= part->end)
		part->code = run->bytes + (fde->start - run->address);
	if (!part->code || !cfi_is_missing(divider->cfi, fde, part->code))
		part->fde = fde;
}

static inline bool next_part(struct divider *divider, struct part *part)
{
	while (divider->address < divider->limit) {
		const struct eh_frame_fde *fde = peek_fde(divider);

		*part = (struct part){ .start = divider->address,
				       .end = fde ? fde->start : divider->limit };
		if (fde && fde->start <= divider->address) {
			divider->next_fde++;
			if (fde->start < divider->address)
				continue;
			take_fde(divider, fde, part);
		}
		divider->address = part->end;
		return true;
	}
	return false;
}

static bool is_padding(const struct divider *divider, const struct part *gap)
{
	return !gap->code && gap->end != divider->limit && flow_is_padding(gap->start, gap->end);
}

static void note_gaps(struct divider *divider, const struct text_run *run, struct gaps *gaps)
{
	struct part part;

	for (enter_run(divider, run); next_part(divider, &part);) {
		if (!part.fde && !is_padding(divider, &part))
			gaps_note(gaps, part.start, part.end,
				  part.start - run->address + run->offset);
	}
}

static void compile_run(struct divider *divider, const struct text_run *run, struct gaps *gaps,
			struct builder *builder)
{
	struct part part;

	builder_map(builder, run->address, run->offset);
	for (enter_run(divider, run); next_part(divider, &part);) {
		if (part.fde)
			cfi_compile(divider->cfi, part.fde, part.end, part.code);
		else if (is_padding(divider, &part))
			builder_add(builder, part.start, &unwind_rule_at_call);
		else
			gaps_compile(gaps, builder, part.end);
	}
}

static GBytes *compile_runs(Elf *elf, struct gaps *gaps, const struct text_run *first,
			    const struct text_run *last, GError **error)
{
	g_autoptr(Builder) builder = builder_new(first->offset, last->offset + last->size);
	g_autoptr(GArray) fdes = g_array_new(FALSE, FALSE, sizeof(struct eh_frame_fde));
	g_autoptr(EhFrame) debug_frames = eh_frame_open_debug(elf);
	g_autoptr(EhFrame) frames = eh_frame_open(elf);
	g_autofree const struct eh_frame_fde **sorted = NULL;
	g_autoptr(GByteArray) go_programs = NULL;
	g_autoptr(Cfi) cfi = cfi_new(builder);
	struct divider divider = { .cfi = cfi };

	/* The sort is stable, and of two FDEs that start together the later one counts. */
	collect_fdes(fdes, debug_frames);
	collect_fdes(fdes, frames);
	go_programs = go_replace_fdes(elf, fdes);
	sorted = sort_fdes(fdes);

	divider.next_fde = sorted;
	for (const struct text_run *run = first; run <= last; run++)
		note_gaps(&divider, run, gaps);
	if (!gaps_follow(gaps, error))
		return NULL;

	divider.next_fde = sorted;
	for (const struct text_run *run = first; run <= last; run++) {
		compile_run(&divider, run, gaps, builder);
		if (run == last || run[1].offset > run->offset + run->size)
			builder_add_kind(builder, run->address + run->size,
					 PROFCTL_UNWIND_FRAME_POINTER);
	}
	return builder_finish(builder, error);
}

/* Returns what the runs' bytes point into, or NULL. */
static uint8_t *read_runs(int fd, struct text_run *first, struct text_run *last)
{
	uint64_t span = last->offset + last->size - first->offset;
	g_autofree uint8_t *bytes = span <= MAX_CHECKED_SPAN ? g_malloc(span) : NULL;

	if (!bytes || pread(fd, bytes, span, (off_t)first->offset) != (ssize_t)span)
		return NULL;
	for (struct text_run *run = first; run <= last; run++)
		run->bytes = bytes + (run->offset - first->offset);
	return g_steal_pointer(&bytes);
}

static GBytes *compile_elf(Elf *elf, int fd, uint64_t size, GError **error)
{
	g_autoptr(GArray) runs = NULL;
	g_autofree uint8_t *code = NULL;
	struct text_run *first, *last;
	g_autoptr(Gaps) gaps = NULL;
	GElf_Ehdr header;

	if (!image_is_native(elf) || !gelf_getehdr(elf, &header)) {
		error_fail(error, "it is no " ARCH_NAME " ELF program or library");
		return NULL;
	}
	runs = text_runs_find(elf, size);
	if (!runs->len) {
		error_fail(error, "it holds no code");
		return NULL;
	}
	first = &g_array_index(runs, struct text_run, 0);
	last = &g_array_index(runs, struct text_run, runs->len - 1);
	if (last->offset + last->size - first->offset > BUILDER_MAX_SPAN) {
		error_fail(error, "its code spans more than %llu GiB", BUILDER_MAX_SPAN >> 30);
		return NULL;
	}
	code = read_runs(fd, first, last);
	gaps = gaps_new(fd, header.e_entry);
	return compile_runs(elf, gaps, first, last, error);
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
	table = compile_elf(elf, fd, status.st_size, error);
	elf_end(elf);
	return table;
}

GBytes *unwind_compile_vdso(GError **error)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	GBytes *table = NULL;
	ssize_t size;
	int fd;

	if (!header) {
		error_fail(error, "this process has no vDSO");
		return NULL;
	}
	/* The section headers come last. */
	size = (ssize_t)(header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
	fd = memfd_create("vdso", MFD_CLOEXEC);
	if (fd >= 0 && write(fd, header, size) == size)
		table = unwind_compile_file(fd, error);
	else
		error_fail(error, "cannot copy the vDSO: %s", g_strerror(errno));
	if (fd >= 0)
		close(fd);
	return table;
}

bool unwind_is_over_budget(GBytes *table)
{
	size_t size;
	const struct profctl_unwind_header *header = g_bytes_get_data(table, &size);
	const struct profctl_unwind_rule *end = (const void *)((const char *)header + size);

	for (const struct profctl_unwind_rule *rule = end - header->nr_rules; rule < end; rule++) {
		if (!memcmp(rule, &gaps_rule_over_budget, sizeof(*rule)))
			return true;
	}
	return false;
}
