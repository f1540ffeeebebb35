// SPDX-License-Identifier: MIT
/* The tables gHotSpotVMStructs and gHotSpotVMTypes are filled in at start-up, so a process is read. */
#include <string.h>

#include "languages/hotspot/hotspot.h"
#include "target/live_memory.h"

#define MAX_ENTRIES 8192
#define MAX_NAME 96

struct table {
	struct vm *vm;
	Elf *elf;
	uint64_t bias;
	/* Of the names of the variables that describe an entry. */
	const char *prefix;
};

uint64_t vm_read(struct vm *vm, uint64_t address, unsigned int size)
{
	uint64_t value = 0;

	vm->is_lacking |= !live_memory_read(vm->memory, &value, address, size);
	return value;
}

static uint64_t read_variable(const struct table *table, const char *suffix)
{
	g_autofree char *name = g_strconcat(table->prefix, suffix, NULL);
	GElf_Sym symbol = { 0 };

	table->vm->is_lacking |= !image_find_export(table->elf, name, &symbol);
	return vm_read(table->vm, table->bias + symbol.st_value, sizeof(uint64_t));
}

/* "" at the table's end. */
static void read_name(struct vm *vm, uint64_t pointer, char name[MAX_NAME])
{
	uint64_t address = vm_read(vm, pointer, sizeof(uint64_t));
	size_t length = 0;

	while (address && length < MAX_NAME - 1 &&
	       (name[length] = (char)vm_read(vm, address + length, 1)))
		length++;
	name[length] = '\0';
}

static unsigned int size_of(const char *type)
{
	if (strchr(type, '*') || g_str_has_suffix(type, "address"))
		return sizeof(uint64_t);
	if (strstr(type, "u2") || strstr(type, "16_t") || strstr(type, "short"))
		return sizeof(uint16_t);
	return sizeof(uint32_t);
}

static void add_field(struct vm *vm, char *name, uint64_t offset, unsigned int size)
{
	struct vm_field field = { (int64_t)offset, size };

	g_hash_table_insert(vm->fields, name, g_memdup2(&field, sizeof(field)));
}

static void read_structs(const struct table *table)
{
	uint64_t entry = read_variable(table, "s");
	uint64_t stride = read_variable(table, "EntryArrayStride");
	uint64_t type_at = read_variable(table, "EntryTypeNameOffset");
	uint64_t field_at = read_variable(table, "EntryFieldNameOffset");
	uint64_t kind_at = read_variable(table, "EntryTypeStringOffset");
	uint64_t offset_at = read_variable(table, "EntryOffsetOffset");
	uint64_t address_at = read_variable(table, "EntryAddressOffset");
	char type[MAX_NAME], field[MAX_NAME], kind[MAX_NAME];
	struct vm *vm = table->vm;

	for (int i = 0; i < MAX_ENTRIES && !vm->is_lacking; i++, entry += stride) {
		read_name(vm, entry + type_at, type);
		if (!*type)
			break;
		read_name(vm, entry + field_at, field);
		read_name(vm, entry + kind_at, kind);
		add_field(vm, g_strconcat(type, "::", field, NULL),
			  vm_read(vm, entry + address_at, 8) ?: vm_read(vm, entry + offset_at, 8),
			  size_of(kind));
	}
}

static void read_types(const struct table *table)
{
	uint64_t entry = read_variable(table, "s");
	uint64_t stride = read_variable(table, "EntryArrayStride");
	uint64_t type_at = read_variable(table, "EntryTypeNameOffset");
	uint64_t size_at = read_variable(table, "EntrySizeOffset");
	struct vm *vm = table->vm;
	char type[MAX_NAME];

	for (int i = 0; i < MAX_ENTRIES && !vm->is_lacking; i++, entry += stride) {
		read_name(vm, entry + type_at, type);
		if (!*type)
			break;
		add_field(vm, g_strdup(type), vm_read(vm, entry + size_at, 8), 0);
	}
}

void vm_open(struct vm *vm, Elf *elf, const struct language_process *process)
{
	*vm = (struct vm){ .memory = live_memory_new(),
			   .fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							   g_free) };
	live_memory_open(vm->memory, process->pid);
	read_structs(&(struct table){ vm, elf, process->bias, "gHotSpotVMStruct" });
	read_types(&(struct table){ vm, elf, process->bias, "gHotSpotVMType" });
}

void vm_close(struct vm *vm)
{
	live_memory_free(vm->memory);
	g_hash_table_unref(vm->fields);
}

bool vm_has(const struct vm *vm, const char *name)
{
	return g_hash_table_contains(vm->fields, name);
}

struct vm_field vm_field(struct vm *vm, const char *names)
{
	g_auto(GStrv) choices = g_strsplit(names, " ", -1);

	for (char **name = choices; *name; name++) {
		const struct vm_field *field = g_hash_table_lookup(vm->fields, *name);

		if (field)
			return *field;
	}
	vm->is_lacking = true;
	return (struct vm_field){ 0, sizeof(uint64_t) };
}
