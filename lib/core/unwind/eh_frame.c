// SPDX-License-Identifier: MIT
#include "unwind/eh_frame.h"

#include <string.h>

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include "base/section.h"
#include "unwind/image.h"

/* The version, three encodings and the pointer to .eh_frame. */
#define EH_FRAME_HDR_PREFIX 12

struct eh_frame {
	const unsigned char *ident;
	Elf_Data *data;
	uint64_t address;
	bool is_debug;
	/* With @is_debug, what @data points to. */
	GBytes *debug_bytes;
	Elf_Data debug_data;
	/* Without a section header, only a terminator or the first error shows the end. */
	bool is_unbounded;
	Dwarf_Off next;
	GHashTable *cies; /* offset -> struct eh_frame_cie, or NULL if it is unusable */
	Dwarf_Off last_cie_offset;
	const struct eh_frame_cie *last_cie;
};

static uint64_t read_number(struct scanner *scanner, uint8_t encoding, const unsigned char *ident)
{
	return scanner_encoded(scanner, encoding, ident[EI_CLASS] == ELFCLASS32);
}

/* @here is the virtual address of the bytes to be read. */
static uint64_t read_address(struct scanner *scanner, uint8_t encoding, const unsigned char *ident,
			     uint64_t here)
{
	uint64_t value = read_number(scanner, encoding, ident);

	if ((encoding & ~SCANNER_ENCODING_FORMAT) == DW_EH_PE_pcrel)
		return value + here;
	if (encoding & ~SCANNER_ENCODING_FORMAT)
		scanner_fail(scanner);
	return value;
}

static const unsigned char *little_endian_ident(Elf *elf)
{
	const unsigned char *ident = (const unsigned char *)elf_getident(elf, NULL);

	return ident && ident[EI_DATA] == ELFDATA2LSB ? ident : NULL;
}

static struct eh_frame *eh_frame_new(Elf *elf, Elf_Data *data, uint64_t address)
{
	const unsigned char *ident = little_endian_ident(elf);
	struct eh_frame *frames;

	if (!ident || !data || !data->d_buf)
		return NULL;
	frames = g_new0(struct eh_frame, 1);
	frames->ident = ident;
	frames->data = data;
	frames->address = address;
	frames->cies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return frames;
}

static struct eh_frame *open_through_segments(Elf *elf)
{
	const unsigned char *ident = little_endian_ident(elf);
	struct eh_frame *frames;
	struct scanner scanner;
	uint64_t address;
	uint8_t encoding;
	GElf_Phdr header;
	Elf_Data *data;

	if (!ident || !image_find_segment(elf, PT_GNU_EH_FRAME, &header))
		return NULL;
	data = image_read(elf, header.p_vaddr, EH_FRAME_HDR_PREFIX);
	if (!data)
		return NULL;
	scanner = (struct scanner){ data->d_buf, (uint8_t *)data->d_buf + data->d_size };
	if (scanner_byte(&scanner) != 1)
		return NULL;
	encoding = scanner_byte(&scanner);
	scanner_take(&scanner, 2);
	address = read_address(&scanner, encoding, ident, header.p_vaddr + 4);
	if (scanner_failed(&scanner))
		return NULL;
	frames = eh_frame_new(elf, image_read(elf, address, UINT64_MAX), address);
	if (frames)
		frames->is_unbounded = true;
	return frames;
}

struct eh_frame *eh_frame_open(Elf *elf)
{
	GElf_Shdr header;
	Elf_Scn *section = image_find_section(elf, ".eh_frame", &header);

	if (!section)
		return open_through_segments(elf);
	return eh_frame_new(elf, elf_rawdata(section, NULL), header.sh_addr);
}

struct eh_frame *eh_frame_open_debug(Elf *elf)
{
	Elf_Scn *section = section_find(elf, ".debug_frame", NULL);
	g_autoptr(GBytes) bytes = section ? section_read(elf, section, NULL) : NULL;
	Elf_Data data = { .d_type = ELF_T_BYTE };
	struct eh_frame *frames;

