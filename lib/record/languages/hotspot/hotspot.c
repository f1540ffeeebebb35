// SPDX-License-Identifier: MIT
/*
 * All that HotSpot generates is a blob in its code cache: the interpreter, a compiled method or a stub.
 * The recipe finds the blob of each frame, and goes from frame to frame until it leaves the cache.
 */
#include "languages/hotspot/hotspot.h"

#include <stdlib.h>
#include <string.h>

#define MAX_HEAPS 3
#define FREE_SEGMENT 0xff
#define MAX_VERSION_SIZE 128
#define REMEDY "'profctl record --jvm' names the compiled methods of any"

struct heap {
	uint64_t low, high, segment_map, segment_bits;
};

static bool is_in(Elf *elf)
{
	GElf_Sym symbol;

	return image_find_export(elf, "gHotSpotVMStructs", &symbol);
}

/* 0 if it does not say. */
static int find_version(Elf *elf)
{
	const char *before = hotspot_cpu.before_version;
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(image_find_section(elf, ".rodata", &header), NULL);
	const char *found = data && data->d_buf ?
				    memmem(data->d_buf, data->d_size, before, strlen(before)) :
				    NULL;
	g_autofree char *text = NULL;
	const char *version;

	if (!found)
		return 0;
	found += strlen(before);
	text = g_strndup(found,
			 MIN(MAX_VERSION_SIZE, (const char *)data->d_buf + data->d_size - found));
	/* A vendor may put its name first: "(Zulu 8.90.0.19-CA-linux64) (1.8.0_472-b08)". */
	version = g_ascii_isdigit(*text) ? NULL : strstr(text, ") (");
	version = version ? version + strlen(") (") : text;
	return (int)strtol(version + (g_str_has_prefix(version, "1.") ? 2 : 0), NULL, 10);
}

static bool check(Elf *elf, GError **error)
{
	int version = find_version(elf);

	if (!version)
		return error_fail(error, "it is a JVM that does not say its version; " REMEDY);
	return (version >= hotspot_cpu.oldest && version <= hotspot_cpu.newest) ||
	       error_fail(error, "it is Java %d, and only %s; " REMEDY, version, hotspot_cpu.known);
}

void hotspot_load(struct hotspot_writer *writer, int to, int object, const char *field)
{
	struct vm_field found = vm_field(&writer->vm, field);

	as_load(&writer->as, to, AT(object, found.offset), found.size);
}

void hotspot_load_address(struct hotspot_writer *writer, int to, const char *pointer, int base,
			  const char *offset)
{
	if (vm_has(&writer->vm, pointer)) {
		hotspot_load(writer, to, BLOB, pointer);
		return;
	}
	hotspot_load(writer, to, BLOB, offset);
	as_add(&writer->as, to, to, REG(base));
}

/* They are set aside before any code is generated, and never move. */
static unsigned int read_heaps(struct vm *vm, struct heap heaps[MAX_HEAPS])
{
	uint64_t list = vm_read(vm, vm_offset(vm, "CodeCache::_heaps"), 8);
	uint64_t count = vm_read(
		vm, list + vm_offset(vm, "GrowableArrayBase::_len GenericGrowableArray::_len"), 4);
	uint64_t data = vm_read(vm, list + vm_offset(vm, "GrowableArray<int>::_data"), 8);
	int64_t low = vm_offset(vm, "VirtualSpace::_low_boundary");
	int64_t high = vm_offset(vm, "VirtualSpace::_high_boundary");

	count = MIN(count, MAX_HEAPS);
	for (unsigned int i = 0; i < count; i++) {
		uint64_t heap = vm_read(vm, data + i * sizeof(uint64_t), 8);
		uint64_t memory = heap + vm_offset(vm, "CodeHeap::_memory");

		heaps[i] = (struct heap){
			vm_read(vm, memory + low, 8),
			vm_read(vm, memory + high, 8),
			vm_read(vm, heap + vm_offset(vm, "CodeHeap::_segmap") + low, 8),
			vm_read(vm, heap + vm_offset(vm, "CodeHeap::_log2_segment_size"), 1) % 64,
		};
	}
	return count;
}

