// SPDX-License-Identifier: MIT
#include "unwind/height.h"

#include "unwind/eh_frame.h"
#include "unwind/flow.h"
#include "unwind/image.h"

static int32_t find_in_function(Elf *elf, uint64_t address)
{
	g_autoptr(EhFrame) frames = eh_frame_open(elf);
	struct eh_frame_fde fde;

	while (frames && eh_frame_next(frames, &fde)) {
		Elf_Data *data;

		if (address < fde.start || address >= fde.end ||
		    fde.end - fde.start > FLOW_MAX_SIZE)
			continue;
		data = image_read(elf, fde.start, fde.end - fde.start);
		return data ? flow_find_height(&(struct flow_code){ data->d_buf, fde.start,
								    data->d_size },
					       address) :
			      0;
	}
	return 0;
}

int32_t unwind_find_height(int fd, uint64_t offset)
{
	int32_t height = 0;
	GElf_Phdr segment;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	for (int i = 0; !height && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
			height = find_in_function(elf, offset - segment.p_offset + segment.p_vaddr);
	}
	elf_end(elf);
	return height;
}