	if (bytes)
		data.d_buf = (void *)g_bytes_get_data(bytes, &data.d_size);
	frames = eh_frame_new(elf, &data, 0);
	if (!frames)
		return NULL;
	frames->is_debug = true;
	frames->debug_bytes = g_steal_pointer(&bytes);
	frames->debug_data = data;
	frames->data = &frames->debug_data;
	return frames;
}

void eh_frame_free(struct eh_frame *frames)
{
	if (!frames)
		return;
	g_hash_table_unref(frames->cies);
	g_bytes_unref(frames->debug_bytes);
	g_free(frames);
}

static bool parse_augmentation(const struct eh_frame *frames, const Dwarf_CIE *raw,
			       struct eh_frame_cie *cie)
{
	struct scanner data = { 0 };

	if (raw->augmentation_data && raw->augmentation_data <= raw->initial_instructions)
		data = (struct scanner){ raw->augmentation_data, raw->initial_instructions };
	return eh_frame_parse_augmentation(cie, raw->augmentation, data,
					   frames->ident[EI_CLASS] == ELFCLASS32);
}

static struct eh_frame_cie *parse_cie(const struct eh_frame *frames, Dwarf_Off offset)
{
	struct eh_frame_cie cie = { .address_encoding = DW_EH_PE_absptr };
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	if (offset >= frames->data->d_size ||
	    dwarf_next_cfi(frames->ident, frames->data, !frames->is_debug, offset, &next, &entry) ||
	    !dwarf_cfi_cie_p(&entry) || !parse_augmentation(frames, &entry.cie, &cie) ||
	    entry.cie.initial_instructions > entry.cie.initial_instructions_end)
		return NULL;
	cie.instructions.next = entry.cie.initial_instructions;
	cie.instructions.end = entry.cie.initial_instructions_end;
	cie.code_alignment = entry.cie.code_alignment_factor;
	cie.data_alignment = entry.cie.data_alignment_factor;
	cie.return_register = entry.cie.return_address_register;
	return g_memdup2(&cie, sizeof(cie));
}

static const struct eh_frame_cie *find_cie(struct eh_frame *frames, Dwarf_Off offset)
{
	void *cie;

	if (frames->last_cie && frames->last_cie_offset == offset)
		return frames->last_cie;
	if (!g_hash_table_lookup_extended(frames->cies, GSIZE_TO_POINTER(offset), NULL, &cie)) {
		cie = parse_cie(frames, offset);
		g_hash_table_insert(frames->cies, GSIZE_TO_POINTER(offset), cie);
	}
	frames->last_cie_offset = offset;
	frames->last_cie = cie;
	return cie;
}

static bool parse_fde(struct eh_frame *frames, const Dwarf_FDE *raw, struct eh_frame_fde *fde)
{
	uint64_t here = frames->address + (raw->start - (const uint8_t *)frames->data->d_buf);
	const struct eh_frame_cie *cie = find_cie(frames, raw->CIE_pointer);
	struct scanner scanner = { raw->start, raw->end };

	if (!cie || raw->start > raw->end)
		return false;
	fde->cie = cie;
	fde->start = read_address(&scanner, cie->address_encoding, frames->ident, here);
	fde->end = fde->start + read_number(&scanner, cie->address_encoding, frames->ident);
	if (cie->has_augmentation_data)
		scanner_take(&scanner, scanner_uleb128(&scanner));
	fde->instructions = scanner;
	/* Linkers give the address 0 to functions that they discarded. */
	return !scanner_failed(&scanner) && fde->start && fde->start < fde->end;
}

bool eh_frame_next(struct eh_frame *frames, struct eh_frame_fde *fde)
{
	while (frames->next < frames->data->d_size) {
		Dwarf_Off offset = frames->next;
		Dwarf_CFI_Entry entry;
		int result = dwarf_next_cfi(frames->ident, frames->data, !frames->is_debug, offset,
					    &frames->next, &entry);

		if (frames->next <= offset || (result && frames->is_unbounded))
			frames->next = frames->data->d_size;
		else if (!result && !dwarf_cfi_cie_p(&entry) && parse_fde(frames, &entry.fde, fde))
			return true;
	}
	return false;
}
