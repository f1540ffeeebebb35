// SPDX-License-Identifier: MIT
/*
 * The input is an ELF file with DWARF, or else machine code of either CPU. That takes the place of a function of
 * this program, so that it has variables to follow.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "arch/isa_arm64.h"
#include "arch/isa_x86.h"
#include "data/causes.h"
#include "data/flow.h"

#define BUCKET 4
#define MAX_CODE 4096

struct subject {
	struct binary *binary;
	struct catalog *catalog;
	const struct isa *isa;
	GPtrArray *functions;
};

static bool open_subject(struct subject *subject, struct elf_file *file)
{
	g_autoptr(DebugSearch) search = debug_search_new();

	*subject = (struct subject){ .functions = g_ptr_array_new() };
	if (!file)
		return false;
	subject->binary = binary_new(file, search);
	subject->isa = isa_of(file->elf, NULL);
	if (!subject->isa || !subject->isa->describe)
		return false;
	subject->catalog = catalog_open(subject->binary, NULL);
	binary_functions(subject->binary, 0, INT64_MAX, subject->functions);
	return subject->catalog;
}

static void follow(const struct subject *subject, const uint8_t *code, size_t size,
		   uint64_t address)
{
	g_autoptr(GPtrArray) causes = g_ptr_array_new(), accesses = NULL;
	g_autoptr(Routine) routine = NULL;
	csh capstone;

	if (!code || !size || !isa_open_capstone(subject->isa, &capstone, NULL))
		return;
	routine = routine_decode(subject->isa, capstone, code, size, address);
	cs_close(&capstone);
	for (size_t offset = 0; offset < size; offset += BUCKET) {
		for (enum skid skid = SKID_INSTRUCTION; skid <= SKID_BLOCK; skid++)
			causes_find(routine, address + offset, address + offset + BUCKET, skid,
				    causes);
	}
	accesses = flow_find_accesses(subject->catalog, routine, NULL);
}

static void follow_file(const uint8_t *data, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);
	struct subject subject;
	bool is_open;

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	is_open = open_subject(&subject, elf_file_open_fd(fd, "", NULL));
	for (unsigned int i = 0; is_open && i < subject.functions->len; i++) {
		const struct range *function = subject.functions->pdata[i];
		size_t length = MIN(function->high - function->low, MAX_CODE);

		follow(&subject, binary_bytes(subject.binary, function->low, length), length,
		       function->low);
	}
	g_ptr_array_unref(subject.functions);
	catalog_close(subject.catalog);
	binary_free(subject.binary);
	close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct subject self;

	if (size >= SELFMAG && !memcmp(data, ELFMAG, SELFMAG)) {
		follow_file(data, size);
		return 0;
	}
	if (!self.binary && !open_subject(&self, elf_file_open("/proc/self/exe", NULL)))
		abort();
	for (unsigned int i = 0; i < self.functions->len; i++) {
		const struct range *function = self.functions->pdata[i];

		if (g_strcmp0(function->item, "field_find"))
			continue;
		self.isa = &isa_arm64;
		follow(&self, data, MIN(size, MAX_CODE), function->low);
		self.isa = &isa_x86_64;
		follow(&self, data, MIN(size, MAX_CODE), function->low);
	}
	return 0;
}
