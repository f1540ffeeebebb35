// SPDX-License-Identifier: MIT
/* The layouts are pcHeader and _func in Go's runtime package. */
#include "unwind/go_table.h"

#include <string.h>

#include <glib.h>

#include "unwind/go_module.h"
#include "unwind/image.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

#define FLAG_TOP_FRAME 1
#define FLAG_SP_WRITE 2
#define FLAG_ASSEMBLY 4

/* Places in the two arrays that end a function's record. */
#define RUNS_OF_INLINES 2
#define DATA_OF_INLINES 3

struct header {
	uint32_t magic;
	uint8_t padding[2], quantum, pointer_size;
	uint64_t nr_functions, nr_files, unused;
	/* Offsets from the header. */
	uint64_t names, units, files, changes, functions;
};

static struct scanner from(struct scanner whole, uint64_t offset)
{
	scanner_take(&whole, offset);
	return whole;
}

static uint32_t word_at(struct scanner words, uint64_t index)
{
	struct scanner rest = from(words, index * 4);

	return scanner_unsigned(&rest, 4);
}

/* Every text of the result ends within it. */
static struct scanner texts_between(struct scanner whole, uint64_t start, uint64_t end)
{
	struct scanner rest = from(whole, start), texts = scanner_take(&rest, end - start);

	while (scanner_left(&texts) && texts.end[-1])
		texts.end--;
	return texts;
}

static const char *text_at(struct scanner texts, uint32_t offset)
{
	if (offset >= scanner_left(&texts) || (offset && texts.next[offset - 1]))
		return NULL;
	return (const char *)texts.next + offset;
}

const char *go_table_name(const struct go_table *table, uint32_t offset)
{
	return text_at(table->names, offset);
}

const char *go_table_file(const struct go_table *table, const struct go_function *function,
			  uint32_t number)
{
	uint64_t index = (uint64_t)function->unit + number;

	return index < scanner_left(&table->units) / 4 ?
		       text_at(table->files, word_at(table->units, index)) :
		       NULL;
}

static struct scanner runs_at(const struct go_table *table, uint32_t offset)
{
	return offset ? from(table->changes, offset) : (struct scanner){ 0 };
}

static bool read_record(const struct go_table *table, struct scanner record,
			struct go_function *function)
{
	uint32_t nr_runs, nr_data, flags;

	scanner_take(&record, 4);
	function->name = go_table_name(table, scanner_unsigned(&record, 4));
	scanner_take(&record, 8);
	function->heights = runs_at(table, scanner_unsigned(&record, 4));
	function->files = runs_at(table, scanner_unsigned(&record, 4));
	function->lines = runs_at(table, scanner_unsigned(&record, 4));
	nr_runs = scanner_unsigned(&record, 4);
	function->unit = scanner_unsigned(&record, 4);
	function->first_line = table->is_since_1_20 ? scanner_unsigned(&record, 4) : 0;
	scanner_byte(&record);
	flags = scanner_unsigned(&record, 2);
	nr_data = scanner_byte(&record);

	function->is_assembly = flags & FLAG_ASSEMBLY;
	function->starts_stack = flags & FLAG_TOP_FRAME;
	function->sets_sp = flags & FLAG_SP_WRITE;
	function->inlines =
		runs_at(table, nr_runs > RUNS_OF_INLINES ? word_at(record, RUNS_OF_INLINES) : 0);
	function->inline_tree = nr_data > DATA_OF_INLINES ?
					word_at(record, (uint64_t)nr_runs + DATA_OF_INLINES) :
					GO_NO_DATA;
	return !scanner_failed(&record) && function->name;
}

/* The index has each function's start and the offset of its record, and then the end of all. */
static uint64_t start_of(const struct go_table *table, uint32_t number)
{
	return table->text + word_at(table->functions, 2ULL * number);
}

bool go_table_read(const struct go_table *table, uint32_t number, struct go_function *function)
{
	function->start = start_of(table, number);
	function->end = start_of(table, number + 1);
	return function->start < function->end &&
	       read_record(table,
			   from(table->functions, word_at(table->functions, 2ULL * number + 1)),
			   function);
}

bool go_table_find(const struct go_table *table, uint64_t address, struct go_function *function)
{
	uint32_t low = 0, high = table->count;

	while (high - low > 1) {
		uint32_t middle = low + (high - low) / 2;

		*(start_of(table, middle) <= address ? &low : &high) = middle;
	}
	return low < high && go_table_read(table, low, function) && function->start <= address &&
	       address < function->end;
}

bool go_table_open(struct go_table *table, Elf *elf)
{
	struct go_module module;
	struct scanner whole;
	struct header header;
	Elf_Data *data;

	if (!go_find_module(elf, &module))
		return false;
	data = image_read(elf, module.table, module.table_end - module.table);
	if (!data || data->d_size < sizeof(header))
		return false;
	whole = (struct scanner){ data->d_buf, (uint8_t *)data->d_buf + data->d_size };
	memcpy(&header, whole.next, sizeof(header));
	*table = (struct go_table){
		.names = texts_between(whole, header.names, header.units),
		.units = from(whole, header.units),
		.files = texts_between(whole, header.files, header.changes),
		.changes = from(whole, header.changes),
		.functions = from(whole, header.functions),
		.text = module.text,
		.data = header.magic == MAGIC_1_18 ? module.data_1_18 : module.data_1_20,
		.count = MIN(header.nr_functions, MIN(data->d_size / 8, INT32_MAX)),
		.quantum = header.quantum,
		.is_since_1_20 = header.magic == MAGIC_1_20,
	};
	return (header.magic == MAGIC_1_18 || header.magic == MAGIC_1_20) &&
	       header.pointer_size == sizeof(uint64_t);
}

bool go_table_next_run(const struct go_table *table, struct scanner *runs, struct go_run *run)
{
	/* Its sign is in the lowest bit. The value starts at -1, and only that may stay as it is. */
	uint32_t change = scanner_uleb128(runs);

	if (!run->length)
		run->value = -1;
	else if (!change)
		return false;
	run->value += change & 1 ? ~(int64_t)(change >> 1) : change >> 1;
	run->length = (uint32_t)scanner_uleb128(runs) * (uint64_t)table->quantum;
	return run->length;
}

int64_t go_table_value(const struct go_table *table, struct scanner runs, uint64_t offset)
{
	struct go_run run = { 0 };

	for (; go_table_next_run(table, &runs, &run); offset -= run.length) {
		if (offset < run.length)
			return run.value;
	}
	return -1;
}
