// SPDX-License-Identifier: MIT
/* The layout is inlinedCall in Go's runtime package. */
#include "symbols/go_lines.h"

#include "unwind/image.h"

#define MAX_INLINE_DEPTH 1024
#define TREES_TO_CHECK 64

struct inlined_call {
	const char *name;
	uint32_t first_line;
	uint32_t site; /* the offset of an instruction that has the position of the call */
};

static bool read_call(const struct go_lines *lines, const struct go_function *function,
		      int64_t index, struct inlined_call *call)
{
	bool is_new = lines->table.is_since_1_20;
	struct scanner entry = lines->data;

	if (function->inline_tree == GO_NO_DATA || index > INT32_MAX)
		return false;
	scanner_take(&entry,
		     function->inline_tree + index * (is_new ? 16 : 20) + (is_new ? 4 : 12));
	call->name = go_table_name(&lines->table, scanner_unsigned(&entry, 4));
	call->site = scanner_unsigned(&entry, 4);
	call->first_line = is_new ? scanner_unsigned(&entry, 4) : 0;
	/* A caller comes before what was inlined into it. */
	return !scanner_failed(&entry) && call->name &&
	       call->site < function->end - function->start &&
	       go_table_value(&lines->table, function->inlines, call->site) < index;
}

/* The table's version does not rise when the place of the data does, so that is put to the test. */
static bool has_sound_trees(const struct go_lines *lines)
{
	struct go_function function;
	struct inlined_call call;

	for (uint32_t i = 0, checked = 0; i < lines->table.count && checked < TREES_TO_CHECK; i++) {
		if (!go_table_read(&lines->table, i, &function) ||
		    function.inline_tree == GO_NO_DATA)
			continue;
		/* Zeros would pass for a call of the first function. */
		if (!read_call(lines, &function, 0, &call) ||
		    (!call.site && call.name == go_table_name(&lines->table, 0)))
			return false;
		checked++;
	}
	return true;
}

bool go_lines_open(struct go_lines *lines, Elf *elf)
{
	Elf_Data *data;

	if (!go_table_open(&lines->table, elf))
		return false;
	data = image_read(elf, lines->table.data, UINT32_MAX);
	lines->data = (struct scanner){ 0 };
	if (data)
		lines->data = (struct scanner){ data->d_buf,
						(uint8_t *)data->d_buf + data->d_size };
	if (!has_sound_trees(lines))
		lines->data = (struct scanner){ 0 };
	return true;
}

static void add_frame(const struct go_table *table, const struct go_function *function,
		      const struct inlined_call *call, uint64_t offset, GArray *frames)
{
	int64_t file = go_table_value(table, function->files, offset);
	int64_t line = go_table_value(table, function->lines, offset);
	struct source_frame frame = { .function = call->name, .function_line = call->first_line };

	if (file >= 0 && line > 0 && MAX(file, line) <= UINT32_MAX)
		frame.file = go_table_file(table, function, file);
	frame.line = frame.file ? line : 0;
	frame.function_file = frame.file;
	g_array_append_val(frames, frame);
}

void go_lines_find(const struct go_lines *lines, uint64_t address, GArray *frames)
{
	const struct go_table *table = &lines->table;
	struct go_function function;
	struct inlined_call call;
	uint64_t offset;
	int64_t index;

	g_array_set_size(frames, 0);
	if (!go_table_find(table, address, &function))
		return;
	for (offset = address - function.start;
	     (index = go_table_value(table, function.inlines, offset)) >= 0; offset = call.site) {
		if (frames->len == MAX_INLINE_DEPTH || !read_call(lines, &function, index, &call)) {
			g_array_set_size(frames, 0);
			return;
		}
		add_frame(table, &function, &call, offset, frames);
	}
	add_frame(table, &function, &(struct inlined_call){ function.name, function.first_line, 0 },
		  offset, frames);
}
