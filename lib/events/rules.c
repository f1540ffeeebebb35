// SPDX-License-Identifier: MIT
/* Finds one address's rule in loaded code. libdw would need a descriptor, malloc() and a lock. */
#include <dwarf.h>
#include <string.h>

#include "events/code.h"
#include "unwind/cfi_rows.h"

#define MAX_LENGTH 0x7fffffff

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
static struct reader open_entry(const uint8_t *entry)
{
	uint32_t length;

	memcpy(&length, entry, sizeof(length));
	entry += sizeof(length);
	return length <= MAX_LENGTH ? (struct reader){ entry, entry + length } : (struct reader){};
}

static bool parse_augmentation(const char *letters, struct reader data, struct eh_frame_cie *cie)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			cie->address_encoding = reader_byte(&data);
		else if (*letters == 'S')
			cie->signal_frame = true;
		else if (*letters == 'P')
			reader_encoded(&data, reader_byte(&data), false);
		else if (*letters == 'L')
			reader_byte(&data);
		else
			return false;
	}
	return !reader_failed(&data);
}

static bool parse_cie(const uint8_t *entry, struct eh_frame_cie *cie)
{
	struct reader reader = open_entry(entry);
	const char *letters;

	/* Its id and its version. */
	reader_take(&reader, 5);
	letters = (const char *)reader.next;
	while (reader_byte(&reader))
		;
	cie->code_alignment = reader_uleb128(&reader);
	cie->data_alignment = (int64_t)reader_sleb128(&reader);
	cie->return_register = reader_uleb128(&reader);
	if (!letters || reader_failed(&reader))
		return false;
	cie->has_augmentation_data = *letters == 'z';
	if (*letters &&
	    (!cie->has_augmentation_data ||
	     !parse_augmentation(letters + 1, reader_take(&reader, reader_uleb128(&reader)), cie)))
		return false;
	cie->instructions = reader;
	return true;
}

static bool find_fde(const struct index *index, uint64_t address, struct eh_frame_fde *fde,
		     struct eh_frame_cie *cie)
{
	int64_t place = (int64_t)(address - (uintptr_t)index);
	uint32_t low = 0, high = index->count;
	const uint8_t *after_length;
	struct reader reader;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (index->entries[middle].start <= place)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return false;
	reader = open_entry((const uint8_t *)index + index->entries[low - 1].fde);
	after_length = reader.next;
	if (!after_length || !parse_cie(after_length - reader_unsigned(&reader, 4), cie))
		return false;
	reader_encoded(&reader, cie->address_encoding, false);
	fde->start = (uintptr_t)index + index->entries[low - 1].start;
	fde->end = fde->start + reader_encoded(&reader, cie->address_encoding, false);
	if (cie->has_augmentation_data)
		reader_take(&reader, reader_uleb128(&reader));
	fde->instructions = reader;
	return !reader_failed(&reader) && address < fde->end;
}

static bool is_searchable(const struct index *index)
{
	return index && index->version == 1 &&
	       index->frames_encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4) &&
	       index->count_encoding == DW_EH_PE_udata4 &&
	       index->entry_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4);
}

struct profctl_unwind_rule rule_find(const uint8_t *index, uint64_t address)
{
	struct profctl_unwind_rule rule = { .kind = PROFCTL_UNWIND_FRAME_POINTER };
	struct eh_frame_cie cie = {};
	struct cfi_rows rows = {};
	struct eh_frame_fde fde;
	uint64_t length;

	if (!is_searchable((const void *)index) ||
	    !find_fde((const void *)index, address, &fde, &cie))
		return rule;
	cfi_rows_start(&rows, &cie);
	do {
		length = cfi_rows_next(&rows, &fde.instructions);
		fde.start += length;
	} while (length && fde.start <= address);

	rule = rows.state.rule;
	rule.kind = reader_failed(&fde.instructions) ? PROFCTL_UNWIND_UNKNOWN :
						       cfi_express(&rows.state, &rule);
	return rule;
}
