// SPDX-License-Identifier: MIT
#include "operands/text.h"

#include <string.h>
#include <sys/stat.h>

#include "unwind/eh_frame.h"
#include "unwind/image.h"
#include "unwind/text_runs.h"

#define MAX_SPAN (1U << 30)

struct text {
	Elf *elf;
	GArray *runs;
	/* Each has a bit for every address from @start on. */
	uint8_t *functions, *entries;
	uint64_t start, span;
	GArray *tables;
};

static bool mark(const struct text *text, uint8_t *bits, uint64_t address)
{
	uint64_t at = address - text->start;

	if (at < text->span)
		bits[at / 8] |= 1 << at % 8;
	return at < text->span;
}

static bool is_marked(const struct text *text, const uint8_t *bits, uint64_t address)
{
	uint64_t at = address - text->start;

	return bits[at / 8] >> at % 8 & 1;
}

static void mark_functions(struct text *text)
{
	g_autoptr(EhFrame) frames = eh_frame_open(text->elf);
	struct eh_frame_fde fde;

	while (frames && eh_frame_next(frames, &fde)) {
		mark(text, text->functions, fde.start);
		mark(text, text->entries, fde.start);
	}
}

/* Data among the code leads a decoder astray, so it starts afresh at each function. */
static void sweep(struct text *text, const struct text_run *run, text_visit_fn *visit, void *data)
{
	uint64_t start = 0, limit = 0;
	struct step step;

	for (uint64_t at = 0; at < run->size; at += step.length) {
		struct text_place place = { run->address + at, run->offset + at,
					    !at || is_marked(text, text->entries,
							     run->address + at) };

		if (at == limit) {
			start = at;
			do
				limit++;
			while (limit < run->size &&
			       !is_marked(text, text->functions, run->address + limit));
		}
		step_decode(&step, run->bytes + at, limit - at, at - start, place.address);
		step.is_straight &= at + step.length < limit;
		visit(&step, &place, data);
	}
}

static void sweep_all(struct text *text, text_visit_fn *visit, void *data)
{
	for (guint i = 0; i < text->runs->len; i++)
		sweep(text, &g_array_index(text->runs, struct text_run, i), visit, data);
}

static void note_targets(const struct step *step, const struct text_place *place, void *data)
{
	struct text *text = data;

	if (step->target)
		mark(text, text->entries, step->target);
	if (step->table.address)
		g_array_append_val(text->tables, step->table);
}

/* What only looks like a table marks too much, which costs an address and makes none wrong. */
static void mark_cases(struct text *text, const struct step_table *table, const uint8_t *bytes,
		       uint64_t size)
{
	unsigned int spare_bits = (sizeof(uint64_t) - table->width) * CHAR_BIT;

	if (table->count)
		size = MIN(size, (uint64_t)table->count * table->width);
	for (uint64_t at = 0; at + table->width <= size; at += table->width) {
		uint64_t entry = 0;

		memcpy(&entry, bytes + at, table->width);
		if (table->is_signed)
			entry = (int64_t)(entry << spare_bits) >> spare_bits;
		if (!mark(text, text->entries, table->origin + (entry << table->shift)))
			return;
	}
}

static int compare_tables(const void *left, const void *right)
{
	const struct step_table *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

/* A table ends where the next begins, at the latest. */
static void read_tables(struct text *text, const GElf_Phdr *segment)
{
	const struct step_table *tables = (const void *)text->tables->data;
	const Elf_Data *data = NULL;

	for (guint i = 0; i < text->tables->len; i++) {
		uint64_t at = tables[i].address - segment->p_vaddr;
		uint64_t room = i + 1 < text->tables->len ?
					tables[i + 1].address - tables[i].address :
					UINT64_MAX;

		if (at >= segment->p_filesz)
			continue;
		data = data ?: image_read(text->elf, segment->p_vaddr, segment->p_filesz);
		if (!data || at >= data->d_size)
			return;
		mark_cases(text, &tables[i], (const uint8_t *)data->d_buf + at,
			   MIN(room, data->d_size - at));
	}
}

static void mark_entries(struct text *text)
{
	GElf_Phdr segment;

	mark_functions(text);
	sweep_all(text, note_targets, text);
	g_array_sort(text->tables, compare_tables);
	for (int i = 0; gelf_getphdr(text->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W))
			read_tables(text, &segment);
	}
}

static bool read_runs(struct text *text)
{
	const struct text_run *last;

	if (!text->runs->len)
		return false;
	last = &g_array_index(text->runs, struct text_run, text->runs->len - 1);
	text->start = g_array_index(text->runs, struct text_run, 0).address;
	text->span = last->address + last->size - text->start;
	if (text->span > MAX_SPAN)
		return false;
	for (guint i = 0; i < text->runs->len; i++) {
		struct text_run *run = &g_array_index(text->runs, struct text_run, i);
		const Elf_Data *data = elf_getdata_rawchunk(text->elf, (int64_t)run->offset,
							    run->size, ELF_T_BYTE);

		if (!data)
			return false;
		run->bytes = data->d_buf;
	}
	return true;
}

static bool visit_elf(Elf *elf, uint64_t file_size, text_visit_fn *visit, void *data)
{
	g_autoptr(GArray) tables = g_array_new(FALSE, FALSE, sizeof(struct step_table));
	g_autoptr(GArray) runs = text_runs_find(elf, file_size);
	struct text text = { .elf = elf, .runs = runs, .tables = tables };

	if (!read_runs(&text))
		return false;
	text.functions = g_malloc0(text.span / 8 + 1);
	text.entries = g_malloc0(text.span / 8 + 1);
	mark_entries(&text);
	sweep_all(&text, visit, data);
	g_free(text.entries);
	g_free(text.functions);
	return true;
}

bool text_visit(int fd, text_visit_fn *visit, void *data)
{
	struct stat status;
	bool is_done;
	Elf *elf;

	if (fstat(fd, &status))
		return false;
	elf_version(EV_CURRENT);
	/* Not mapped: a file that is cut short meanwhile must not raise SIGBUS. */
	elf = elf_begin(fd, ELF_C_READ, NULL);
	is_done = image_is_native(elf) && visit_elf(elf, status.st_size, visit, data);
	elf_end(elf);
	return is_done;
}
