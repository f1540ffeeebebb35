// SPDX-License-Identifier: MIT
/*
 * Holds the tables of real files against libdw's reading of their FDEs. At both ends of each row,
 * a step over made-up registers and memory must give what libdw's expressions give.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "kmod/unwind_walk.h"
#include "lib/unit.h"
#include "unwind/builder.h"
#include "unwind/compile.h"
#include "unwind/eh_frame.h"
#include "unwind/image.h"

#define LIBRARIES "/usr/lib/x86_64-linux-gnu/"
#define FDES_PER_FILE 4000
#define MAX_OPERANDS 8

struct file {
	Elf *elf;
	Dwarf_CFI *cfi;
	const void *table;
	uint64_t bias; /* from an address to a file offset */
	unsigned int places, unknown;
};

static uint64_t memory_at(uint64_t address)
{
	return address * 0x9e3779b97f4a7c15 | 1;
}

bool profctl_unwind_read(struct profctl_unwind_memory *memory, __u64 address, __u64 *value)
{
	*value = memory_at(address);
	return true;
}

static uint64_t register_value(uint64_t number, uint64_t ip)
{
	return number == ARCH_RETURN_COLUMN ? ip : (number + 1) << 32;
}

static uint64_t apply(uint8_t operation, uint64_t a, uint64_t b)
{
	switch (operation) {
	case DW_OP_plus:
		return a + b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_and:
		return a & b;
	case DW_OP_shl:
		return a << b;
	case DW_OP_ge:
		return a >= b;
	default:
		fail_msg("the test does not know operation %#x", operation);
		return 0;
	}
}

/* With @is_place, the expression says where the value is. */
static uint64_t evaluate(const Dwarf_Op *op, size_t count, uint64_t ip, uint64_t cfa, bool is_place)
{
	uint64_t operands[MAX_OPERANDS] = { 0 }, *top = operands;

	for (; count; count--, op++) {
		if (op->atom == DW_OP_regx)
			return register_value(op->number, ip);
		if (op->atom == DW_OP_stack_value)
			return *top;
		if (op->atom == DW_OP_call_frame_cfa) {
			*++top = cfa;
		} else if (op->atom == DW_OP_bregx) {
			*++top = register_value(op->number, ip) + op->number2;
		} else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
			*++top = register_value(op->atom - DW_OP_breg0, ip) + op->number;
		} else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
			*++top = op->atom - DW_OP_lit0;
		} else if (op->atom == DW_OP_plus_uconst) {
			*top += op->number;
		} else if (op->atom == DW_OP_deref) {
			*top = memory_at(*top);
		} else {
			top--;
			*top = apply(op->atom, top[0], top[1]);
		}
	}
	return is_place ? memory_at(*top) : *top;
}

/* Returns false if libdw has no expression for the register. */
static bool libdw_register(Dwarf_Frame *frame, int number, uint64_t ip, uint64_t *value)
{
	Dwarf_Op room[3], *ops;
	uint64_t cfa;
	size_t count;

	assert_int_equal(dwarf_frame_cfa(frame, &ops, &count), 0);
	cfa = evaluate(ops, count, ip, 0, false);
	assert_int_equal(dwarf_frame_register(frame, number, room, &ops, &count), 0);
	*value = count ? evaluate(ops, count, ip, cfa, true) : register_value(number, ip);
	return count;
}

/* Returns false if the walk has lost the register. */
static bool our_register(const struct profctl_unwind_cursor *cursor, int number, uint64_t *value)
{
	int slot = arch_slot_of(number), distance;

	*value = cursor->regs[number];
	if (slot <= PROFCTL_UNWIND_SLOT_BP || !cursor->trail_length)
		return cursor->known & 1U << number;
	distance = (int)cursor->trail[0].saves.slots[slot];
	if (distance != PROFCTL_UNWIND_UNCHANGED)
		*value = memory_at(cursor->trail[0].anchor + distance * 8L);
	return distance != PROFCTL_UNWIND_LOST;
}

static struct profctl_unwind_cursor cursor_at(uint64_t ip)
{
	struct profctl_unwind_cursor cursor = { .ip = ip, .known = 0xffff, .interrupted = true };

	for (int number = 0; number < PROFCTL_UNWIND_REGISTERS; number++)
		cursor.regs[number] = register_value(number, ip);
	return cursor;
}

