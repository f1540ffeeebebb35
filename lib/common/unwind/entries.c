// SPDX-License-Identifier: MIT
#include "unwind/entries.h"

bool eh_frame_parse_augmentation(struct eh_frame_cie *cie, const char *letters, struct scanner data,
				 bool is_32_bit)
{
	if (*letters != 'z')
		return !*letters;
	cie->has_augmentation_data = true;
	while (*++letters) {
		if (*letters == 'R')
			cie->address_encoding = scanner_byte(&data);
		else if (*letters == 'L')
			scanner_byte(&data);
		else if (*letters == 'P')
			scanner_encoded(&data, scanner_byte(&data), is_32_bit);
		else if (*letters == 'S')
			cie->signal_frame = true;
		/* On arm64, these tell of the key that signs and of tags on the stack. */
		else if (*letters != 'B' && *letters != 'G')
			return false;
	}
	return !scanner_failed(&data);
}
