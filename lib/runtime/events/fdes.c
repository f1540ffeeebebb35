// SPDX-License-Identifier: MIT
/* Reads the FDEs of a loaded file. */
#include <dwarf.h>
#include <string.h>

#include "events/readable.h"
#include "events/rules.h"
#include "unwind/flow.h"

#define MAX_LENGTH 0x7fffffff
#define DEBUG_CIE_ID 0xffffffff
#define VERSION_WITH_SIZES 4

/* .eh_frame_hdr, in the one form that linkers write. Places are counted from its start. */
struct index {
	uint8_t version;
	uint8_t frames_encoding;
	uint8_t count_encoding;
	uint8_t entry_encoding;
	int32_t frames;
	uint32_t count;
	struct {
		int32_t start;
		int32_t fde;
	} entries[];
};

/* What follows the length of a CIE or an FDE. */
static struct scanner open_entry(const uint8_t *entry)
{
	uint32_t length;

	memcpy(&length, entry, sizeof(length));
	entry += sizeof(length);
	return length <= MAX_LENGTH ? (struct scanner){ entry, entry + length } :
				      (struct scanner){};
}

static bool parse_cie(struct scanner scanner, struct eh_frame_cie *cie)
{
	struct scanner data = { 0 };
	const char *letters;
	uint8_t version;

	*cie = (struct eh_frame_cie){};
	/* Its id. */
	scanner_take(&scanner, 4);
	version = scanner_byte(&scanner);
	letters = (const char *)scanner.next;
	while (scanner_byte(&scanner))
		;
	/* The sizes of an address and of a segment's number. */
	if (version >= VERSION_WITH_SIZES)
		scanner_take(&scanner, 2);
	cie->code_alignment = scanner_uleb128(&scanner);
	cie->data_alignment = (int64_t)scanner_sleb128(&scanner);
	cie->return_register = scanner_uleb128(&scanner);
	if (!letters || scanner_failed(&scanner))
		return false;
	if (*letters == 'z')
		data = scanner_take(&scanner, scanner_uleb128(&scanner));
	cie->instructions = scanner;
	return eh_frame_parse_augmentation(cie, letters, data, false);
}

static bool is_missing(const struct eh_frame_fde *fde)
{
	struct cfi_rows rows = {};
	uint64_t end = fde->end - fde->start < FLOW_PROLOGUE_SIZE ? fde->end :
								    fde->start + FLOW_PROLOGUE_SIZE;

	return cfi_rows_are_empty(&rows, fde) && bytes_are_readable(fde->start, end) &&
	       flow_uses_stack((const uint8_t *)(uintptr_t)fde->start, end - fde->start);
}

/* @scanner is at the FDE's length of code. */
static bool finish_fde(struct scanner scanner, uint64_t start, struct found_fde *found)
{
	found->fde.cie = &found->cie;
	found->fde.start = start;
	found->fde.end = start + scanner_encoded(&scanner, found->cie.address_encoding, false);
	if (found->cie.has_augmentation_data)
		scanner_take(&scanner, scanner_uleb128(&scanner));
	found->fde.instructions = scanner;
	return !scanner_failed(&scanner) && !is_missing(&found->fde);
}

uint32_t fdes_count(const struct loaded_file *file)
{
	const struct index *index = (const void *)file->index;

	if (!index || index->version != 1 ||
	    index->frames_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) ||
	    index->count_encoding != DW_EH_PE_udata4 ||
	    index->entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return 0;
	return index->count;
}

uint32_t fdes_search(const struct loaded_file *file, uint64_t address)
{
	const struct index *index = (const void *)file->index;
	int64_t place = (int64_t)(address - (uintptr_t)index);
	uint32_t low = 0, high = fdes_count(file);

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (index->entries[middle].start <= place)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool fdes_read(const struct loaded_file *file, uint32_t number, struct found_fde *found)
{
	const struct index *index = (const void *)file->index;
	struct scanner scanner = open_entry(file->index + index->entries[number].fde);
	const uint8_t *after_length = scanner.next;

	if (!after_length ||
	    !parse_cie(open_entry(after_length - scanner_unsigned(&scanner, 4)), &found->cie))
		return false;
	scanner_encoded(&scanner, found->cie.address_encoding, false);
	return finish_fde(scanner, (uintptr_t)index + index->entries[number].start, found);
}

static struct scanner take_entry(struct scanner *section)
{
	return scanner_take(section, scanner_unsigned(section, 4));
}

/* The section has no index and no order. Each address is looked for only once. */
bool fdes_find_in_debug_frame(const struct loaded_file *file, uint64_t address,
			      struct found_fde *found)
{
	const struct scanner whole = debug_frame_read(file);

	for (struct scanner section = whole; scanner_left(&section);) {
		struct scanner entry = take_entry(&section), cies = whole, rest;
		uint64_t cie = scanner_unsigned(&entry, 4), start = scanner_unsigned(&entry, 8);

		rest = entry;
		/* Linkers give the address 0 to functions that they discarded. */
		if (cie == DEBUG_CIE_ID || !start ||
		    address - file->bias - start >= scanner_unsigned(&entry, 8))
			continue;
		scanner_take(&cies, cie);
		return parse_cie(take_entry(&cies), &found->cie) &&
		       finish_fde(rest, start + file->bias, found);
	}
	return false;
}