/* A heap has a byte for each segment, which tells how far to go back towards the start of its blob. */
static void find_blob(struct hotspot_writer *writer, const struct heap *heap, struct mark found)
{
	struct assembler *as = &writer->as;
	struct mark elsewhere = as_mark(as), start = as_mark(as), hop;

	as_set(as, BLOB, AT(IP, -(int64_t)heap->low));
	as_if(as, BLOB, NOT_BELOW, NUM(heap->high - heap->low), elsewhere);
	as_right(as, BLOB, BLOB, NUM(heap->segment_bits));
	hop = as_here(as);
	as_load(as, SCRATCH, AT(BLOB, (int64_t)heap->segment_map), 1);
	as_if(as, SCRATCH, EQUAL, NUM(0), start);
	as_subtract(as, BLOB, BLOB, REG(SCRATCH));
	as_if(as, SCRATCH, UNEQUAL, NUM(FREE_SEGMENT), hop);
	as_jump(as, writer->broken);
	as_place(as, start);
	as_left(as, BLOB, BLOB, NUM(heap->segment_bits));
	as_add(as, BLOB, BLOB, NUM(heap->low + vm_offset(&writer->vm, "HeapBlock")));
	as_jump(as, found);
	as_place(as, elsewhere);
}

/* The interpreter is generated after the first stubs, and so perhaps after this. */
static void find_interpreter(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;

	as_set(as, INTERPRETER_START, NUM(0));
	as_set(as, INTERPRETER_END, NUM(0));
	hotspot_load(writer, SCRATCH, ZERO, "AbstractInterpreter::_code");
	as_if(as, SCRATCH, EQUAL, NUM(0), writer->frame);
	hotspot_load(writer, INTERPRETER_START, SCRATCH, "StubQueue::_stub_buffer");
	hotspot_load(writer, INTERPRETER_END, SCRATCH, "StubQueue::_buffer_limit");
	as_add(as, INTERPRETER_END, INTERPRETER_END, REG(INTERPRETER_START));
}

static void write_run(struct hotspot_writer *writer, const struct heap *heaps, unsigned int count)
{
	struct assembler *as = &writer->as;
	struct mark entry = as_here(as), in_blob = as_mark(as), found = as_mark(as);
	struct mark stub = as_mark(as);

	find_interpreter(writer);
	as_place(as, writer->frame);
	as_if(as, IP, BELOW, REG(INTERPRETER_START), in_blob);
	as_if(as, IP, NOT_BELOW, REG(INTERPRETER_END), in_blob);
	hotspot_write_interpreter_step(writer);

	as_place(as, in_blob);
	as->on_fault = writer->broken;
	for (unsigned int i = 0; i < count; i++) {
		find_blob(writer, &heaps[i], found);
		as_range(as, heaps[i].low, heaps[i].high, entry, PROFCTL_RECIPE_GENERATED);
	}
	as_jump(as, writer->broken);
	/* A blob's name would tell more, but it is on a page that the JVM may never have touched. */
	as_place(as, found);
	hotspot_load(writer, SCRATCH, BLOB, "CodeBlob::_header_size");
	as_if(as, SCRATCH, UNEQUAL, NUM(vm_offset(&writer->vm, "nmethod")), stub);
	hotspot_write_compiled_step(writer);
	as_place(as, stub);
	hotspot_write_stub_step(writer);
	hotspot_write_frames(writer);
}

static GBytes *for_process(Elf *elf, const struct language_process *process)
{
	struct hotspot_writer writer;
	struct assembler *as = &writer.as;
	struct heap heaps[MAX_HEAPS];
	GBytes *recipe;

	vm_open(&writer.vm, elf, process);
	writer.vm.version = find_version(elf);
	as_init(as);
	writer.broken = as->on_fault;
	writer.frame = as_mark(as);
	writer.add_interpreted = as_mark(as);
	writer.add_compiled = as_mark(as);
	writer.added_interpreted = as_mark(as);
	writer.added_compiled = as_mark(as);
	write_run(&writer, heaps, read_heaps(&writer.vm, heaps));
	recipe = as_finish(as);
	if (writer.vm.is_lacking)
		g_clear_pointer(&recipe, g_bytes_unref);
	vm_close(&writer.vm);
	return recipe;
}

const struct language hotspot_language = {
	.name = "java",
	.title = "Java",
	.is_in = is_in,
	.check = check,
	.for_process = for_process,
	.name_frame = hotspot_name_frame,
};