static void check_place(struct file *file, Dwarf_Frame *frame, uint64_t ip)
{
	struct profctl_unwind_cursor cursor = cursor_at(ip);
	enum profctl_unwind_result result;
	uint64_t ours, theirs;
	bool has_caller, lost = false;

	result = profctl_unwind_step(&cursor, file->table, ip + file->bias, NULL);
	file->places++;
	if (result == PROFCTL_UNWIND_BROKEN) {
		file->unknown++;
		return;
	}
	has_caller = libdw_register(frame, ARCH_RETURN_COLUMN, ip, &theirs);
	if (has_caller != (result == PROFCTL_UNWIND_STEPPED) || (has_caller && cursor.ip != theirs))
		fail_msg("at %#" PRIx64 " the caller differs", ip);
	for (int number = 0; has_caller && number < PROFCTL_UNWIND_REGISTERS; number++) {
		if (arch_slot_of(number) < 0 && number != PROFCTL_UNWIND_SP && !cursor.interrupted)
			continue;
		if (!our_register(&cursor, number, &ours)) {
			/* libmvec saves these by expressions that no rule can hold. */
			lost |= number < PROFCTL_UNWIND_R12;
			continue;
		}
		libdw_register(frame, number, ip, &theirs);
		if (ours != theirs)
			fail_msg("at %#" PRIx64 " register %d differs", ip, number);
	}
	file->unknown += lost;
}

/*
 * A return takes its address from the top of the stack, though some of OpenSSL's FDEs say otherwise.
 * A table that has this right for a function's last instruction need not agree with libdw there.
 */
static bool is_true_return(struct file *file, const struct eh_frame_fde *fde, uint64_t ip)
{
	static const uint8_t repz_ret[] = { 0xf3, 0xc3 };
	struct profctl_unwind_cursor cursor = cursor_at(ip);
	Elf_Data *code;

	if (fde->end - ip != sizeof(repz_ret))
		return false;
	code = image_read(file->elf, ip, sizeof(repz_ret));
	return !memcmp(code->d_buf, repz_ret, sizeof(repz_ret)) &&
	       profctl_unwind_step(&cursor, file->table, ip + file->bias, NULL) ==
		       PROFCTL_UNWIND_STEPPED &&
	       cursor.ip == memory_at(register_value(PROFCTL_UNWIND_SP, ip));
}

static void check_fde(struct file *file, const struct eh_frame_fde *fde)
{
	for (Dwarf_Addr address = fde->start, end; address < fde->end; address = end) {
		g_autofree Dwarf_Frame *frame = NULL;
		Dwarf_Op *ops;
		size_t count;

		if (is_true_return(file, fde, address))
			return;
		assert_int_equal(dwarf_cfi_addrframe(file->cfi, address, &frame), 0);
		dwarf_frame_info(frame, NULL, &end, NULL);
		/* An expression may depend on the ip. */
		if (dwarf_frame_cfa(frame, &ops, &count)) {
			assert_int_equal(
				profctl_unwind_find(file->table, address + file->bias)->kind,
				PROFCTL_UNWIND_UNKNOWN);
			file->unknown++;
			continue;
		}
		if (count > 1)
			end = address + 1;
		check_place(file, frame, address);
		check_place(file, frame, MIN(end, fde->end) - 1);
	}
}

static void test_file(void **state)
{
	g_autoptr(GArray) fdes = g_array_new(FALSE, FALSE, sizeof(struct eh_frame_fde));
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int fd = open(*state, O_RDONLY | O_CLOEXEC);
	g_autoptr(GBytes) table = unwind_compile_file(fd, NULL);
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	g_autoptr(EhFrame) frames = eh_frame_open(elf);
	struct file file = { .elf = elf, .cfi = dwarf_getcfi_elf(elf) };
	struct eh_frame_fde fde;
	GElf_Shdr text;

	assert_non_null(table);
	file.table = g_bytes_get_data(table, NULL);
	assert_true(profctl_unwind_validate(file.table, g_bytes_get_size(table)));
	assert_non_null(image_find_section(elf, ".text", &text));
	file.bias = text.sh_offset - text.sh_addr;
	while (eh_frame_next(frames, &fde))
		g_array_append_val(fdes, fde);
	for (guint i = 0; i < fdes->len; i++) {
		if (g_rand_int(random) % fdes->len < FDES_PER_FILE || g_getenv("ALL_ROWS"))
			check_fde(&file, &g_array_index(fdes, struct eh_frame_fde, i));
	}
	dwarf_cfi_end(file.cfi);
	elf_end(elf);
	close(fd);

	print_message("# %u places, %u without a whole rule\n", file.places, file.unknown);
	assert_true(file.places > 1000);
	assert_true(file.unknown < file.places / 100);
}

#define FILE_TEST(path)                           \
	{                                         \
		path, test_file, NULL, NULL, path \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FILE_TEST(LIBRARIES "ld-linux-x86-64.so.2"),
		FILE_TEST(LIBRARIES "libc.so.6"),
		FILE_TEST(LIBRARIES "libcrypto.so.3"),
		FILE_TEST(LIBRARIES "libmvec.so.1"),
		FILE_TEST(LIBRARIES "libstdc++.so.6"),
		FILE_TEST("/usr/bin/node"),
		FILE_TEST("/usr/bin/python3"),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
